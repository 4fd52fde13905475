"""Scores of a method on documents that it has not seen."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from segmenters.method import Progress, part_of, silent
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.scoring.boundaries import Score, score_documents
from segmenters.scoring.folds import split
from segmenters.store.folders import Model, fingerprint
from segmenters.store.loading import load
from segmenters.text.record import Record
from segmenters.training import train
from segmenters.translation import gettext as _

Judged = TypeVar("Judged")


def each_fold(
    records: Sequence[Record],
    folds: Sequence[Sequence[int]],
    learn: Callable[..., Model],
    judge: Callable[[Model, list[Record], Progress], Judged],
    progress: Progress,
    most_documents: int | None = None,
) -> tuple[list[Judged], float]:
    """What `judge` says of each fold, and the mean CPU seconds of `learn(the others, progress=...)`."""
    judged, seconds = [], 0.0
    for number, fold in enumerate(folds):
        title = _("Fold {number}: ").format(number=number + 1)
        report = part_of(progress, number / len(folds), (number + 1) / len(folds), title)
        training, test = split(records, fold)
        if most_documents:  # in an order as good as random, so that a larger set holds each smaller one
            training = sorted(training, key=lambda one: fingerprint(f"{number} {one.text}"))[:most_documents]
        started = time.process_time()
        model = learn(training, progress=part_of(report, 0, 0.9))
        seconds += time.process_time() - started
        judged.append(judge(model, test, part_of(report, 0.9, 1)))
    return judged, seconds / len(folds)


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
    """Each record's score by a sentence model trained on the other folds, as `folds.folds` deals them."""
    judged, _seconds = each_fold(
        records,
        folds,
        partial(train, method=method, settings=settings, seed=seed),
        lambda model, test, report: score_documents(load(model), test, tolerance, report),
        progress,
    )
    scores = [Score()] * len(records)
    for fold, found in zip(folds, judged, strict=True):
        for index, score in zip(fold, found, strict=True):
            scores[index] = score
    return scores
