"""The agreement report of one layer, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from django.utils.translation import gettext_noop

from annotator.agreement import measures
from annotator.agreement.confusion import Confusion
from annotator.agreement.loading import Annotated, annotated_documents, counted_sheets
from annotator.agreement.measures import Counts
from annotator.agreement.tallies import LabelTallies, Tally
from annotator.annotation.models import Sheet
from annotator.annotation.queries import latest_of_each
from annotator.projects.models import Layer

Row = dict[str, Any]

COLUMNS = ["layer", "label", "measure", "round", "pair", "document", "group"]
COLUMNS += ["value", "low", "high", "documents", "reason"]
MAX_TOLERANCE = 20


class Slice(NamedTuple):
    """Which sheets a row is about. None pools."""

    round: int | None = None
    pair: tuple[int, int] | None = None
    document: str | None = None
    group: str | None = None


def _group(sheet: Sheet) -> str:
    return "with" if sheet.suggested_by else "without"


def _slices(document: str, sheets: list[Sheet]) -> Iterator[tuple[Slice, list[Sheet]]]:
    latest = latest_of_each(sheets)
    yield Slice(), latest
    yield Slice(document=document), latest
    for left, right in combinations(sorted(latest, key=lambda sheet: sheet.member_id), 2):
        yield Slice(pair=(left.member_id, right.member_id)), [left, right]
    for group in ("with", "without"):
        yield Slice(group=group), [sheet for sheet in latest if _group(sheet) == group]
    for round_ in {sheet.round_id for sheet in sheets}:
        in_round = [sheet for sheet in sheets if sheet.round_id == round_]
        yield Slice(round=round_), in_round
        for group in ("with", "without"):
            yield Slice(round=round_, group=group), [sheet for sheet in in_round if _group(sheet) == group]


def measures_for(layer: Layer, for_pair: bool) -> list[str]:
    left_out = {"boundary_similarity" if layer.has_labels else "", "" if for_pair else "cohen_kappa"}
    return [measure for measure in measures.FORMULAS if measure not in left_out]


def _reason(layer: Layer, measure: str, documents: Sequence[Counts]) -> str:
    """In English, as a report is stored and exported. Its page translates this."""
    if not documents:
        return gettext_noop("No document has two finished sheets here.")
    if measure not in measures.ON_ITEMS:
        return gettext_noop("Nobody set a mark here.")
    if not any(counts.get("items") for counts in documents):
        return (
            gettext_noop("There is no sentence in scope to count.")
            if layer.has_labels
            else gettext_noop("The text has only one word.")
        )
    return gettext_noop("Everyone gave every item the same value, so agreement by chance is already perfect.")


def estimates(layer: Layer, documents: Sequence[Counts], wanted: Sequence[str]) -> Iterator[Row]:
    # A document without sentences says nothing about κ, and must not be counted or drawn for it.
    with_items = [counts for counts in documents if counts.get("items")]
    found = measures.estimate(documents, wanted)
    if len(with_items) < len(documents):
        found |= measures.estimate(
            with_items, [measure for measure in wanted if measure in measures.ON_ITEMS]
        )
    for measure, estimate in found.items():
        yield {
            "measure": measure,
            **estimate._asdict(),
            "documents": len(with_items if measure in measures.ON_ITEMS else documents),
            "reason": _reason(layer, measure, documents) if estimate.value is None else None,
        }


class _Collector:
    """Takes documents one by one and keeps only their counts."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self.slices: dict[Slice, list[Tally]] = defaultdict(list, {Slice(): []})
        self.against_gold: dict[int, list[Tally]] = defaultdict(list)
        self.confusion = Confusion()
        self.rounds: set[int] = set()
        self.people: set[int] = set()

    def add(self, item: Annotated) -> None:
        sheets = list(item.readings)
        self.rounds.update(sheet.round_id for sheet in sheets)
        self.people.update(sheet.member_id for sheet in sheets)
        known: dict[tuple[Sheet, ...], Tally] = {}
        for where, chosen in _slices(item.document.name, sheets):
            if len(key := tuple(sorted(chosen, key=lambda sheet: sheet.member_id))) >= 2:
                if key not in known:
                    known[key] = item.tallies.tally([item.readings[sheet] for sheet in key])
                self.slices[where].append(known[key])
        latest = latest_of_each(sheets)
        if isinstance(item.tallies, LabelTallies) and len(latest) >= 2:
            rated = item.tallies.rated([item.readings[sheet] for sheet in latest])[1]
            self.confusion.add(item.document.pk, Counter(rated.values()))
        for sheet in latest if item.gold else []:
            assert item.gold
            self.against_gold[sheet.member_id].append(item.tallies.tally([item.readings[sheet], item.gold]))

    def _ordered_slices(self, names: dict[int, str]) -> list[Slice]:
        """With empty rounds and pairs, which get a reason, but no group that has none to compare with."""
        people = sorted(self.people, key=lambda person: names[person])
        found = []
        for round_ in [None, *sorted(self.rounds)]:
            groups = [Slice(round=round_, group=group) for group in ("with", "without")]
            found += [Slice(round=round_), *(groups if all(group in self.slices for group in groups) else [])]
        found += [Slice(pair=(min(pair), max(pair))) for pair in combinations(people, 2)]
        return found + [where for where in self.slices if where.document]

    def rows(self, labels: dict[int | None, str | None], names: dict[int, str]) -> Iterator[Row]:
        rounds = dict(self.layer.project.rounds.values_list("pk", "name"))
        for where in self._ordered_slices(names):
            tallies = self.slices.get(where, [])
            place = {
                "layer": self.layer.name,
                "round": where.round and rounds[where.round],
                "pair": where.pair and sorted(names[person] for person in where.pair),
                "document": where.document,
                "group": where.group,
            }
            brief = where.document or (where.pair and not tallies)
            for label in [None] if brief else labels:
                counts = [tally[label] for tally in tallies]
                for found in estimates(self.layer, counts, measures_for(self.layer, bool(where.pair))):
                    row = {**place, "label": labels[label], **found}
                    yield {column: row[column] for column in COLUMNS}


GOLD_MEASURES = ["strict_f1", "lenient_f1", "cohen_kappa"]


def build_report(
    layer: Layer,
    tolerance: int,
    hidden: Collection[int] = (),
    progress: Callable[[float], None] | None = None,
) -> dict[str, Any]:
    """`rows` is the public table; the rest feeds the page."""
    sheets = counted_sheets(layer, hidden)
    total = sheets.values("document").distinct().count()
    collector = _Collector(layer)
    for done, item in enumerate(annotated_documents(layer, sheets, tolerance)):
        collector.add(item)
        if progress:
            progress(0.8 * done / total)
    labels: dict[int | None, str | None] = {None: None, **dict(layer.labels.values_list("pk", "name"))}
    names = dict(layer.project.members.values_list("pk", "name"))
    against_gold = [
        {"annotator": names[person], "label": name, **row}
        for person, tallies in sorted(collector.against_gold.items(), key=lambda item: names[item[0]])
        for label, name in labels.items()
        for row in estimates(layer, [tally[label] for tally in tallies], GOLD_MEASURES)
    ]
    rows = list(collector.rows(labels, names))
    return {"rows": rows, "against_gold": against_gold, "confusion": collector.confusion.cells()}
