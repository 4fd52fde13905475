"""Counting each person's sheets against the others', gold and the suggestions. It needs no database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.protocol import Agreement
from annotator.kinds.tallies import WHOLE_LAYER, Cell, Counting, Rated, Tally
from segmenters.scoring.counting import Counts, add

GOLD = 0  # stands among people's ids for gold that none of them had a part in
NEXT_TO_NOTHING = 0.01  # of the suggestions


class Changed(NamedTuple):
    """How far two sheets lie apart, in marks or in answers."""

    differences: float
    size: float


@dataclass(eq=False)
class Work:
    """One finished sheet. `Evidence.add` fills in how it compares."""

    id: int
    person: int
    document: int
    rated: Rated
    words: int = 0
    seconds: float | None = None  # None where nobody knows
    suggested: Rated | None = None
    is_check: bool = False
    is_excluded: bool = False  # it is judged, but nobody is judged by it

    marks: int = 0
    others_marks: dict[int, int] = field(default_factory=dict)  # by person
    with_others: Counts = field(default_factory=dict)
    with_gold: Counts = field(default_factory=dict)
    changed: Changed | None = None


@dataclass
class Meetings:
    """One person against one other, over the documents that they share."""

    tally: Tally = field(default_factory=lambda: defaultdict(dict))
    documents: set[int] = field(default_factory=set)


def share_of(pairs: Iterable[Sequence[float]]) -> float | None:
    """Of parts and wholes."""
    part, whole = map(sum, zip((0, 0), *pairs, strict=True))
    return part / whole if whole else None


def _apart(counts: Counts) -> Changed:
    if "marks" in counts:
        size = counts["marks"] + counts.get("links", 0)
        return Changed(size - 2 * (counts["strict"] + counts.get("strict links", 0)), size)
    return Changed(counts.get("items", 0) - counts.get("agreement", 0), counts.get("items", 0))


class Evidence:
    """Of one layer. It takes documents one by one and keeps only their counts."""

    def __init__(self, agreement: Agreement, layer: LayerDefinition) -> None:
        whole, *parts = agreement.subjects(layer)
        # A form has no κ as a whole, so chance is worked out field by field.
        subjects = [whole] if "fleiss_kappa" in whole.readings else parts
        self.by_chance = [one.id for one in subjects if "fleiss_kappa" in one.readings]
        self.works: dict[int, list[Work]] = defaultdict(list)
        self.meetings: dict[int, dict[int, Meetings]] = defaultdict(lambda: defaultdict(Meetings))
        self.confusions: dict[int, Counter[Cell]] = defaultdict(Counter)
        self.surplus: Counter[int] = Counter()  # marks that gold or the other sheet lacks
        self.missed: Counter[int] = Counter()
        self._corrected: dict[tuple[int, ...], list[Changed]] = defaultdict(list)  # by whom

    def add(self, counting: Counting, works: Sequence[Work], gold: Rated | None, imported: bool) -> None:
        """One document. Gold judges a check sheet, and any sheet if it was `imported`."""
        peers = [work for work in works if not work.is_check and not work.is_excluded]
        for work in works:
            others = [] if work.is_check else [one for one in peers if one.person != work.person]
            work.marks = len(work.rated.marks)
            for other in others:
                tally = counting.tally([work.rated, other.rated])
                add(work.with_others, tally[WHOLE_LAYER])
                self._meet(work, other.person, other.rated, tally)
                if not gold:
                    self._confuse(counting, work, other.rated, tally)
            if gold:
                tally = counting.tally([work.rated, gold])
                work.with_gold = tally[WHOLE_LAYER]
                self._confuse(counting, work, gold, tally)
                if imported or work.is_check:
                    self._meet(work, GOLD, gold, tally)
            if work.suggested:
                work.changed = _apart(counting.tally([work.rated, work.suggested])[WHOLE_LAYER])
        self._judge_suggestions(counting, works, gold if imported or not peers else None)
        for work in works:
            work.rated, work.suggested = Rated(()), None
            self.works[work.person].append(work)

    def _meet(self, work: Work, other: int, theirs: Rated, tally: Tally) -> None:
        met = self.meetings[work.person][other]
        met.documents.add(work.document)
        work.others_marks[other] = len(theirs.marks)
        for subject in self.by_chance:
            add(met.tally[subject], tally[subject])

    def _confuse(self, counting: Counting, work: Work, other: Rated, tally: Tally) -> None:
        cells = counting.confusions([work.rated, other])
        self.confusions[work.person].update({cell: n for cell, n in cells.items() if cell.one != cell.other})
        shared = int(tally[WHOLE_LAYER].get("strict", 0))
        self.surplus[work.person] += work.marks - shared
        self.missed[work.person] += len(other.marks) - shared

    def _judge_suggestions(self, counting: Counting, works: Sequence[Work], gold: Rated | None) -> None:
        """A suggestion is wrong if gold says so, or if two people changed it alike, beyond chance."""
        aided = [(work, work.changed) for work in works if work.changed and not work.is_excluded]
        suggested = next((work.suggested for work in works if work.suggested), None)
        if gold and suggested:
            self._corrected[()].append(_apart(counting.tally([gold, suggested])[WHOLE_LAYER]))
            return
        for (one, first), (other, second) in combinations(aided, 2):
            if size := (first.size + second.size) / 2:
                between = _apart(counting.tally([one.rated, other.rated])[WHOLE_LAYER]).differences
                alike = (first.differences + second.differences - between) / 2
                by_chance = first.differences * second.differences / size
                self._corrected[one.person, other.person].append(Changed(alike - by_chance, size))

    @cached_property
    def wrong_suggestions(self) -> float:
        """Their share, once all documents are in. Whoever changes next to nothing cannot show it."""
        idle = {
            person
            for person, works in self.works.items()
            if (share_of(work.changed for work in works if work.changed) or 0) < NEXT_TO_NOTHING
        }
        found = (one for people, each in self._corrected.items() if idle.isdisjoint(people) for one in each)
        return max(share_of(found) or 0, 0)
