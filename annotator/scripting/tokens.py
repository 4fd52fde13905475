"""Making, revoking and checking personal tokens."""

import hashlib
import logging
import secrets
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotator.core.database import locked
from annotator.core.errors import Conflict
from annotator.formats.checks import clean_name
from annotator.projects.models import User
from annotator.scripting.models import Token

MAX_TOKENS = 20

logger = logging.getLogger(__name__)


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash without salt is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(user: User, name: str) -> str:
    """Returns the secret."""
    if locked(User(pk=user.pk)).tokens.count() >= MAX_TOKENS:
        raise Conflict(_("You have {limit} tokens. Revoke one first.").format(limit=MAX_TOKENS))
    secret = f"satzwerk_{secrets.token_urlsafe(32)}"
    token = user.tokens.create(name=clean_name(name, _("A token's name")), digest=_digest(secret))
    logger.info("Account %s made token %s", user.pk, token.pk)
    return secret


def revoke_token(user: User, token_id: int) -> None:
    if user.tokens.filter(pk=token_id).delete()[0]:
        logger.info("Account %s revoked token %s", user.pk, token_id)


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        tokens = Token.objects.select_related("user").filter(user__is_active=True)
        if (token := tokens.filter(digest=_digest(secret.strip())).first()) is None:
            raise AuthenticationFailed(_("This token is unknown or revoked."))
        if token.used_on != (today := timezone.localdate()):  # one write a day, and not one a request
            Token.objects.filter(pk=token.pk).update(used_on=today)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
