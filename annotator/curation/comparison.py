"""From finished sheets and decisions to disputes and gold. Pure functions.

A place is a gap that someone marked, or a sentence. Its value is a set of label ids, so that
boundaries ({BOUNDARY} or nothing) and labels share one logic.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any, Protocol

from annotator.annotation.spans import BOUNDARY, Marked, joined, remainders
from annotator.annotation.units import Units
from segmenters.scoring.alignment import DEFAULT_TOLERANCE, match_gaps
from segmenters.text.passages import merged
from segmenters.text.words import Span, Words

Value = frozenset[int]
GoldMark = tuple[int, int, int, str]  # start, end, label id, provenance

NOTHING: Value = frozenset()
CUT: Value = frozenset([BOUNDARY])


class Ruling(Protocol):
    places: Any  # [start, end, label ids]
    provenance: Any


@dataclass(slots=True)
class Place:
    start: int
    end: int
    votes: tuple[Value | None, ...]  # one for each sheet; None where the place was out of its scope
    value: Value | None = None  # what gold has here, if that is settled
    provenance: str = ""
    decision: Any = None

    @property
    def disputed(self) -> bool:
        return len(set(self.votes) - {None}) > 1

    def merge_votes(self) -> None:
        if not self.disputed:
            cast = [vote for vote in self.votes if vote is not None]
            self.value = cast[0] if cast else NOTHING
            self.provenance = "unanimous" if len(cast) > 1 else "single"

    def rule(self, labels: Sequence[int], decision: Ruling) -> None:
        self.value, self.provenance, self.decision = frozenset(labels), decision.provenance, decision


@dataclass
class Dispute:
    places: list[Place]

    @property
    def span(self) -> Span:
        return self.places[0].start, self.places[-1].end

    @property
    def is_open(self) -> bool:
        return any(place.value is None for place in self.places)

    def versions(self) -> dict[tuple[Value | None, ...], list[int]]:
        """Each way in which sheets marked these places, with the indices of those sheets."""
        found: dict[tuple[Value | None, ...], list[int]] = {}
        for sheet, version in enumerate(zip(*(place.votes for place in self.places), strict=True)):
            if None not in version:
                found.setdefault(version, []).append(sheet)
        return found

    def majority(self) -> tuple[Value | None, ...] | None:
        """The version that more than half chose. Place by place, a cut that all want could lose."""
        counts = Counter({version: len(sheets) for version, sheets in self.versions().items()})
        version, votes = counts.most_common(1)[0]
        return version if 2 * votes > counts.total() else None


@dataclass
class Comparison:
    places: list[Place]
    disputes: list[Dispute]
    gold: list[GoldMark]


def compare_boundaries(
    words: Words,
    sheets: Sequence[Sequence[Marked]],
    imported: Sequence[GoldMark] | None,
    decisions: Sequence[Ruling],
    earlier: Sequence[Ruling] = (),
) -> Comparison:
    """`earlier` names the decisions that were made before any of these sheets was dealt."""
    marked = [{end for _, end, _ in marks} for marks in sheets]
    brought = {mark[1]: mark[3] for mark in imported or []}
    decided = {place[1] for decision in decisions for place in decision.places}
    places = {
        offset: Place(offset, offset, tuple(CUT if offset in marks else NOTHING for marks in marked))
        for offset in sorted(decided.union(brought, *marked))
    }
    for offset, place in places.items():
        if imported is None:
            place.merge_votes()
        else:
            place.value, place.provenance = (
                CUT if offset in brought else NOTHING,
                brought.get(offset, "imported"),
            )
    for decision in decisions:
        for _, offset, labels in decision.places:
            places[offset].rule(labels, decision)
    # A later round may agree on a cut beside a decided one. Taking both would double it, so the expert looks.
    doubled = _doubled_cuts(words, places, earlier) if imported is None else []
    for _, unanimous in doubled:
        places[words.offsets([unanimous])[0]].value = None
    near_misses = [
        pair
        for left, right in combinations(marked, 2)
        for pair in match_gaps(words.gaps(left - right), words.gaps(right - left), DEFAULT_TOLERANCE)
    ]
    reopened = set(words.offsets(gap for pair in doubled for gap in pair))
    disputed = [place for offset, place in places.items() if place.disputed or offset in reopened]
    gold = [(offset, offset, BOUNDARY, place.provenance) for offset, place in places.items() if place.value]
    return Comparison(list(places.values()), _group(words, disputed, near_misses + doubled), gold)


def _doubled_cuts(words: Words, places: dict[int, Place], earlier: Sequence[Ruling]) -> list[tuple[int, int]]:
    """Pairs of gaps: an earlier decision's cut that no sheet has, and a nearby one that all sheets have."""
    cuts = [place for place in places.values() if place.value]
    decided = words.gaps(p.end for p in cuts if p.decision in earlier and not any(p.votes))
    return match_gaps(decided, words.gaps(p.end for p in cuts if p.decision is None), DEFAULT_TOLERANCE)


def _group(words: Words, disputed: list[Place], near_misses: list[tuple[int, int]]) -> list[Dispute]:
    """Two boundaries belong to one dispute if they are two versions of the same cut."""
    index = {gap: at for at, gap in enumerate(words.gaps(place.end for place in disputed))}
    with_next = {at for pair in near_misses for at in range(index[min(pair)], index[max(pair)])}
    disputes: list[Dispute] = []
    for at, place in enumerate(disputed):
        if at - 1 in with_next:
            disputes[-1].places.append(place)
        else:
            disputes.append(Dispute([place]))
    return disputes


def compare_labels(
    units: Units,
    sheets: Sequence[Sequence[Marked]],
    scopes: Sequence[Sequence[Span] | None],
    imported: Sequence[GoldMark] | None,
    decisions: Sequence[Ruling],
) -> Comparison:
    spans = units.spans()
    columns = []
    for marks, scope in zip(sheets, scopes, strict=True):
        in_scope = set(units.within(scope))
        columns.append([value if at in in_scope else None for at, value in enumerate(units.labels(marks))])
    places = [Place(*span, tuple(column[at] for column in columns)) for at, span in enumerate(spans)]
    if imported is None:
        for place in places:
            place.merge_votes()
        gold = _settled_runs(places, spans)
    else:
        gold = [(start, end, label, how) for start, end, label, how in imported]
        for place, value in zip(places, units.labels(mark[:3] for mark in gold), strict=True):
            place.value, place.provenance = value, "imported"
        for start, end, _, how in gold:
            for at in units.within([(start, end)]):
                places[at].provenance = how

    # Decisions keep their own offsets, so they hold even if a later round pins other sentences.
    for decision in decisions:
        for start, end, labels in decision.places:
            for at in units.within([(start, end)]):
                places[at].rule(labels, decision)
            gold = _cut_out(units.words, gold, (start, end))
            gold += [(start, end, label, decision.provenance) for label in labels]

    runs = groupby(places, key=lambda place: place.votes if place.disputed else None)
    return Comparison(places, [Dispute(list(run)) for votes, run in runs if votes], sorted(gold))


def _settled_runs(places: list[Place], spans: list[Span]) -> list[GoldMark]:
    carrying: dict[tuple[int, str], list[int]] = {}
    for at, place in enumerate(places):
        for label in place.value or ():
            carrying.setdefault((label, place.provenance), []).append(at)
    return [
        (*run, label, how) for (label, how), indices in carrying.items() for run in joined(spans, indices)
    ]


def _cut_out(words: Words, gold: list[GoldMark], span: Span) -> list[GoldMark]:
    kept: list[GoldMark] = []
    for mark in gold:
        if mark[1] <= span[0] or span[1] <= mark[0]:
            kept.append(mark)
        else:
            kept += [(*rest, mark[2], mark[3]) for rest in remainders(words, mark[:2], span)]
    return kept


def touching(spans: Sequence[Span], others: Sequence[Span]) -> list[bool]:
    """For each span, whether it shares a place with any of the others. A boundary is a span without width."""
    runs = merged((start, max(end, start + 1)) for start, end in others)
    return [
        bisect_right(runs, start, key=lambda run: run[1])
        < bisect_left(runs, max(end, start + 1), key=lambda r: r[0])
        for start, end in spans
    ]
