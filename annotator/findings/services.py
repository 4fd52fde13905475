"""Saving and deleting findings, and freezing them for a release."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.findings.estimates.gathering import Report, report_on
from annotator.findings.estimates.question import Question
from annotator.findings.models import Finding
from annotator.findings.output.frozen import files_of
from annotator.formats.checks import clean_name
from annotator.projects.models import Member, Role
from annotator.projects.services import log, manage
from segmenters.errors import SatzwerkError


def save_finding(manager: Member, name: str, question: Question) -> Finding:
    """Saving the same question under its name again takes today's data as the saved state."""
    manager.require(Role.MANAGER)
    name, report = clean_name(name, _("A finding's name")), report_on(manager, question)
    whole = report.answer.whole.figures.corrected
    state = {
        "checksum": report.checksum,
        "value": whole.value,
        "coded": whole.coded,
        "saved_at": timezone.now(),
    }
    with transaction.atomic():
        project = manage(manager)
        if question.sample and not project.samples.filter(pk=question.sample).exists():
            raise Conflict(_("This sample was deleted meanwhile."), "gone")
        if (old := project.findings.filter(name=name).first()) and old.question != question:
            raise Conflict(_("The project has another finding “{name}” already.").format(name=name))
        log(manager, phrase("saved the finding {name}", name=name))
        return project.findings.update_or_create(name=name, defaults={"question": question, **state})[0]


def has_changed(finding: Finding, report: Report) -> bool | None:
    """None for someone who is blind on a part of it, as the saved state rests on that part too."""
    return None if report.left_out.hidden else finding.checksum != report.checksum


@transaction.atomic
def delete_finding(manager: Member, finding: Finding) -> None:
    if manage(manager).findings.filter(pk=finding.pk).delete()[0]:
        log(manager, phrase("deleted the finding {name}", name=finding.name))


@dataclass
class FrozenFindings:
    listed: list[dict[str, str | None]] = field(default_factory=list)  # for the manifest
    files: dict[str, bytes] = field(default_factory=dict)
    documents: set[int] = field(default_factory=set)  # whose metadata or numbers the files hold


def frozen_findings(manager: Member) -> FrozenFindings:
    """With today's data. One that cannot be answered any more is listed with the reason."""
    frozen = FrozenFindings()
    for number, finding in enumerate(manager.project.findings.reverse(), 1):
        try:
            report = report_on(manager, finding.question)
        except SatzwerkError as error:
            frozen.listed.append({"name": finding.name, "folder": None, "reason": str(error)})
            continue
        folder = f"findings/{number}/"
        frozen.listed.append({"name": finding.name, "folder": folder, "reason": None})
        frozen.files |= {folder + name: data for name, data in files_of(finding.name, report).items()}
        frozen.documents.update(report.evidence.documents.tolist())
    return frozen
