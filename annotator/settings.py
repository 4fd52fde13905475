"""Settings. Everything that an installation can change comes from environment variables."""

import json
import os
import re
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from django.utils.functional import SimpleLazyObject
from platformdirs import user_data_dir

from annotator.config import assets
from annotator.config.environment import (
    at_least_one,
    job_engine,
    log_level,
    networks,
    origin_and_path,
    parsed,
    require,
    stored_secret_key,
    usable_cores,
)

env = environ.Env()

DATA_DIR = Path(os.environ.get("SATZWERK_DATA") or user_data_dir("satzwerk")).expanduser().resolve()
MEDIA_ROOT = Path(os.environ.get("SATZWERK_FILES") or DATA_DIR / "files").expanduser().resolve()
STORAGES = {
    "default": {
        "BACKEND": os.environ.get("SATZWERK_STORAGE") or "django.core.files.storage.FileSystemStorage",
        "OPTIONS": parsed("SATZWERK_STORAGE_OPTIONS", json.loads, "{}"),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Lazy, so that the commands which need no database write nothing.
SECRET_KEY = os.environ.get("SATZWERK_SECRET_KEY") or SimpleLazyObject(lambda: stored_secret_key(DATA_DIR))
DEBUG = False
ALLOWED_HOSTS = env.list("SATZWERK_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

PUBLIC_URL, SUB_PATH = parsed("SATZWERK_URL", origin_and_path)  # `reverse` gives the path
if SUB_PATH:
    FORCE_SCRIPT_NAME = SUB_PATH
    # Other sites on this host may have cookies of Django's usual names.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "satzwerk_session", "satzwerk_csrf"
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = LANGUAGE_COOKIE_PATH = f"{SUB_PATH}/"
    SILENCED_SYSTEM_CHECKS = ["security.W004"]  # HSTS binds the whole host, so it is its owner's to set
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(PUBLIC_URL.partition("://")[2])[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
HTTPS = PUBLIC_URL.startswith("https:")
PROXIES = parsed("SATZWERK_PROXIES", networks, "127.0.0.1,::1" if HTTPS else "")
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")  # ProxyMiddleware drops a stranger's
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [f"^{re.escape(SUB_PATH[1:])}/?health/$"]
    SECURE_HSTS_SECONDS = parsed("SATZWERK_HSTS_SECONDS", int, "0" if SUB_PATH else "15552000")
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": env.db_url_config(os.environ["DATABASE_URL"])}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "satzwerk.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # With Django's defaults, concurrent writers fail instead of waiting their turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
    }
else:
    # The threshold only reaches the statements of annotator.core.fast_queries.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 10,
        "prepare_threshold": 0,
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "annotator.core",
    "annotator.projects",
    "annotator.accounts",
    "annotator.jobs",
    "annotator.documents",
    "annotator.annotation",
    "annotator.curation",
    "annotator.agreement",
    "annotator.learning",
    "annotator.findings",
    "annotator.exchange",
    "annotator.library",
    "annotator.study",
    "annotator.quality",
    "annotator.scripting",
    "annotator.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular_sidecar",
    "axes",
]
MIDDLEWARE = [
    "annotator.operations.proxy.ProxyMiddleware",
    "annotator.operations.logs.RequestLogMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.core.web.sent_once.SentOnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.core.web.middleware.PageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [assets.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotator.core.web.filters",
                "annotator.annotation.jobs",
                "annotator.annotation.notices",
                "annotator.study.navigation",
                "django.templatetags.static",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.accounts.signing_in.ways_to_sign_in",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = f"{SUB_PATH}/static/{assets.static_version()}/"
STATICFILES_DIRS = [assets.STATIC]
WHITENOISE_USE_FINDERS = True  # so that no installation needs `collectstatic`
WHITENOISE_MAX_AGE = 24 * 60 * 60  # an upgrade changes STATIC_URL, so no browser mixes old and new files

AUTH_USER_MODEL = "projects.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "annotator.accounts.sessions.Backend"]
SESSION_ENGINE = "annotator.accounts.sessions"
# By name and address together: a class shares one address, and a stranger must not lock anyone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
# Axes stores the form of a failed attempt, with these fields and `password` blanked.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "old_password", "new_password1", "new_password2"]
AXES_CLIENT_IP_CALLABLE = "annotator.operations.proxy.client_address"
AXES_LOCKOUT_CALLABLE = "annotator.accounts.signing_in.locked_out"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

SENDS_MAIL = bool(os.environ.get("SATZWERK_EMAIL_URL"))
if SENDS_MAIL:
    require("SATZWERK_URL", "SATZWERK_EMAIL_FROM", because="SATZWERK_EMAIL_URL")
    vars().update(parsed("SATZWERK_EMAIL_URL", env.email_url_config), EMAIL_TIMEOUT=10)
    DEFAULT_FROM_EMAIL = os.environ["SATZWERK_EMAIL_FROM"]

OIDC_ISSUER = os.environ.get("SATZWERK_OIDC_ISSUER", "")
OIDC_CLIENT_ID = os.environ.get("SATZWERK_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("SATZWERK_OIDC_CLIENT_SECRET", "")
OIDC_NAME = os.environ.get("SATZWERK_OIDC_NAME") or "OpenID Connect"
if OIDC_ISSUER:
    require("SATZWERK_OIDC_CLIENT_ID", "SATZWERK_OIDC_CLIENT_SECRET", because="SATZWERK_OIDC_ISSUER")
    if not find_spec("authlib"):
        raise ImproperlyConfigured("OpenID Connect needs an extra: pip install 'satzwerk[oidc]'")

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
DATA_UPLOAD_MAX_NUMBER_FILES = 5000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a form has one for each document that was chosen by hand
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "annotator.core.web.upload_handler.OneFileHandler",
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.scripting.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotator.core.web.api.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator.core.web.api.FirstRenderer",
    "EXCEPTION_HANDLER": "annotator.core.web.api.error_response",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "URL_FORMAT_OVERRIDE": None,  # ?format= chooses an export's format
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Satzwerk API",
    "VERSION": "1",
    "SERVERS": [{"url": SUB_PATH}] if SUB_PATH else [],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"Role": ["annotator", "expert", "manager"]},
}

LANGUAGE_CODE = "en"  # for commands, and for a browser that asks for neither language
LANGUAGES = [("de", "Deutsch"), ("en", "English")]
LOCALE_PATHS = [assets.LOCALE]
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
LANGUAGE_COOKIE_SAMESITE = "Lax"
TIME_ZONE = os.environ.get("SATZWERK_TIME_ZONE", "Europe/Berlin")

JOB_HOURS = parsed("SATZWERK_JOB_HOURS", float, "48")
CORES = parsed("SATZWERK_CORES", at_least_one, str(usable_cores()))  # that a run may use on this machine
# By default, longer than a write may wait for SQLite's lock.
WORKER_LOST_SECONDS = parsed("SATZWERK_WORKER_LOST_SECONDS", at_least_one, "45")
JOB_ENGINE = parsed("SATZWERK_JOB_ENGINE", lambda name: job_engine(name, DATABASES["default"]), "embedded")
if JOB_ENGINE == "procrastinate":
    INSTALLED_APPS.append("procrastinate.contrib.django")
    PROCRASTINATE_AUTODISCOVER_MODULE_NAME = ""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "filters": {"tidy": {"()": "annotator.operations.logs.FailureFilter"}},
    "loggers": {
        "annotator": {"level": parsed("SATZWERK_LOG_LEVEL", log_level, "INFO")},
        "axes": {"level": "ERROR"},  # it would write what people typed as their name
        "django.request": {"level": "ERROR", "filters": ["tidy"]},
        "waitress.queue": {"level": "ERROR"},
    },
}
