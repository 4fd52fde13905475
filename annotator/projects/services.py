"""Writes to projects, members, invitations and guidelines."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import count

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotator.config.assets import FIXTURES
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase, wording_of
from annotator.formats.checks import clean_name
from annotator.projects.invitations import ways_back_in
from annotator.projects.models import ROLE_PHRASES, Event, Guidelines, Invitation, Member, Project, Role, User
from segmenters.text.record import SENTENCES

_PSEUDONYM = re.compile(r"annotator-[1-9][0-9]*")


def log(member: Member, text: str) -> None:
    """A `phrase` is shown in each reader's language, any other text as it is."""
    Event.objects.create(project=member.project, member_id=member.pk, text=text, wording=wording_of(text))


def require_still(member: Member, *roles: Role) -> None:
    """Call inside a lock: while the caller waited for it, someone may have taken their role away."""
    member.require(*roles)
    if member.pk:
        Member.objects.get(pk=member.pk).require(*roles)


def manage(member: Member, even_archived: bool = False) -> Project:
    """The first line of a manager's write: lock the project, and check the role inside that lock."""
    project = locked(member.project)
    require_still(member, Role.MANAGER)
    if not even_archived:
        project.require_unarchived()
    return project


def setup_token() -> str:
    """The secret in the link that creates the first account. It is void once any account exists."""
    return salted_hmac("satzwerk.setup", "first account", algorithm="sha256").hexdigest()[:40]


def _save_account(user: User) -> None:
    try:
        user.save()
    except IntegrityError:  # someone took the name after the form had checked it
        raise Conflict(_("An account with this name exists already.")) from None


@transaction.atomic
def create_first_account(user: User) -> User:
    if User.objects.exists():
        raise Conflict(_("The first account exists already. Sign in instead."))
    user.is_superuser = True
    _save_account(user)
    for project in Project.objects.all():  # imported by command before anyone could sign in
        join(project, user, Role)
    return user


def may_create_projects(user: User) -> bool:
    return user.is_superuser or user.is_staff or user.memberships.filter(is_manager=True).exists()


@transaction.atomic
def create_project(user: User | None, name: str) -> Project:
    """The creator gets every role. A project made by a command goes to the administrators."""
    if user and not may_create_projects(user):
        raise PermissionDenied(_("Only administrators and managers can create a project."))
    try:
        project = Project.objects.create(name=clean_name(name, _("A project's name")))
    except IntegrityError:
        raise Conflict(_('A project named "{name}" exists already.').format(name=name)) from None
    project.layers.create(name=SENTENCES, title="Sentences", kind=SENTENCES)
    preset = "guidelines-de.md" if get_language() == "de" else "guidelines.md"
    project.guidelines.create(version=1, text=(FIXTURES / preset).read_text(encoding="utf-8"))
    for owner in [user] if user else User.objects.filter(is_superuser=True):
        join(project, owner, Role)
    return project


def join(project: Project, user: User, roles: Iterable[Role]) -> Member:
    member = project.members.filter(user=user).first()
    if member is None:
        # Never take over an imported annotator: anyone can choose that name for an account.
        taken = set(project.members.values_list("name", flat=True))
        names = (user.username if n == 1 else f"{user.username} ({n})" for n in count(1))
        member = Member(project=project, user=user, name=next(name for name in names if name not in taken))
    for role in roles:
        setattr(member, f"is_{role}", True)
    member.save()
    log(member, phrase("joined as {roles}", roles=[ROLE_PHRASES[role] for role in member.roles]))
    return member


def give_pseudonyms(project: Project, members: Iterable[Member]) -> None:
    """Call with the project locked. A name that is a pseudonym stays one, so an export imports as it was."""
    given = dict(project.members.exclude(pseudonym="").values_list("pk", "pseudonym"))
    taken = set(given.values())
    free = (name for n in count(1) if (name := f"annotator-{n}") not in taken)
    for member in sorted(members, key=lambda member: (not _PSEUDONYM.fullmatch(member.name), member.pk)):
        if member.pk not in given:
            keeps_name = _PSEUDONYM.fullmatch(member.name) and member.name not in taken
            member.pseudonym = member.name if keeps_name else next(free)
            member.save(update_fields=["pseudonym"])
            taken.add(member.pseudonym)


def withdraw_ways_back_in(actor: Member, member: Member, roles_left: Collection[str] = ()) -> int:
    """Call with the project locked, and the member as they were. Returns the number of links."""
    invitations = list(ways_back_in(member, roles_left))
    for invitation in invitations:
        _withdraw(actor, invitation)
    return len(invitations)


@transaction.atomic
def set_roles(manager: Member, member: Member, roles: Collection[str]) -> int:
    """Returns how many invitation links were withdrawn with a lost role."""
    project = manage(manager, even_archived=True)
    member = locked(member)
    others = project.members.filter(is_manager=True, user__isnull=False).exclude(pk=member.pk)
    if member.is_manager and Role.MANAGER not in roles and not others.exists():
        raise Refused(_("A project needs a manager. Make someone else a manager first."))
    project.members.filter(pk=member.pk).update(**{f"is_{role}": role in roles for role in Role})
    given = [ROLE_PHRASES[role] for role in roles] or phrase("none")
    log(manager, phrase("set the roles of {member} to {roles}", member=member, roles=given))
    return withdraw_ways_back_in(manager, member, roles)


@transaction.atomic
def invite(manager: Member, role: str, days: int, places: int) -> Invitation:
    project = manage(manager)
    log(
        manager,
        phrase("made a link that invites up to {places} as {role}", places=places, role=ROLE_PHRASES[role]),
    )
    return project.invitations.create(role=role, places=places, expires_at=timezone.now() + timedelta(days))


@transaction.atomic
def revoke_invitation(manager: Member, invitation: Invitation) -> None:
    manage(manager, even_archived=True)
    _withdraw(manager, invitation)


def _withdraw(actor: Member, invitation: Invitation) -> None:
    invitation.delete()
    log(actor, phrase("withdrew a link that invited as {role}", role=ROLE_PHRASES[invitation.role]))


def valid_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), places__gt=0).order_by("id")


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Member:
    """Saves the account too if it is new, so that a spent link leaves none behind."""
    project = locked(invitation.project)
    if (current := valid_invitations().filter(pk=invitation.pk).first()) is None:
        raise Conflict(_("This invitation has expired or is used up. Ask the manager for a new link."))
    if user.pk is None:
        _save_account(user)
    if member := project.members.filter(user=user, **{f"is_{current.role}": True}).first():
        return member
    current.places -= 1
    current.save()
    return join(project, user, [Role(current.role)])


@transaction.atomic
def save_guidelines(manager: Member, text: str, based_on: int) -> Guidelines:
    latest = manage(manager).guidelines.latest()
    text = text.replace("\r\n", "\n")
    if text.strip() == latest.text.strip():
        return latest
    if latest.version != based_on:
        raise Conflict(
            _(
                "Someone saved version {version} while you were writing. Your text is still below and "
                "not saved. Read theirs in another tab, then save again to put yours after it."
            ).format(version=latest.version),
            "stale",
        )
    log(manager, phrase("saved version {version} of the guidelines", version=latest.version + 1))
    return manager.project.guidelines.create(version=latest.version + 1, text=text, author_id=manager.pk)


def confirm_guidelines(member: Member, version: int) -> None:
    if member.project.guidelines.filter(version=version).exists():
        Member.objects.filter(pk=member.pk, guidelines_read__lt=version).update(guidelines_read=version)


@transaction.atomic
def set_visible_meta(manager: Member, keys: Collection[str]) -> Project:
    project = manage(manager)
    project.visible_meta = sorted(keys)
    project.save(update_fields=["visible_meta"])
    shown = project.visible_meta or phrase("none")
    log(manager, phrase("set the metadata that annotators see to: {keys}", keys=shown))
    return project
