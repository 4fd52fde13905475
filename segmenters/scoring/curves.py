"""What cross-validation says about more gold, and about a model's confidences."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from segmenters.errors import SatzwerkError
from segmenters.method import Progress, part_of, silent

Result = dict[str, Any]  # of `crossvalidate`, for labels, spans or fields

FEWEST_DOCUMENTS, MOST_POINTS = 2, 5
_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def headline_row(result: Result) -> dict[str, Any]:
    rows = result["scores"]
    return next((one for one in rows if one["kind"] in ("macro", "micro", "all")), rows[0])


def headline(result: Result) -> float | None:
    """F1 over the whole layer, or for a form the share of right answers."""
    row = headline_row(result)
    return row["f1"] if "f1" in row else row["accuracy"]


def examples(result: Result) -> int:
    """How many marks or answers of gold the headline rests on. A mean of labels rests on its rarest."""
    row = headline_row(result)
    rows = [one for one in result["scores"] if one["kind"] == "label"] if row["kind"] == "macro" else [row]
    counts = (one["answers"] if "answers" in one else one["right"] + one["missed"] for one in rows)
    return min(filter(None, counts), default=0)


def learning_curve(
    crossvalidate: Callable[..., Result], whole: Result, progress: Progress = silent
) -> list[tuple[int, float]]:
    """Training documents and the score with them, rising: all that the mean fold has, half, and so on.

    `crossvalidate` is the call that gave `whole`. A size that is too small to train on has no point.
    """
    most = round(len(whole["documents"]) * (1 - 1 / whole["folds"]))
    sizes = [size for step in range(1, MOST_POINTS) if (size := most >> step) >= FEWEST_DOCUMENTS]
    scores = {most: headline(whole)}
    for at, size in enumerate(sizes):
        with suppress(SatzwerkError):
            report = part_of(progress, at / len(sizes), (at + 1) / len(sizes))
            scores[size] = headline(crossvalidate(most_documents=size, progress=report))
    return sorted((size, score) for size, score in scores.items() if score is not None)


def calibration(result: Result) -> list[tuple[float, float, int]]:
    """For labels, by band of probability: its mean, the share that gold has, and how many it holds."""
    names = [row["label"] for row in result["scores"] if row["kind"] == "label"]
    strips = [one["labels"][name] for one in result["documents"] for name in names if "labels" in one]
    if not strips:
        return []
    said, gold = (np.concatenate([strip[key] for strip in strips]) for key in ("probability", "gold"))
    bands = np.digitize(said, _EDGES[1:-1])
    return [
        (float(said[inside].mean()), float(gold[inside].mean()), int(inside.sum()))
        for inside in (bands == band for band in np.unique(bands))
    ]
