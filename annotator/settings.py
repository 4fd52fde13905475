"""Settings. Everything that an installation can change comes from environment variables."""

import os
from pathlib import Path

import environ
from django.core.management.utils import get_random_secret_key
from django.utils.functional import SimpleLazyObject
from platformdirs import user_data_dir

from annotator import assets

env = environ.Env()

DATA_DIR = Path(os.environ.get("SATZWERK_DATA") or user_data_dir("satzwerk")).expanduser().resolve()
MEDIA_ROOT = DATA_DIR / "files"


def _stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    if not path.exists():
        DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    if not path.read_text():
        path.write_text(get_random_secret_key())
    return path.read_text()


# Lazy, so that the commands which need no database write nothing.
SECRET_KEY = os.environ.get("SATZWERK_SECRET_KEY") or SimpleLazyObject(_stored_secret_key)
DEBUG = False
ALLOWED_HOSTS = env.list("SATZWERK_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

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

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "annotator.learning",
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
