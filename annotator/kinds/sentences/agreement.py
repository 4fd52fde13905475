"""Boundaries are matched for F1, and the gaps between words are the items of κ and α."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from django.utils.translation import gettext_lazy, gettext_noop

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.tallies import (
    ALPHA,
    WHOLE_LAYER,
    Cell,
    ConfusionTable,
    Occurrence,
    Rated,
    Subject,
    Tally,
)
from segmenters.scoring import counting as count
from segmenters.text.words import Words

TAKES_TOLERANCE = True
NO_ITEMS = gettext_noop("The text has only one word.")

_READINGS = {
    "strict_f1": gettext_lazy(
        "The share of all marks that the other annotator set at exactly the same place."
    ),
    "lenient_f1": gettext_lazy("Like strict F1, but a mark up to {tolerance} words away also counts."),
    "fleiss_kappa": gettext_lazy(
        "Agreement on each gap between words, beyond chance. 1 is perfect, 0 is what chance would give."
    ),
    "krippendorff_alpha": ALPHA,
    "boundary_similarity": gettext_lazy(
        "One minus the share of boundaries to add, remove or, at part cost, move."
    ),
    "observed_agreement": gettext_lazy(
        "The share of gaps treated alike. It is always high, as few gaps end a sentence."
    ),
}


def subjects(layer: LayerDefinition) -> list[Subject]:
    return [Subject(WHOLE_LAYER, None, gettext_lazy("The whole layer"), _READINGS, "strict_f1")]


def confusion_tables(layer: LayerDefinition) -> list[ConfusionTable]:
    return []


class _Boundaries:
    def __init__(self, words: Words, tolerance: int) -> None:
        self.words, self.tolerance = words, tolerance
        self._gaps: dict[Rated, frozenset[int]] = {}
        self._pairs: dict[tuple[frozenset[int], frozenset[int]], count.Counts] = {}

    def tally(self, sheets: Sequence[Rated]) -> Tally:
        for sheet in sheets:
            if sheet not in self._gaps:
                self._gaps[sheet] = frozenset(self.words.gaps(mark.end for mark in sheet.marks))
        cuts = [self._gaps[sheet] for sheet in sheets]
        counts: count.Counts = {}
        for pair in combinations(cuts, 2):
            if pair not in self._pairs:
                self._pairs[pair] = count.of_boundaries(*pair, self.tolerance)
            count.add(counts, self._pairs[pair])
        differing = int(counts["marks"] - 2 * counts["strict"])
        rated = count.of_yes_or_no(max(len(self.words) - 1, 0), [len(gaps) for gaps in cuts], differing)
        return {WHOLE_LAYER: counts | rated}

    def units(self, sheets: Sequence[Rated]) -> Tally:
        return {}

    def confusions(self, sheets: Sequence[Rated]) -> Counter[Cell]:
        return Counter()

    def behind(self, sheets: Sequence[Rated], cell: Cell) -> list[Occurrence]:
        return []


def counting(layer: LayerDefinition, words: Words, tolerance: int) -> _Boundaries:
    return _Boundaries(words, tolerance)
