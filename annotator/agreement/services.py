"""Reports on demand: stored if nothing has changed, at once if the work is little, else by a job."""

import hashlib
from collections.abc import Collection
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count

from annotator.agreement.coverage import coverage_of
from annotator.agreement.measuring.collecting import headline, measure
from annotator.agreement.measuring.figures import Figure, Line, Summary
from annotator.agreement.measuring.loading import measured_sheets
from annotator.agreement.models import RoundSetAside, StoredReport
from annotator.agreement.report import Report
from annotator.annotation.blindness import Sight, reveal
from annotator.annotation.models import Mark
from annotator.core.phrases import phrase
from annotator.curation.digests import Digester
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.projects.models import OVERSEERS, Layer, Member
from annotator.projects.services import log, manage
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.resampling import MIN_DOCUMENTS

VERSION = 2  # raise it whenever a report's content or a formula changes
MAX_INLINE_SECONDS = 2.0
REPORTS_KEPT = 8  # a layer


def _fingerprint(layer: Layer, tolerance: int, hidden: Collection[int]) -> str:
    project = layer.project
    golds = layer.golds.exclude(document__in=hidden).order_by("pk")
    sources = [
        measured_sheets(layer, hidden).values_list("pk", "revision"),
        golds.values_list("pk", "revision", "document__name", "document__checksum"),
        layer.pins.filter(boundaries__isnull=True).order_by("pk").values_list("pk"),  # an import fills these
        layer.definition().labels.values(),
        project.members.values_list("pk", "name"),
        project.rounds.values_list("pk", "name", "set_aside"),
    ]
    facts = [VERSION, layer.name, tolerance, *map(list, sources)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def expected_seconds(layer: Layer, hidden: Collection[int]) -> float:
    """Roughly, on a laptop. Pairs of sheets and of people weigh far more than the length of the texts."""
    sheets = measured_sheets(layer, hidden).order_by()
    documents = list(sheets.values_list("document", "document__length").annotate(Count("pk")))
    subjects = len(layer.plugin.agreement.subjects(layer.definition()))
    people, size = sheets.values("member").distinct().count(), sum(count for *_rest, count in documents)
    pairs = sum(count * (count + 1) // 2 for *_rest, count in documents)  # each meets gold too
    marks = Mark.objects.filter(sheet__in=sheets.values("pk")).count()
    intervals = subjects * min(people * (people + 1) // 2, pairs / MIN_DOCUMENTS)
    microseconds = (
        0.02 * sum(length for _pk, length, _count in documents)
        + 5 * marks
        + pairs * (40 + 40 * subjects + 3 * marks / (size or 1))
        + 600 * intervals
        + 15 * people**2
    )
    return microseconds / 1e6


def _store(layer: Layer, fingerprint: str, summary: Summary, pairs: dict[int, list[Line]]) -> None:
    keyed = {f"of{subject}": lines for subject, lines in pairs.items()}
    StoredReport.objects.create(layer=layer, fingerprint=fingerprint, content=summary, pairs=keyed)
    reports = StoredReport.objects.filter(layer=layer)
    reports.filter(pk__in=list(reports.order_by("-pk").values_list("pk", flat=True)[REPORTS_KEPT:])).delete()


def sight_of(member: Member, layer: Layer) -> Sight:
    """For a figure about a layer, which rests on every document that someone has marked in it."""
    return reveal(member, layer.golds.values_list("document", flat=True))


def report_for(member: Member, layer: Layer, tolerance: int) -> Report | Job:
    """The report without the documents that this person is blind on, or the job that is computing it."""
    member.require(*OVERSEERS)
    hidden = sight_of(member, layer).hidden
    fingerprint = _fingerprint(layer, tolerance, hidden)
    stored = StoredReport.objects.filter(layer=layer, fingerprint=fingerprint)

    def stored_pairs(subject: int) -> list[Line]:
        found: Any = stored.values_list(f"pairs__of{subject}", flat=True)[:1].get()
        return msgspec.convert(found, list[Line])

    if content := stored.values_list("content", flat=True).first():
        summary = msgspec.convert(content, Summary)
        return Report(layer, coverage_of(layer, tolerance, hidden), summary, stored_pairs)
    if expected_seconds(layer, hidden) > MAX_INLINE_SECONDS:
        return enqueue(
            member,
            phrase("Agreement in {layer}", layer=layer),
            report_job,
            layer_id=layer.pk,
            tolerance=tolerance,
        )
    summary, pairs = measure(layer, tolerance, hidden)
    _store(layer, fingerprint, summary, pairs)
    return Report(layer, coverage_of(layer, tolerance, hidden), summary, pairs.__getitem__)


_HEADLINES = Digester(
    f"headline {VERSION}",
    Figure,
    lambda layer, hidden: headline(layer, DEFAULT_TOLERANCE, hidden),
    lambda layer, hidden: _fingerprint(layer, DEFAULT_TOLERANCE, hidden),
)


def headline_for(sight: Sight, layer: Layer) -> Figure | None:
    """For a page that a person passes on the way. None unless the report is stored or the work is little."""
    stored = StoredReport.objects.filter(
        layer=layer, fingerprint=_fingerprint(layer, DEFAULT_TOLERANCE, sight.hidden)
    )
    if first := stored.values_list("content__0__0", flat=True).first():
        return msgspec.convert(first, Line).figures[
            layer.plugin.agreement.subjects(layer.definition())[0].headline
        ]
    found = _HEADLINES.find(layer, sight.hidden)
    return None if found.outdated_since else found.content


def report_job(attempt: Attempt, layer_id: int, tolerance: int) -> None:
    layer = Layer.objects.get(pk=layer_id)
    hidden = sight_of(attempt.member, layer).hidden
    # Taken first: if a sheet changes meanwhile, the stored report is simply never asked for.
    fingerprint = _fingerprint(layer, tolerance, hidden)
    summary, pairs = measure(layer, tolerance, hidden, attempt.progress)
    with attempt.finishing():
        _store(layer, fingerprint, summary, pairs)


@transaction.atomic
def choose_rounds(manager: Member, counts: dict[int, bool]) -> None:
    """Whether each of these rounds counts towards the pooled figures, in all its layers."""
    for round_ in manage(manager).rounds.filter(pk__in=counts):
        if counts[round_.pk]:
            if RoundSetAside.objects.filter(round=round_).delete()[0]:
                log(manager, phrase("let the round {name} count towards agreement", name=round_.name))
        elif RoundSetAside.objects.get_or_create(round=round_)[1]:
            log(manager, phrase("took the round {name} out of the overall agreement", name=round_.name))
