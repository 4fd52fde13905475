"""One person's sheets against final gold."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotator.agreement.measuring.figures import Figure, gold_measures
from annotator.agreement.measuring.loading import annotated_documents
from annotator.agreement.measuring.pooling import Tallies
from annotator.agreement.output.tables import TITLES
from annotator.annotation.models import Sheet
from annotator.kinds.tallies import WHOLE_LAYER, Counting, Rated
from annotator.projects.models import Layer
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.counting import Counts, add
from segmenters.scoring.measures import FORMULAS, Totals


def personal_measure(layer: Layer) -> str:
    """The one by which a person is judged: the layer's headline, in its form for a pair."""
    headline = layer.plugin.agreement.subjects(layer.definition())[0].headline
    return "cohen_kappa" if headline == "fleiss_kappa" else headline


def value_of(measure: str, tallies: Iterable[Counts]) -> float | None:
    """Pooled, and without an interval."""
    counts: Counts = {}
    for more in tallies:
        add(counts, more)
    if not counts:
        return None
    [value] = FORMULAS[measure](Totals(counts, np.array(list(counts.values()), float)[:, None]))
    return None if math.isnan(value) else float(value)


def worst_first(figure: Figure) -> float:
    """For sorting. An undefined one comes last."""
    return 2 if figure.value is None else figure.value


def hits(counting: Counting, own: Rated, gold: Rated) -> dict[str, int]:
    """How many of gold's marks in its scope a sheet has, and how many others. In a form, of the answers."""
    counts = counting.tally([own, gold])[WHOLE_LAYER]
    if "marks" not in counts:
        return {"right": round(counts.get("agreement", 0)), "answers": round(counts.get("items", 0))}
    in_scope = Rated(gold.marks, own.pinned, own.pin)
    wanted, exact, near = (
        counting.tally([in_scope, gold])[WHOLE_LAYER]["strict"],
        counts["strict"],
        counts["lenient"],
    )
    found = {"right": exact, "near": near - exact, "wanted": wanted, "extra": counts["marks"] - wanted - near}
    return {name: round(count) for name, count in found.items()}


def against_gold(layer: Layer, sheets: QuerySet[Sheet]) -> dict[str, Any] | None:
    """Overall and on each document, worst first. The caller has passed the sheets through the gate."""
    agreement = layer.plugin.agreement
    measures, tallies = gold_measures(agreement.subjects(layer.definition())[0]), Tallies(agreement.NO_ITEMS)
    rows, found = {}, Counter[str]()
    for item in annotated_documents(layer, sheets, DEFAULT_TOLERANCE):
        for sheet, rated in item.sheets.items():
            if item.gold:
                rows[sheet, item.document] = tallies.add(item.counting.tally([rated, item.gold]))
                found.update(hits(item.counting, rated, item.gold))
    if not rows:
        return None
    groups = [list(rows.values()), *([row] for row in rows.values())]
    overall, *each = (list(one.values()) for one in tallies.figures(WHOLE_LAYER, groups, measures))
    lines = [(*key, figures) for key, figures in zip(rows, each, strict=True)]
    return {
        "layer": layer,
        "titles": [TITLES[measure] for measure in measures],
        "overall": overall,
        "hits": dict(found),
        "lines": sorted(lines, key=lambda line: worst_first(line[2][0])),
    }
