"""Scores of a sentence method on documents that it has not seen."""

from collections.abc import Mapping, Sequence
from typing import Any

from segmenters.method import Progress, part_of, silent
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.boundaries import Score, score_documents
from segmenters.scoring.folds import split
from segmenters.store.loading import load
from segmenters.text.record import Record
from segmenters.training import train
from segmenters.translation import gettext as _


def crossvalidate(
    records: Sequence[Record],
    folds: Sequence[Sequence[int]],
    method: str,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    tolerance: int = DEFAULT_TOLERANCE,
    progress: Progress = silent,
) -> list[Score]:
    """For each record, the score of a model trained on the other folds, as `folds.folds` deals them."""
    scores = [Score()] * len(records)
    for number, fold in enumerate(folds):
        report = part_of(
            progress,
            number / len(folds),
            (number + 1) / len(folds),
            _("Fold {number}: ").format(number=number + 1),
        )
        training, test = split(records, fold)
        model = train(training, method, settings, seed=seed, progress=part_of(report, 0, 0.9))
        found = score_documents(load(model), test, tolerance, part_of(report, 0.9, 1))
        for index, score in zip(fold, found, strict=True):
            scores[index] = score
    return scores
