"""Who may know an invitation's link, and so must not be able to use it once they have lost their role."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from annotator.projects.models import Invitation, Member, Role

_RISING = [Role.ANNOTATOR, Role.EXPERT, Role.MANAGER]


def _rank(roles: Collection[str]) -> int:
    return max((rank for rank, role in enumerate(_RISING, 1) if role in roles), default=0)


def ways_back_in(member: Member, roles_left: Collection[str] = ()) -> QuerySet[Invitation]:
    """The open links that would give back what the member loses.

    Who made a link does not matter: managers see them all, others have followed one, and whoever knows a
    link can use it under a new account.
    """
    lost = _RISING[_rank(roles_left) : _rank(member.roles)] if member.user_id else []
    return member.project.invitations.filter(role__in=lost, expires_at__gt=timezone.now(), places__gt=0)
