"""From the tallies of single documents to figures."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from django.utils.translation import gettext_noop

from annotator.agreement.measuring.figures import UNITIZING, Figure, Figures
from annotator.kinds.tallies import Subject, Tally
from segmenters.scoring.measures import ON_ITEMS, unitizing_alpha, unitizing_disagreement
from segmenters.scoring.resampling import CountTable, Estimate, summarise

Groups = Sequence[Sequence[int]]  # each is the numbers of the tallies that one figure pools


class Tallies:
    """A layer's tallies, packed, and numbered in the order in which they came."""

    def __init__(self, no_items: str) -> None:
        self._no_items, self._size = no_items, 0
        self._tables: dict[int, CountTable] = defaultdict(CountTable)
        self._has_items: dict[int, array[int]] = defaultdict(lambda: array("b"))
        self._units: dict[int, CountTable] = defaultdict(CountTable)
        self._unit_rows: dict[int, int] = {}

    def add(self, tally: Tally, units: Tally | None = None) -> int:
        for subject, counts in tally.items():
            self._tables[subject].append(counts)
            self._has_items[subject].append("items" in counts)
        if units:
            self._unit_rows[self._size] = len(self._unit_rows)
            for label, counts in units.items():
                self._units[label].append(counts)
        self._size += 1
        return self._size - 1

    def _reason(self, measure: str, documents: int, with_items: int) -> str:
        if not documents:
            return gettext_noop("No document has two finished sheets here.")
        if measure.startswith("link_"):
            return gettext_noop("Nobody drew a link here.")
        if measure not in ON_ITEMS:
            return gettext_noop("Nobody set a mark here.")
        if not with_items:
            return self._no_items
        return gettext_noop(
            "Everyone gave every item the same value, so agreement by chance is already perfect."
        )

    def _figure(self, measure: str, estimate: Estimate, documents: int, with_items: int) -> Figure:
        reason = self._reason(measure, documents, with_items) if estimate.value is None else None
        return Figure(*estimate, with_items if measure in ON_ITEMS else documents, reason)

    def figures(self, subject: int, groups: Groups, measures: Sequence[str]) -> Iterator[Figures]:
        """For each group, these measures. Unitizing α has a method of its own."""
        table, has_items = self._tables[subject], self._has_items[subject]
        # A document without items says nothing about κ, and must not be counted or drawn for it.
        with_items = [[row for row in rows if has_items[row]] for rows in groups]
        on_items = [measure for measure in measures if measure in ON_ITEMS]
        fewer = [some for some, rows in zip(with_items, groups, strict=True) if len(some) < len(rows)]
        again = table.estimates(fewer, on_items)
        for rows, some, found in zip(groups, with_items, table.estimates(groups, measures), strict=True):
            estimates = dict(zip(measures, found, strict=True))
            if on_items and len(some) < len(rows):
                estimates.update(zip(on_items, next(again), strict=True))
            yield {name: self._figure(name, one, len(rows), len(some)) for name, one in estimates.items()}

    def unitizing(self, subjects: Sequence[Subject], groups: Groups) -> Iterator[dict[int, Figure]]:
        """For each group, by subject. A label's disagreement serves its own figure and the layer's."""
        labels = {label for subject in subjects for label in subject.unitized}
        rows = [[self._unit_rows[row] for row in group] for group in groups] if labels else []
        samples = {label: self._units[label].samples(rows, unitizing_disagreement) for label in labels}
        for group in groups:
            found, figures = {label: next(samples[label]) for label in labels}, {}
            for subject in subjects:
                estimate = Estimate(None)
                if subject.unitized:
                    alphas = unitizing_alpha([found[label] for label in subject.unitized])
                    [estimate] = summarise(np.atleast_2d(alphas))
                figures[subject.id] = self._figure(UNITIZING, estimate, len(group), len(group))
            yield figures
