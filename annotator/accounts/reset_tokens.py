"""The secret in a reset link. One that an administrator made works only while they are one."""

from copy import copy
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator

from annotator.core.web.pages import number
from annotator.projects.models import User


def _signed_by(administrator_id: int) -> PasswordResetTokenGenerator:
    generator = copy(default_token_generator)
    generator.key_salt += f".{administrator_id}"
    return generator


def make_token(user: User, administrator: User | None) -> str:
    if administrator is None:
        return default_token_generator.make_token(user)
    return f"{administrator.pk}_{_signed_by(administrator.pk).make_token(user)}"


class Checker(PasswordResetTokenGenerator):
    def check_token(self, user: Any, token: str | None) -> bool:
        maker, _, rest = (token or "").rpartition("_")
        if not user.is_active:
            return False
        if not maker:
            return default_token_generator.check_token(user, rest)
        administers = User.objects.filter(pk=number(maker), is_superuser=True, is_active=True).exists()
        return administers and _signed_by(number(maker)).check_token(user, rest)
