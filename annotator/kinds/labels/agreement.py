"""Passages are matched for F1, and the pinned sentences in scope are the items of κ and α."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy, gettext_noop

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.label_sets import NO_LABEL, LabelSets, WithDerived, cells_of, tally_items
from annotator.kinds.marks import labelled
from annotator.kinds.stretches import intersection
from annotator.kinds.tallies import (
    ALPHA,
    UNITIZING,
    WHOLE_LAYER,
    Cell,
    ConfusionTable,
    Occurrence,
    Rated,
    Subject,
    Tally,
    pins_of,
    shared_scope,
)
from annotator.kinds.units import Units
from segmenters.scoring import counting as count
from segmenters.scoring.alignment import match_spans
from segmenters.text.passages import merged, passages, sentence_labels
from segmenters.text.words import Span, Words

TAKES_TOLERANCE = False
NO_ITEMS = gettext_noop("There is no sentence in scope to count.")

_READINGS = {
    "strict_f1": gettext_lazy(
        "The share of passages that the other annotator marked with the same first and last word."
    ),
    "lenient_f1": gettext_lazy(
        "The share of passages that overlap one of the same label by the other annotator."
    ),
    "fleiss_kappa": gettext_lazy(
        "Agreement on each sentence in scope, beyond chance. 1 is perfect, 0 is what chance would give."
    ),
    "krippendorff_alpha": ALPHA,
    "unitizing_alpha": UNITIZING,
    "observed_agreement": gettext_lazy("The share of sentences labelled alike, before allowing for chance."),
}


def subjects(layer: LayerDefinition) -> list[Subject]:
    whole = gettext_lazy("The whole layer")
    return [
        Subject(WHOLE_LAYER, None, whole, _READINGS, "fleiss_kappa", list(layer.settable())),
        *(
            Subject(pk, label.name, label.title, _READINGS, "fleiss_kappa", [pk])
            for pk, label in layer.labels.items()
        ),
    ]


def _difference(one: int, other: int) -> Promise:
    return gettext_lazy("Missed") if one == NO_LABEL else gettext_lazy("Other label")


def confusion_tables(layer: LayerDefinition) -> list[ConfusionTable]:
    reading = gettext_lazy(
        "How often one annotator of a pair gave a sentence the row's label and the other the column's. The "
        "diagonal is agreement. A number leads to its sentences."
    )
    titles = {pk: label.title for pk, label in layer.settable().items()}
    return [
        ConfusionTable(WHOLE_LAYER, reading, {**titles, NO_LABEL: gettext_lazy("No label")}, {}, _difference)
    ]


class _Seen(NamedTuple):
    """A sheet, within the scope that it is compared on."""

    sentences: list[frozenset[int]]
    passages: dict[int, list[Span]]  # of the labels that have any, derived ones too


class _Frame:
    """Where sheets with these pins are compared: the latest pin's sentences, in the scope that all share."""

    def __init__(self, words: Words, labels: WithDerived, sheets: Sequence[Rated]) -> None:
        self.words, self.labels, self.scope = words, labels, shared_scope(words, sheets)
        boundaries = max(sheets, key=lambda sheet: sheet.pin).pinned.boundaries
        self.units = None if boundaries is None else Units.of(words, boundaries)
        self.inside = self.units.within_words(self.scope) if self.units else []
        self._seen: dict[Rated, _Seen] = {}
        self._matches: dict[tuple[Rated, Rated], list[tuple[int, int, int]]] = {}

    def seen(self, sheet: Rated) -> _Seen:
        if sheet not in self._seen:
            runs = passages(self.words, labelled(sheet.marks))
            carried = sentence_labels(self.units.ranges, runs) if self.units else []
            found = {}
            for label in self.labels[frozenset(runs)]:
                parts = [run for part in self.labels.stands_for[label] for run in runs.get(part, ())]
                found[label] = intersection(merged(parts), self.scope)
            self._seen[sheet] = _Seen([carried[at] for at in self.inside], found)
        return self._seen[sheet]

    def ratings(self, sheets: Sequence[Rated]) -> "zip[LabelSets]":
        return zip(*[self.seen(sheet).sentences for sheet in sheets], strict=True)

    def matches(self, pair: tuple[Rated, Rated]) -> list[tuple[int, int, int]]:
        """Each label that both have, with its strict and its lenient matches."""
        if pair not in self._matches:
            left, right = self.seen(pair[0]).passages, self.seen(pair[1]).passages
            self._matches[pair] = [
                (label, len(set(ours).intersection(right[label])), len(match_spans(ours, right[label])))
                for label, ours in left.items()
                if label in right
            ]
        return self._matches[pair]


class _Labels:
    def __init__(self, layer: LayerDefinition, words: Words) -> None:
        self.layer, self.words = layer, words
        self.labels = WithDerived({pk: label.stands_for for pk, label in layer.labels.items()})
        self._frames: dict[frozenset[int], _Frame] = {}

    def _frame(self, sheets: Sequence[Rated]) -> _Frame:
        if (pins := pins_of(sheets)) not in self._frames:
            self._frames[pins] = _Frame(self.words, self.labels, sheets)
        return self._frames[pins]

    def tally(self, sheets: Sequence[Rated]) -> Tally:
        frame = self._frame(sheets)
        tally = tally_items(Counter(frame.ratings(sheets)), len(sheets), self.labels)
        found: dict[int, list[int]] = {}
        for sheet in sheets:
            for label, runs in frame.seen(sheet).passages.items():
                found.setdefault(label, [0, 0, 0])[0] += len(runs) * (len(sheets) - 1)
        for pair in combinations(sheets, 2):
            for label, strict, lenient in frame.matches(pair):
                found[label][1] += strict
                found[label][2] += lenient
        # A derived label would count its passages twice.
        stored = [sums for label, sums in found.items() if not self.layer.labels[label].parts]
        found[WHOLE_LAYER] = [sum(sums) for sums in zip([0, 0, 0], *stored, strict=True)]
        for subject, sums in found.items():
            tally[subject].update(zip(("marks", "strict", "lenient"), sums, strict=True))
        return tally

    def units(self, sheets: Sequence[Rated]) -> Tally:
        frame = self._frame(sheets)
        seen = [frame.seen(sheet).passages for sheet in sheets]
        return {
            label: count.of_units([runs.get(label, ()) for runs in seen], frame.scope)
            for label in self.layer.labels
        }

    def confusions(self, sheets: Sequence[Rated]) -> Counter[Cell]:
        cells: Counter[Cell] = Counter()
        for ratings, times in Counter(self._frame(sheets).ratings(sheets)).items():
            for cell, pairs in cells_of(ratings).items():
                cells[cell] += times * pairs
        return cells

    def behind(self, sheets: Sequence[Rated], cell: Cell) -> list[Occurrence]:
        frame = self._frame(sheets)
        spans, titles = frame.units.spans() if frame.units else [], self.layer.labels
        return [
            Occurrence(*spans[at], [", ".join(sorted(titles[pk].title for pk in one)) for one in ratings])
            for at, ratings in zip(frame.inside, frame.ratings(sheets), strict=True)
            if cell in cells_of(ratings)
        ]


def counting(layer: LayerDefinition, words: Words, tolerance: int) -> _Labels:
    return _Labels(layer, words)
