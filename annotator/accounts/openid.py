"""Signing in through OpenID Connect. Authlib checks state, nonce, signature, issuer and audience."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from annotator.accounts import services
from annotator.core.errors import Refused
from annotator.projects.models import User
from annotator.projects.views.accounts import PASSWORD_BACKEND

FRESH_LOGIN = timedelta(minutes=5)

logger = logging.getLogger(__name__)


@cache
def _client(issuer: str) -> Any:
    from authlib.integrations.django_client import OAuth  # an optional extra

    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid profile", "code_challenge_method": "S256", "default_timeout": 10},
    )


@contextmanager
def _provider() -> Iterator[Any]:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        yield _client(settings.OIDC_ISSUER)
    except Exception as error:  # Authlib, its JOSE library and requests share no narrower class
        logger.warning("OpenID Connect failed: %r", error)
        message = _("Signing in with {provider} did not work. Try again, or tell the administrator.")
        raise Refused(message.format(provider=settings.OIDC_NAME)) from error


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    # A link, not a form: the content security policy lets no form lead to another site.
    # Otherwise a minute at someone's open browser would give a way into their account for good.
    last_login = getattr(request.user, "last_login", None)
    if "connect" in request.GET and not (last_login and timezone.now() - last_login < FRESH_LOGIN):
        raise Refused(_("Sign out and in again first. Connecting is possible for five minutes after that."))
    with _provider() as provider:
        target = request.GET.get("next", "")
        request.session["openid_next"] = target if url_has_allowed_host_and_scheme(target, None) else ""
        request.session["openid_connects"] = "connect" in request.GET
        back = reverse("openid_callback")
        address = settings.PUBLIC_URL + back if settings.PUBLIC_URL else request.build_absolute_uri(back)
        return provider.authorize_redirect(request, address)


@login_not_required
def callback(request: HttpRequest) -> HttpResponse:
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        claims = token["userinfo"]  # those of the verified ID token
        if "preferred_username" not in claims and provider.server_metadata.get("userinfo_endpoint"):
            claims = {**provider.userinfo(token=token), **claims}
    target = request.session.pop("openid_next", "") or reverse("home")
    connects = request.session.pop("openid_connects", False)
    signed_in = request.user if connects and isinstance(request.user, User) else None
    name = claims.get("preferred_username") or claims.get("name") or ""
    user = services.account_for_identity(str(claims["sub"]), str(name), signed_in)
    if signed_in:
        messages.success(
            request, _("You can now sign in with {provider}.").format(provider=settings.OIDC_NAME)
        )
    else:
        login(request, user, PASSWORD_BACKEND)
        services.log(user, "signed in through OpenID Connect from %s", request.META.get("REMOTE_ADDR"))
    return HttpResponseRedirect(target)
