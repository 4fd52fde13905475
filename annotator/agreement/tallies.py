"""The counts behind the measures, for some sheets on one document. Pure functions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from annotator.agreement import measures
from annotator.agreement.measures import Counts, new_counts
from annotator.kinds.marks import Marked, labelled
from annotator.kinds.stretches import intersection
from annotator.kinds.units import Units
from segmenters.text.passages import merged, passages, sentence_labels
from segmenters.text.words import Span, Words

Tally = dict[int | None, Counts]  # by label id; None is the layer's own row


@dataclass(eq=False)
class Reading:
    """One finished sheet, or gold."""

    marks: list[Marked]
    pin: Any = None  # has `pk`, `boundaries` and `scope`


class BoundaryTallies:
    def __init__(self, words: Words, tolerance: int) -> None:
        self.words, self.tolerance = words, tolerance
        self._gaps: dict[Reading, list[int]] = {}

    def gaps(self, reading: Reading) -> list[int]:
        if reading not in self._gaps:
            self._gaps[reading] = self.words.gaps(mark.end for mark in reading.marks)
        return self._gaps[reading]

    def tally(self, readings: Sequence[Reading]) -> Tally:
        sheets = [self.gaps(reading) for reading in readings]
        counts = new_counts()
        for left, right in combinations(sheets, 2):
            measures.add_boundaries(counts, left, right, self.tolerance)
        marked = [set(gaps) for gaps in sheets]
        items: Counter[Any] = Counter(tuple(gap in gaps for gaps in marked) for gap in set().union(*marked))
        items[(False,) * len(sheets)] = len(self.words) - 1 - items.total()
        measures.add_ratings(counts, items)
        return {None: counts}


class LabelTallies:
    def __init__(self, words: Words, labels: Mapping[int, frozenset[int]]) -> None:
        """`labels` gives for each label, derived ones too, the stored labels behind it."""
        self.words, self.labels = words, labels
        self._units: dict[int, Units] = {}
        self._passages: dict[Reading, dict[int, list[Span]]] = {}
        self._carried: dict[tuple[Reading, int], list[frozenset[int]]] = {}

    def _runs(self, reading: Reading) -> dict[int, list[Span]]:
        if reading not in self._passages:
            self._passages[reading] = passages(self.words, labelled(reading.marks))
        return self._passages[reading]

    def _shared_scope(self, readings: Iterable[Reading]) -> list[Span]:
        """In words. Sheets of different rounds are compared only where all of them were to be labelled."""
        scope = [(0, len(self.words))]
        for pin in {reading.pin.pk: reading.pin for reading in readings if reading.pin}.values():
            if pin.scope is not None:
                scope = intersection(scope, merged(self.words.inside(pin.scope)))
        return scope

    def rated(
        self, readings: Sequence[Reading]
    ) -> tuple[Units | None, dict[int, tuple[frozenset[int], ...]]]:
        """The sentences of the latest pin, and for each one in scope the labels that each sheet gives it."""
        pin = max((reading.pin for reading in readings if reading.pin), key=lambda pin: pin.pk)
        if pin.boundaries is None:
            return None, {}
        if pin.pk not in self._units:
            self._units[pin.pk] = Units.of(self.words, pin.boundaries)
        units = self._units[pin.pk]
        for reading in readings:
            if (reading, pin.pk) not in self._carried:
                self._carried[reading, pin.pk] = sentence_labels(units.ranges, self._runs(reading))
        ratings = list(zip(*(self._carried[reading, pin.pk] for reading in readings), strict=True))
        return units, {at: ratings[at] for at in units.within_words(self._shared_scope(readings))}

    def passages_of(self, reading: Reading, label: int, scope: list[Span]) -> list[Span]:
        runs = self._runs(reading)
        found = [run for stored in self.labels[label] for run in runs.get(stored, ())]
        return intersection(merged(found), scope) if found else []

    def tally(self, readings: Sequence[Reading]) -> Tally:
        scope = self._shared_scope(readings)
        items: Counter[Any] = Counter(self.rated(readings)[1].values())
        tally: Tally = {None: new_counts()}
        measures.add_ratings(tally[None], items)
        for label, stored in self.labels.items():
            counts = tally[label] = new_counts()
            for left, right in combinations(
                [self.passages_of(reading, label, scope) for reading in readings], 2
            ):
                measures.add_passages(counts, left, right)
            if label in stored:  # a derived label would count its passages twice
                for key, count in counts.items():
                    tally[None][key] += count
            yes_or_no: Counter[Any] = Counter()
            for ratings, times in items.items():
                yes_or_no[tuple([not stored.isdisjoint(rating) for rating in ratings])] += times
            measures.add_ratings(counts, yes_or_no)
        return tally
