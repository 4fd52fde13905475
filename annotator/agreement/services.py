"""Reports on demand: stored if nothing has changed, at once if the study is small, else by a job."""

import hashlib
from collections.abc import Collection
from typing import Any

from django.db.models import Sum
from django.utils.translation import gettext as _

from annotator.agreement.loading import counted_sheets
from annotator.agreement.models import StoredReport
from annotator.agreement.report import build_report
from annotator.annotation.blindness import Sight, reveal
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.projects.models import OVERSEERS, Layer, Member

VERSION = 1  # raise it whenever a report's content or a formula changes
MAX_INLINE_CHARACTERS = 40_000_000  # summed over the sheets
REPORTS_KEPT = 8  # a layer


def _fingerprint(layer: Layer, tolerance: int, hidden: Collection[int]) -> str:
    project = layer.project
    sources = [
        counted_sheets(layer, hidden).values_list("pk", "revision"),
        layer.golds.exclude(document__in=hidden).order_by("pk").values_list("pk", "revision"),
        layer.pins.filter(boundaries__isnull=True).order_by("pk").values_list("pk"),  # an import fills these
        layer.labels.order_by("pk", "any_of__pk").values_list("pk", "name", "any_of"),
        project.members.values_list("pk", "name"),
        project.rounds.values_list("pk", "name"),
    ]
    facts = [VERSION, layer.name, tolerance, *map(list, sources)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _store(layer: Layer, fingerprint: str, content: dict[str, Any]) -> StoredReport:
    stored = StoredReport.objects.create(layer=layer, fingerprint=fingerprint, content=content)
    reports = StoredReport.objects.filter(layer=layer)
    reports.filter(pk__in=list(reports.order_by("-pk").values_list("pk", flat=True)[REPORTS_KEPT:])).delete()
    return stored


def sight_of(member: Member, layer: Layer) -> Sight:
    """For a figure about a layer, which rests on every document that someone has marked in it."""
    return reveal(member, layer.golds.values_list("document", flat=True))


def report_for(member: Member, layer: Layer, tolerance: int) -> dict[str, Any] | Job:
    """The report without the documents that this person is blind on, or the job that is computing it."""
    member.require(*OVERSEERS)
    hidden = sight_of(member, layer).hidden
    fingerprint = _fingerprint(layer, tolerance, hidden)
    if stored := StoredReport.objects.filter(layer=layer, fingerprint=fingerprint).first():
        return stored.content
    size = counted_sheets(layer, hidden).aggregate(total=Sum("document__length"))["total"] or 0
    if size > MAX_INLINE_CHARACTERS:
        return enqueue(
            member,
            _("Agreement in {layer}").format(layer=layer),
            report_job,
            layer_id=layer.pk,
            tolerance=tolerance,
        )
    return _store(layer, fingerprint, build_report(layer, tolerance, hidden)).content


def report_job(run: Run, layer_id: int, tolerance: int) -> None:
    layer = Layer.objects.get(pk=layer_id)
    hidden = sight_of(run.member, layer).hidden
    # Taken first: if a sheet changes meanwhile, the stored report is simply never asked for.
    fingerprint = _fingerprint(layer, tolerance, hidden)
    content = build_report(layer, tolerance, hidden, run.progress)
    with run.finishing():
        _store(layer, fingerprint, content)
