"""Working out every figure of one layer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

from annotator.agreement.measuring.figures import (
    UNITIZING,
    Confused,
    Figure,
    Line,
    Slice,
    Summary,
    gold_measures,
    pair_measures,
)
from annotator.agreement.measuring.loading import (
    Annotated,
    annotated_documents,
    measured_sheets,
    pooled_sheets,
)
from annotator.agreement.measuring.pooling import Tallies
from annotator.annotation.models import Sheet
from annotator.annotation.queries import latest_of_each
from annotator.kinds.tallies import Cell, Subject
from annotator.projects.models import Layer

GROUPS = ("with", "without")  # suggestions


def _groups(round_: str | None, sheets: list[Sheet]) -> Iterator[tuple[Slice, list[Sheet]]]:
    yield Slice(round_), sheets
    yield Slice(round_, group="with"), [sheet for sheet in sheets if sheet.suggested_by]
    yield Slice(round_, group="without"), [sheet for sheet in sheets if not sheet.suggested_by]


class _Collector:
    """Takes documents one by one and keeps only their counts."""

    def __init__(self, layer: Layer) -> None:
        self.names = dict(layer.project.members.values_list("pk", "name"))
        self.round_names = dict(layer.project.rounds.values_list("pk", "name"))
        self.counted = set(layer.project.rounds.filter(set_aside=None).values_list("pk", flat=True))
        self.subjects = layer.plugin.agreement.subjects(layer.definition())
        self.tallies = Tallies(layer.plugin.agreement.NO_ITEMS)
        self.slices: dict[Slice, list[int]] = defaultdict(list)
        self.pairs: dict[tuple[int, int], list[int]] = defaultdict(list)
        self.against_gold: dict[int, list[int]] = defaultdict(list)
        self.confusion: dict[Cell, Counter[int]] = defaultdict(Counter)
        self.rounds: set[int] = set()
        self.people: set[int] = set()

    def add(self, item: Annotated) -> None:
        sheets, counting = sorted(item.sheets, key=lambda sheet: sheet.member_id), item.counting
        latest = latest_of_each(sheet for sheet in sheets if sheet.round_id in self.counted)
        latest.sort(key=lambda sheet: sheet.member_id)
        rounds = {sheet.round_id for sheet in sheets}
        self.rounds |= rounds
        self.people.update(sheet.member_id for sheet in latest)

        slices = [*_groups(None, latest), (Slice(document=item.document.name), latest)]
        for round_ in rounds:
            slices += _groups(self.round_names[round_], [one for one in sheets if one.round_id == round_])
        known = {}
        for where, chosen in slices:
            if len(rated := tuple([item.sheets[sheet] for sheet in chosen])) >= 2:
                if rated not in known:
                    known[rated] = self.tallies.add(counting.tally(rated), counting.units(rated))
                self.slices[where].append(known[rated])

        by_person = {sheet.member_id: item.sheets[sheet] for sheet in latest}
        for one, other in combinations(by_person, 2):
            pair = by_person[one], by_person[other]
            self.pairs[one, other].append(
                known[pair] if pair in known else self.tallies.add(counting.tally(pair))
            )
        if len(by_person) >= 2:
            for cell, times in counting.confusions(list(by_person.values())).items():
                self.confusion[cell][item.document.pk] = times
        if item.gold:
            for person, own in by_person.items():
                self.against_gold[person].append(self.tallies.add(counting.tally([own, item.gold])))

    def _lines(self, subjects: Sequence[Subject], slices: Sequence[Slice]) -> list[Line]:
        groups = [self.slices.get(where, []) for where in slices]
        unitized = [subject for subject in subjects if UNITIZING in subject.readings]
        columns = [
            self.tallies.figures(subject.id, groups, [name for name in subject.readings if name != UNITIZING])
            for subject in subjects
        ]
        lines = []
        for where, alphas, *found in zip(
            slices, self.tallies.unitizing(unitized, groups), *columns, strict=True
        ):
            for subject, figures in zip(subjects, found, strict=True):
                ordered = {name: figures.get(name) or alphas[subject.id] for name in subject.readings}
                lines.append(Line(subject.id, where, ordered))
        return lines

    def summary(self) -> Summary:
        """With empty rounds, which get a reason, but with no group that has none to compare with."""
        slices = []
        for round_ in [None, *(self.round_names[pk] for pk in sorted(self.rounds))]:
            groups = [Slice(round_, group=group) for group in GROUPS]
            slices += [Slice(round_), *(groups if all(group in self.slices for group in groups) else [])]
        documents = [where for where in self.slices if where.document]
        people = sorted(self.against_gold, key=self.names.__getitem__)
        rows = [self.against_gold[person] for person in people]
        return Summary(
            lines=self._lines(self.subjects, slices) + self._lines(self.subjects[:1], documents),
            against_gold=[
                (self.names[person], subject.id, figures)
                for subject in self.subjects
                for person, figures in zip(
                    people, self.tallies.figures(subject.id, rows, gold_measures(subject)), strict=True
                )
            ],
            confusion=[
                Confused(cell, found.total(), [pk for pk, _ in found.most_common()])
                for cell, found in self.confusion.items()
            ],
        )

    def pair_lines(self, subject: Subject) -> list[Line]:
        """A pair without a shared document has only the layer's line, which says so."""
        slices, groups = [], []
        for one, other in combinations(sorted(self.people, key=self.names.__getitem__), 2):
            rows = self.pairs.get((min(one, other), max(one, other)), [])
            if rows or subject is self.subjects[0]:
                slices.append(Slice(pair=(self.names[one], self.names[other])))
                groups.append(rows)
        found = self.tallies.figures(subject.id, groups, pair_measures(subject))
        return [Line(subject.id, where, figures) for where, figures in zip(slices, found, strict=True)]


def measure(
    layer: Layer, tolerance: int, hidden: Collection[int], progress: Callable[[float], None] | None = None
) -> tuple[Summary, dict[int, list[Line]]]:
    """The summary, and the pairs' lines by subject."""
    sheets, collector = measured_sheets(layer, hidden), _Collector(layer)
    total = sheets.values("document").distinct().count()
    for done, item in enumerate(annotated_documents(layer, sheets, tolerance), 1):
        collector.add(item)
        if progress:
            progress(0.7 * done / total)
    summary, pairs = collector.summary(), {}
    for done, subject in enumerate(collector.subjects):
        if progress:
            progress(0.75 + 0.2 * done / len(collector.subjects))
        pairs[subject.id] = collector.pair_lines(subject)
    return summary, pairs


def headline(layer: Layer, tolerance: int, hidden: Collection[int]) -> Figure:
    """The first figure of the report, without the work for the others."""
    agreement, rows = layer.plugin.agreement, []
    whole, tallies = agreement.subjects(layer.definition())[0], Tallies(agreement.NO_ITEMS)
    for item in annotated_documents(layer, pooled_sheets(layer, hidden), tolerance):
        if len(latest := latest_of_each(item.sheets)) >= 2:
            rows.append(tallies.add(item.counting.tally([item.sheets[sheet] for sheet in latest])))
    return next(tallies.figures(whole.id, [rows], [whole.headline]))[whole.headline]
