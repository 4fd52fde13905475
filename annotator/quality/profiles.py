"""Each annotator's figures in one layer. The Annotators page and the command both show these."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet, Sum

from annotator.agreement.measuring.loading import annotated_documents
from annotator.agreement.scores import personal_measure, value_of
from annotator.annotation.models import Sheet, Suggestions, WorkTime
from annotator.annotation.queries import latest_of_each
from annotator.curation.digests import Digester
from annotator.kinds.tallies import Cell, Rated
from annotator.projects.models import Layer
from annotator.quality.concerns import Concern, concerns_of
from annotator.quality.evidence import Evidence, Work, share_of
from segmenters.scoring.alignment import DEFAULT_TOLERANCE

STRETCHES = 6  # of the course over time
CONFUSIONS = 5


class Standing(NamedTuple):
    """Of some of a person's sheets. None where there is nothing to go by."""

    sheets: int
    words_a_minute: float | None
    with_others: float | None
    with_gold: float | None
    on_checks: float | None
    changed: float | None  # the share of the suggestions


class Profile(NamedTuple):
    overall: Standing
    checks: int
    course: list[Standing]
    by_sheet: dict[int, Standing]
    confusions: list[tuple[Cell, int]]
    surplus: int
    missed: int
    concerns: list[Concern]


def _judged(layer: Layer, hidden: Collection[int]) -> QuerySet[Sheet]:
    """Practice is for learning. An excluded person keeps their figures, as those show why."""
    sheets = layer.sheets.filter(state=Sheet.State.FINISHED, round__is_practice=False)
    return sheets.exclude(exclusion__whole_person=False).exclude(document__in=hidden)


def _times(layer: Layer, hidden: Collection[int]) -> QuerySet[WorkTime]:
    """In all layers: whoever has read a document for one need not read it again for the next."""
    return WorkTime.objects.filter(sheet__document__in=_judged(layer, hidden).values("document"))


def _seconds(sheet: Sheet, active: float | None) -> float | None:
    """Where no editor reported any, the time from opening to finishing is the most that it can have been."""
    if active is None and sheet.opened_at and sheet.finished_at:
        return (sheet.finished_at - sheet.opened_at).total_seconds()
    return active


def _gather(layer: Layer, hidden: Collection[int]) -> tuple[Evidence, dict[int, Sheet]]:
    evidence, judged = Evidence(layer.plugin.agreement, layer.definition()), {}
    times = _times(layer, hidden).values_list("member", "sheet__document").annotate(Sum("seconds"))
    active = {(person, document): seconds for person, document, seconds in times}
    imported = set(layer.golds.filter(is_imported=True).values_list("document", flat=True))
    in_scope = dict(layer.pins.filter(words_in_scope__isnull=False).values_list("pk", "words_in_scope"))
    for item in annotated_documents(layer, _judged(layer, hidden), DEFAULT_TOLERANCE):
        document, works, latest = item.document.pk, [], latest_of_each(item.sheets)
        rounds = {sheet.round_id for sheet in latest if sheet.suggested_by}
        given = Suggestions.objects.filter(layer=layer, document=document, round__in=rounds)
        offered = {one.round_id: [suggestion.mark for suggestion in one.marks] for one in given}
        for sheet in latest:
            rated, marks = item.sheets[sheet], offered.get(sheet.round_id) if sheet.suggested_by else None
            work = Work(sheet.pk, sheet.member_id, document, rated, is_check=sheet.is_check)
            words = in_scope.get(sheet.pin_id or 0)
            work.words = len(item.words) if words is None else words
            work.seconds = _seconds(sheet, active.get((sheet.member_id, document)))
            work.suggested = None if marks is None else Rated(marks, rated.pinned, rated.pin)
            work.is_excluded, judged[sheet.pk] = sheet.exclusion_id is not None, sheet
            works.append(work)
        evidence.add(item.counting, works, item.gold, document in imported)
    return evidence, judged


def _standing(measure: str, works: Sequence[Work], active: dict[int, float]) -> Standing:
    return Standing(
        len(works),
        share_of((60 * work.words, active[work.id]) for work in works if active.get(work.id)),
        value_of(measure, (work.with_others for work in works)),
        value_of(measure, (work.with_gold for work in works if not work.is_check)),
        value_of(measure, (work.with_gold for work in works if work.is_check)),
        share_of(work.changed for work in works if work.changed),
    )


def _stretches(works: list[Work]) -> list[list[Work]]:
    found, count = defaultdict(list), min(STRETCHES, len(works))
    for at, work in enumerate(works):
        found[at * count // len(works)].append(work)
    return list(found.values())


def _profiles(layer: Layer, hidden: Collection[int]) -> dict[int, Profile]:
    evidence, sheets = _gather(layer, hidden)
    measure, concerns, found = personal_measure(layer), concerns_of(evidence), {}
    active = dict(_times(layer, hidden).values_list("sheet").annotate(Sum("seconds")))
    finished = {pk: sheet.finished_at.timestamp() if sheet.finished_at else 0 for pk, sheet in sheets.items()}
    for person, works in evidence.works.items():
        works.sort(key=lambda work: (finished[work.id], work.id))
        found[person] = Profile(
            _standing(measure, works, active),
            sum(work.is_check for work in works),
            [_standing(measure, some, active) for some in _stretches(works)],
            {work.id: _standing(measure, [work], active) for work in works},
            evidence.confusions[person].most_common(CONFUSIONS),
            evidence.surplus[person],
            evidence.missed[person],
            concerns[person],
        )
    return found


def _gold_and_time(layer: Layer, hidden: Collection[int]) -> object:
    golds = layer.golds.exclude(document__in=hidden).aggregate(Count("pk"), Sum("revision"))
    finished = _times(layer, hidden).filter(sheet__state=Sheet.State.FINISHED)
    return golds, finished.aggregate(Max("until"))


PROFILES = Digester("profiles 1", dict[int, Profile], _profiles, _gold_and_time)
