"""Sentence labels against gold. Scores are counts, so those of documents add up to those of a fold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from segmenters.labels.target import Flags, Target
from segmenters.scoring.boundaries import Counts
from segmenters.translation import gettext_lazy

MEASURES = ("precision", "recall", "f1", "accuracy")
LABEL, DERIVED, ANY, MACRO = "label", "derived", "any", "macro"  # the kinds of rows

Row = dict[str, Any]


@dataclass(frozen=True)
class LabelScore:
    """The answers to one yes-or-no question."""

    counts: Counts = field(default_factory=Counts)
    sentences: int = 0

    @classmethod
    def of(cls, gold: Flags, chosen: Flags) -> "LabelScore":
        cases = (gold & chosen, chosen & ~gold, gold & ~chosen)
        return cls(Counts(*(int(case.sum()) for case in cases)), len(gold))

    def __add__(self, other: "LabelScore") -> "LabelScore":
        return LabelScore(self.counts + other.counts, self.sentences + other.sentences)

    def measures(self) -> dict[str, float | None]:
        """With nothing to find and nothing found, only accuracy is defined. Else 0 of 0 counts as 0."""
        counts, wrong = self.counts, self.counts.extra + self.counts.missed
        found = {name: None if counts.f1 is None else getattr(counts, name) or 0.0 for name in MEASURES[:3]}
        return found | {"accuracy": 1 - wrong / self.sentences if self.sentences else None}


def questions(target: Target) -> list[tuple[str, str]]:
    """The kind and the name of each question: the target's labels, and whether there is any."""
    names = [(LABEL, name) for name in target.labels] + [(DERIVED, name) for name in target.derived]
    return [*names, (ANY, gettext_lazy("any label"))]


def score(gold: Flags, chosen: Flags) -> list[LabelScore]:
    """One document's score in each of the `questions`."""
    gold, chosen = (np.column_stack([flags, flags.any(axis=1)]) for flags in (gold, chosen))
    return [LabelScore.of(*pair) for pair in zip(gold.T, chosen.T, strict=True)]


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _row(kind: str, label: str, folds: list[dict[str, float | None]], total: LabelScore) -> Row:
    means = {name: _mean(fold[name] for fold in folds) for name in MEASURES}
    reason = (
        gettext_lazy("No sentence has this label, in gold or predicted.") if means["f1"] is None else None
    )
    counts = vars(total.counts) | {"sentences": total.sentences}
    return {"label": label, "kind": kind, **means, "reason": reason, **counts, "folds": folds}


def rows(target: Target, folds: Sequence[Sequence[list[LabelScore]]]) -> list[Row]:
    """From each fold's documents' scores: measures as means over the folds, counts as sums."""
    found, totals = [], []
    for column, (kind, label) in enumerate(questions(target)):
        scores = [sum((document[column] for document in fold), LabelScore()) for fold in folds]
        totals.append(sum(scores, LabelScore()))
        found.append(_row(kind, label, [one.measures() for one in scores], totals[-1]))
    count = len(target.labels)
    if count == 1:
        return found[:-1]
    # A label that is neither in gold nor predicted has no F1, and must not add its perfect accuracy either.
    by_fold = zip(*(row["folds"] for row in found[:count]), strict=True)
    macro = [
        {name: _mean(one[name] for one in fold if one["f1"] is not None) for name in MEASURES}
        for fold in by_fold
    ]
    # Where every sentence has one label and gets one, "any label" says nothing.
    anything = totals[-1]
    if target.single and anything.counts.right == anything.sentences:
        found.pop()
    return [*found, _row(MACRO, gettext_lazy("macro mean"), macro, sum(totals[:count], LabelScore()))]
