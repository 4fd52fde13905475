"""Removing a person. Their work stays, under their pseudonym, and their name goes."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.accounts import services as accounts
from annotator.agreement.models import StoredReport
from annotator.annotation.models import Change, Notice
from annotator.core.database import locked
from annotator.core.errors import Refused
from annotator.core.phrases import Wording, phrase, translate
from annotator.jobs.models import ACTIVE, Job
from annotator.library.bin.services import edit_lines
from annotator.projects.models import Member, Project, Role, User
from annotator.projects.services import give_pseudonyms, join, log, manage, withdraw_ways_back_in

Rename = Callable[[str], str]


def _renamed(value: Any, rename: Rename) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(inner, rename) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, rename) for inner in value]
    return rename(value) if isinstance(value, str) else value


def _reworded(wording: Wording, rename: Rename) -> Wording:
    """Only what was filled in: an account may be called "manager", or "the"."""

    def filled(value: Any) -> Any:
        if isinstance(value, list):
            return [filled(inner) for inner in value]
        return _reworded(value, rename) if isinstance(value, dict) else _renamed(value, rename)

    return {**wording, "values": {name: filled(value) for name, value in wording["values"].items()}}


def _rewrite_history(lines: QuerySet[Any], rename: Rename) -> None:
    for line in lines:
        line.wording = line.wording and _reworded(line.wording, rename)
        line.text = translate(line.wording, english=True) if line.wording else rename(line.text)
        line.save(update_fields=["text", "wording"])


def _rewrite_in_bin(rename: Rename, line: dict[str, Any]) -> None:
    line["wording"] = line["wording"] and _reworded(line["wording"], rename)
    line["text"] = translate(line["wording"], english=True) if line["wording"] else rename(line["text"])


def _erase_name(project: Project, name: str, pseudonym: str) -> None:
    # Other members' names are matched too, and kept: "lee" must not change "lee (2)" or "kim-lee".
    longer = project.members.filter(name__contains=name).exclude(name=name).values_list("name", flat=True)
    names = "|".join(map(re.escape, sorted({name, *longer}, key=len, reverse=True)))
    whole_name = re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])")
    rename = partial(whole_name.sub, lambda found: pseudonym if found[0] == name else found[0])
    _rewrite_history(project.events.filter(text__contains=name), rename)
    _rewrite_history(Change.objects.filter(sheet__round__project=project, text__contains=name), rename)
    _rewrite_history(Notice.objects.filter(member__project=project, text__contains=name), rename)
    edit_lines(project, partial(_rewrite_in_bin, rename))
    for job in project.jobs.select_for_update():
        result = {
            key: value if key == "url" else _renamed(value, rename) for key, value in job.result.items()
        }
        wording = job.wording and _reworded(job.wording, rename)
        Job.objects.filter(pk=job.pk).update(
            title=rename(job.title), wording=wording, message=rename(job.message), result=result
        )
    StoredReport.objects.filter(layer__project=project).delete()


def _pseudonymise(project: Project, member: Member, actor: Member) -> Member:
    """Call with the project locked."""
    member = locked(member)
    withdraw_ways_back_in(actor, member)
    give_pseudonyms(project, [member])
    old_name, new_name = member.name, member.pseudonym
    while project.members.filter(name=new_name).exclude(pk=member.pk).exists():
        new_name += "*"  # someone else's real name looks like a pseudonym
    project.jobs.filter(member=member, state__in=ACTIVE).update(state=Job.State.CANCELLED, message="")
    member.name, member.user, member.is_expert, member.is_manager = new_name, None, False, False
    member.save()
    member.notices.all().delete()
    _erase_name(project, old_name, new_name)
    return member


def _is_only_manager(member: Member) -> bool:
    managers = member.project.members.filter(is_manager=True, user__isnull=False)
    return list(managers) == [member]


@transaction.atomic
def remove_member(manager: Member, member: Member) -> Member:
    project = manage(manager, even_archived=True)
    member = locked(member)
    if _is_only_manager(member):
        raise Refused(_("A project needs a manager. Make someone else a manager first."))
    removed = _pseudonymise(project, member, manager)
    log(manager, phrase("removed {member} from the project", member=removed))
    return removed


def managed_only_by(user: User) -> list[Project]:
    return [member.project for member in user.memberships.all() if _is_only_manager(member)]


@transaction.atomic
def remove_account(administrator: User, user: User) -> None:
    """The administrator takes over the projects that would be left without a manager."""
    accounts.administer(administrator)
    if user == administrator:
        raise Refused(_("Another administrator has to remove your account."))
    for member in user.memberships.order_by("project"):
        project = locked(member.project)
        if _is_only_manager(member):
            join(project, administrator, [Role.MANAGER])
        log(_pseudonymise(project, member, member), phrase("left, as an administrator removed the account"))
    forget_failed_sign_ins(username=user.username)
    accounts.log(administrator, "removed account %s", user.pk)
    user.delete()
