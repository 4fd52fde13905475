"""Writes to accounts. They belong to no project, so they go into the server's log, by id."""

import logging
import re
from itertools import count

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from annotator.accounts.models import Identity
from annotator.accounts.reset_tokens import make_token
from annotator.core.errors import Conflict, Refused
from annotator.projects.models import User

logger = logging.getLogger(__name__)


def require_administrator(user: object) -> User:
    if not (isinstance(user, User) and user.is_superuser):
        raise PermissionDenied(_("Only an administrator of this installation can do this."))
    return user


def administer(administrator: User | None) -> list[User]:
    """The first line of an administrator's write; None is the command line. Locks and returns all of them."""
    everyone = list(User.objects.filter(is_superuser=True).order_by("pk").select_for_update(no_key=True))
    if administrator is not None:
        require_administrator(administrator if administrator in everyone else None)
    return everyone


def log(actor: User | None, text: str, *values: object) -> None:
    logger.info(f"%s {text}", f"Account {actor.pk}" if actor else "The command line", *values)


@transaction.atomic
def set_rights(administrator: User | None, user: User, administers: bool, creates_projects: bool) -> None:
    if administer(administrator) == [user] and not administers:
        raise Refused(_("The installation needs an administrator. Make someone else one first."))
    User.objects.filter(pk=user.pk).update(is_superuser=administers, is_staff=creates_projects)
    log(
        administrator,
        "set account %s: administers %s, creates projects %s",
        user.pk,
        administers,
        creates_projects,
    )


@transaction.atomic
def create_account(administrator: User, username: str) -> User:
    """It has no password until its owner follows a reset link."""
    administer(administrator)
    if User.objects.filter(username__iexact=username).exists():
        raise Conflict(_("An account with this name exists already."))
    user = User.objects.create_user(username)
    log(administrator, "created account %s", user.pk)
    return user


@transaction.atomic
def reset_path(administrator: User | None, user: User) -> str:
    """Whoever has the link has the account, in all its projects. So a project's manager cannot make one."""
    administer(administrator)
    log(administrator, "made a reset link for account %s", user.pk)
    token = make_token(user, administrator)
    return reverse("password_reset_confirm", args=[urlsafe_base64_encode(str(user.pk).encode()), token])


def close_other_ways_in(user: User) -> None:
    """After a reset, so that whoever had the account before keeps no token and no connected login."""
    user.tokens.all().delete()
    user.identities.all().delete()


def set_email(user: User, email: str) -> User:
    user.email = email
    user.save(update_fields=["email"])
    log(user, "changed its mail address")
    return user


def _free_username(wish: str) -> str:
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wish)).strip("-")[:100] or "account"
    names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


@transaction.atomic
def account_for_identity(subject: str, name: str, signed_in: User | None) -> User:
    """The account of someone whom the provider vouches for. An equal name never leads to an existing one."""
    if not administer(None):  # the lock also keeps two first sign-ins from taking one name
        raise Conflict(_("Create the first account with the link that the server printed."))
    identity = Identity.objects.filter(issuer=settings.OIDC_ISSUER, subject=subject).first()
    if identity is None:
        user = signed_in or User.objects.create_user(_free_username(name))
        identity = user.identities.create(issuer=settings.OIDC_ISSUER, subject=subject)
        log(user, "was connected to an OpenID Connect identity")
    if signed_in and identity.user != signed_in:
        raise Conflict(_("That login belongs to another account here already."))
    if not identity.user.is_active:
        raise Refused(_("This account is deactivated."))
    return identity.user
