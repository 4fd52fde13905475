"""A report, arranged for the tabs of its page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

from django.utils.translation import gettext as _

from annotator.agreement.measuring.figures import Figure, Figures, Slice, pair_measures
from annotator.agreement.output import charts
from annotator.agreement.output.tables import TITLES
from annotator.agreement.report import Report
from annotator.agreement.scores import worst_first
from annotator.kinds.tallies import WHOLE_LAYER, Cell, ConfusionTable, Subject

MATRIX_PEOPLE = 40  # beyond this nobody can read one
PLOTTED = 12
_POOLED = Slice()

MANY_CATEGORIES = 8  # of a confusion table


class Presentation:
    """One layer's report, seen through one subject and one measure."""

    def __init__(self, report: Report, subject_id: int, measure: str) -> None:
        self.report, self.whole = report, report.subjects[WHOLE_LAYER]
        self.subject = report.subjects.get(subject_id, self.whole)
        self.parts = [one for one in report.subjects.values() if one is not self.whole]
        self.measure = measure if measure in self.subject.readings else self.subject.headline
        self.pair_measure = self.measure
        if measure != self.measure or self.measure not in pair_measures(self.subject):
            usual = self.subject.headline
            self.pair_measure = "cohen_kappa" if usual == "fleiss_kappa" else usual
        self.measure_title, self.pair_title = TITLES[self.measure], TITLES[self.pair_measure]
        self.measure_choices = {name: TITLES[name] for name in self.subject.readings}
        self._labels = report.layer.labels.in_bulk()
        self._lines = {(line.subject, line.where): line.figures for line in report.summary.lines}
        self.rounds = list(dict.fromkeys(where.round for _subject, where in self._lines if where.round))

    def _table(self, lines: Sequence[tuple[Any, Figures, dict[str, Any]]]) -> dict[str, Any]:
        measures = [name for name in TITLES if any(name in figures for _title, figures, _more in lines)]
        return {
            "titles": [TITLES[name] for name in measures],
            "lines": [
                {
                    "title": title,
                    "documents": max(figure.documents for figure in figures.values()),
                    "cells": [figures.get(name) for name in measures],
                    **more,
                }
                for title, figures, more in lines
            ],
        }

    @cached_property
    def overall(self) -> list[dict[str, Any]]:
        """The headline comes first."""
        figures, tolerance = self._lines[self.subject.id, _POOLED], self.report.coverage.tolerance
        readings = sorted(self.subject.readings.items(), key=lambda item: item[0] != self.subject.headline)
        return [
            {"title": TITLES[name], "row": figures[name], "reading": str(text).format(tolerance=tolerance)}
            for name, text in readings
        ]

    def by_label(self) -> dict[str, Any]:
        return self._table(
            [(one.title, self._lines[one.id, _POOLED], {"label": self._labels[one.id]}) for one in self.parts]
        )

    def by_round(self) -> dict[str, Any]:
        groups, aside = (
            {"with": _("with suggestions"), "without": _("without suggestions")},
            self.report.coverage.set_aside,
        )
        pooled = _("The rounds that count") if aside else _("All rounds")
        return self._table(
            [
                (
                    groups[group] if group else round_ or pooled,
                    figures,
                    {"is_part": bool(group), "set_aside": not group and round_ in aside},
                )
                for round_ in [*self.rounds, *([None] if len(self.rounds) > 1 else [])]
                for group in (None, *groups)
                if (figures := self._lines.get((self.subject.id, Slice(round_, group=group))))
            ]
        )

    def across_rounds(self, subject: Subject) -> list[Figure]:
        return [self._lines[subject.id, Slice(name)][self.measure] for name in self.rounds]

    @cached_property
    def comparable(self) -> list[Subject]:
        return [one for one in self.parts if self.measure in one.readings]

    def labels_by_round(self) -> list[tuple[Any, list[Figure]]]:
        return [(one.title, self.across_rounds(one)) for one in self.comparable]

    @cached_property
    def plot(self) -> dict[str, Any] | None:
        if len(self.rounds) < 2:
            return None
        shown = [self.subject]
        if self.subject is self.whole and len(self.comparable) <= PLOTTED:
            shown += self.comparable
        colours = {pk: label.colour for pk, label in self._labels.items()}
        series = [
            (str(one.title), colours.get(one.id) or "#777777", self.across_rounds(one)) for one in shown
        ]
        return charts.across_rounds(self.rounds, series)

    def pairs(self) -> dict[str, Any]:
        """A matrix, and each person's mean over their pairs. Of very many people only the means."""
        found: dict[str, dict[str, Figure]] = defaultdict(dict)
        for line in self.report.pairs(self.subject.id):
            one, other = line.where.pair or ("", "")
            found[one][other] = found[other][one] = line.figures[self.pair_measure]
        values = {name: [f.value for f in row.values() if f.value is not None] for name, row in found.items()}
        means = {name: fmean(own) if own else None for name, own in values.items()}
        if len(found) > MATRIX_PEOPLE:
            ranked = sorted(means.items(), key=lambda item: 2 if item[1] is None else item[1])
            return {"people": [], "lines": [(name, [], mean) for name, mean in ranked]}
        people, defined = sorted(found), [value for own in values.values() for value in own]
        low, high = min(defined, default=0), max(defined, default=0)

        def cell(figure: Figure | None) -> tuple[Figure | None, int | None]:
            if figure is None or figure.value is None:
                return figure, None
            return figure, round(5 * (figure.value - low) / (high - low)) if high > low else 3

        lines = [(one, [cell(found[one].get(other)) for other in people], means[one]) for one in people]
        return {"people": people, "lines": lines}

    def by_document(self) -> dict[str, Any]:
        """Of the whole layer, worst first."""
        measure = self.measure if self.measure in self.whole.readings else self.whole.headline
        found: list[tuple[Any, Figures, dict[str, Any]]] = [
            (where.document, figures, {}) for (_pk, where), figures in self._lines.items() if where.document
        ]
        found.sort(key=lambda line: worst_first(line[1][measure]))
        return {**self._table(found), "order": TITLES[measure]}

    def against_gold(self) -> dict[str, Any]:
        found = self.report.summary.against_gold
        return self._table([(name, figures, {}) for name, pk, figures in found if pk == self.subject.id])

    @cached_property
    def confusion_tables(self) -> list[ConfusionTable]:
        """The subject's own, if it has one."""
        tables = self.report.layer.plugin.agreement.confusion_tables(self.report.layer.definition())
        return [table for table in tables if table.id == self.subject.id] or tables

    def confusion(self) -> list[dict[str, Any]]:
        counts = {one.cell: one.times for one in self.report.summary.confusion}
        return [self._confusion(table, counts) for table in self.confusion_tables]

    def _confusion(self, table: ConfusionTable, counts: dict[Cell, int]) -> dict[str, Any]:
        differing = {
            cell: n for cell, n in counts.items() if cell.table == table.id and cell.one != cell.other
        }
        worst, order = max(differing.values(), default=1), list(table.categories)
        if len(order) > MANY_CATEGORIES:  # those that nobody used would push the others out of sight
            used = {one for cell in counts if cell.table == table.id for one in (cell.one, cell.other)}
            order = [one for one in order if one in used]

        def entry(one: int, other: int) -> dict[str, Any]:
            cell = Cell(table.id, *sorted([one, other]))
            shade = round(5 * differing[cell] / worst) if cell in differing else None
            return {**cell._asdict(), "count": counts.get(cell, 0), "shade": shade}

        sorts: Counter[str] = Counter()
        for cell, count in differing.items():
            if table.difference:
                sorts[str(table.difference(cell.one, cell.other))] += count
        return {
            "title": self.report.subjects[table.id].title if table.id else "",
            "reading": table.reading,
            "sorts": [(title, count, count / sorts.total()) for title, count in sorts.most_common()],
            "titles": [*(table.categories[one] for one in order), *table.besides.values()],
            "unused": [title for one, title in table.categories.items() if one not in order],
            "lines": [
                (
                    table.categories[one],
                    [entry(one, other) if place <= at else None for place, other in enumerate(order)]
                    + [entry(one, other) for other in table.besides],
                )
                for at, one in enumerate(order)
            ],
        }
