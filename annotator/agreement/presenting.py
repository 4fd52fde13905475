"""The report's rows, arranged for its page."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.agreement import charts
from annotator.agreement.confusion import NO_LABEL
from annotator.agreement.report import GOLD_MEASURES, Row, measures_for
from annotator.agreement.tables import TITLES
from annotator.projects.models import Label, Layer

_FOR_BOUNDARIES = {
    "strict_f1": gettext_lazy(
        "The share of all marks that the other annotator set at exactly the same place."
    ),
    "lenient_f1": gettext_lazy("The same, but a mark up to {tolerance} words away also counts."),
    "fleiss_kappa": gettext_lazy(
        "Agreement on each gap between words, beyond chance. 1 is perfect, 0 is what chance would give."
    ),
    "krippendorff_alpha": gettext_lazy(
        "Like κ, with a correction for small samples. Above 0.8 is commonly called reliable."
    ),
    "boundary_similarity": gettext_lazy(
        "One minus the share of boundaries to add, remove or, at part cost, move."
    ),
    "observed_agreement": gettext_lazy(
        "The share of gaps treated alike. It is always high, as few gaps end a sentence."
    ),
}
_FOR_LABELS = _FOR_BOUNDARIES | {
    "strict_f1": gettext_lazy(
        "The share of passages that the other annotator marked with the same first and last word."
    ),
    "lenient_f1": gettext_lazy(
        "The share of passages that overlap one of the same label by the other annotator."
    ),
    "fleiss_kappa": gettext_lazy(
        "Agreement on each sentence in scope, beyond chance. 1 is perfect, 0 is what chance would give."
    ),
    "observed_agreement": gettext_lazy("The share of sentences labelled alike, before allowing for chance."),
}


class Presentation:
    """One layer's report, seen through one label (or the whole layer) and one measure."""

    gold_titles = tuple(TITLES[measure] for measure in GOLD_MEASURES)

    def __init__(self, layer: Layer, report: dict[str, Any], label: Label | None, measure: str) -> None:
        self.layer, self.report, self.measure = layer, report, measure
        self.label = label.name if label else None
        self.labels = list(layer.labels.all())
        self.measures = measures_for(layer, for_pair=False)
        self._rows: dict[tuple[Any, ...], dict[str, Row]] = defaultdict(dict)
        for row in report["rows"]:
            key = (
                row["label"],
                row["round"],
                row["pair"] and tuple(row["pair"]),
                row["document"],
                row["group"],
            )
            self._rows[key][row["measure"]] = row
        self.rounds = list(dict.fromkeys(row["round"] for row in report["rows"] if row["round"]))

    def _find(
        self, label: str | None, round_: Any = None, pair: Any = None, group: Any = None
    ) -> dict[str, Row]:
        return self._rows.get((label, round_, pair, None, group), {})

    def _line(self, title: str, rows: dict[str, Row], **more: Any) -> dict[str, Any]:
        documents = max(row["documents"] for row in rows.values())
        return {
            "title": title,
            "documents": documents,
            "cells": [rows[measure] for measure in self.measures],
            **more,
        }

    @property
    def titles(self) -> list[str]:
        return [str(TITLES[measure]) for measure in self.measures]

    @property
    def documents_compared(self) -> int:
        return self._find(None)["strict_f1"]["documents"]

    def overall(self, tolerance: int) -> list[dict[str, Any]]:
        readings, rows = _FOR_LABELS if self.layer.has_labels else _FOR_BOUNDARIES, self._find(self.label)
        return [
            {"title": TITLES[name], "row": rows[name], "reading": readings[name].format(tolerance=tolerance)}
            for name in self.measures
        ]

    def by_round(self) -> list[dict[str, Any]]:
        groups = {"with": _("with suggestions"), "without": _("without suggestions")}
        return [
            self._line(groups[group] if group else round_ or _("All rounds"), rows, is_part=bool(group))
            for round_ in [*self.rounds, *([None] if len(self.rounds) > 1 else [])]
            for group in (None, "with", "without")
            if (rows := self._find(self.label, round_, group=group))
        ]

    def by_label(self) -> list[dict[str, Any]]:
        return [self._line(str(label), self._find(label.name), label=label) for label in self.labels]

    def rounds_by_label(self) -> list[tuple[str, list[Row]]]:
        return [
            (name, [self._find(label.name, name)[self.measure] for label in self.labels])
            for name in self.rounds
        ]

    def plot(self) -> dict[str, Any] | None:
        if len(self.rounds) < 2:
            return None
        series = [(_("Whole layer") if self.labels else str(self.layer), "#555555", None)]
        series += [(str(label), label.colour, label.name) for label in self.labels]  # type: ignore[misc]
        return charts.across_rounds(
            [
                (title, colour, [self._find(name, one)[self.measure] for one in self.rounds])
                for title, colour, name in series
            ]
        )

    def heat_map(self, measure: str) -> dict[str, Any]:
        people = sorted({name for key in self._rows if key[2] for name in key[2]})

        def cell(one: str, other: str) -> Row | None:
            pair = tuple(sorted([one, other]))
            # A pair without a shared document has only the layer's row, which says so.
            return (self._find(self.label, pair=pair) or self._find(None, pair=pair)).get(measure)

        grid = [[cell(one, other) for other in people] for one in people]
        values = [row["value"] for line in grid for row in line if row and row["value"] is not None]
        low, high = min(values, default=0), max(values, default=0)

        def shade(row: Row | None) -> int | None:
            if row is None or row["value"] is None:
                return None
            return round(5 * (row["value"] - low) / (high - low)) if high > low else 3

        lines = [(one, [(row, shade(row)) for row in line]) for one, line in zip(people, grid, strict=True)]
        return {"people": people, "lines": lines}

    def by_document(self) -> list[dict[str, Any]]:
        """Worst first, and undefined last."""
        found = [(key[3], rows) for key, rows in self._rows.items() if key[3]]
        found.sort(
            key=lambda item: 2 if item[1][self.measure]["value"] is None else item[1][self.measure]["value"]
        )
        return [self._line(name, rows) for name, rows in found]

    def against_gold(self) -> list[dict[str, Any]]:
        people: dict[str, dict[str, Row]] = defaultdict(dict)
        for row in self.report["against_gold"]:
            if row["label"] == self.label:
                people[row["annotator"]][row["measure"]] = row
        return [
            {
                "title": name,
                "documents": rows["strict_f1"]["documents"],
                "cells": [rows[m] for m in GOLD_MEASURES],
            }
            for name, rows in people.items()
        ]

    def confusion(self) -> dict[str, Any] | None:
        counts = {tuple(cell["labels"]): cell["count"] for cell in self.report["confusion"]}
        if not counts:
            return None
        axis = {
            **{label.pk: str(label) for label in self.labels if not label.derived},
            NO_LABEL: _("No label"),
        }
        worst = max((count for (one, other), count in counts.items() if one != other), default=1)

        def cell(one: int, other: int) -> dict[str, Any]:
            count = counts.get((min(one, other), max(one, other)), 0)
            shade = None if one == other or not count else round(5 * count / worst)
            return {"one": one, "other": other, "count": count, "shade": shade}

        return {
            "titles": axis.values(),
            "lines": [(axis[one], [cell(one, other) for other in axis]) for one in axis],
        }
