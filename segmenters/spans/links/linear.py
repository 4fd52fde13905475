"""Logistic regression on pairs of spans: their labels, their distance, their words and what lies between."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction import FeatureHasher

from segmenters.labels.linear import Linear, logistic
from segmenters.method import Files, Training
from segmenters.spans.tagger import FoundLink
from segmenters.text.record import LabelSpan
from segmenters.text.words import WORD

REACH = 20  # spans to either side that a span may link to

_HASHER = FeatureHasher(1 << 16, input_type="string", alternate_sign=False, dtype=np.float32)
_COST = 0.1
_HIGHEST = 0.35  # threshold; with little gold, the model is too unsure for a higher one
_READ = 2000  # characters of a span
_BETWEEN = 80  # characters between two spans up to which their words count
_LINE = re.compile(r"\n\s*")


class _Seen(NamedTuple):
    place: int  # in the caller's list
    span: LabelSpan
    line: int
    opening: list[str]
    words: frozenset[str]


def _rough(number: float) -> int:
    return int(number) if number < 4 else int(number).bit_length() + 1


def _see(text: str, spans: Sequence[LabelSpan]) -> list[_Seen]:
    breaks = np.array([match.start() for match in _LINE.finditer(text)])
    found = []
    for place, span in sorted(enumerate(spans), key=lambda pair: pair[1]):
        words = WORD.findall(text[span[0] : min(span[1], span[0] + _READ)].lower())
        opening = [*words[:4], *map(" ".join, pairwise(["", *words[:3]]))]
        content = frozenset(word[:6] for word in words if len(word) > 4)
        found.append(_Seen(place, span, int(breaks.searchsorted(span[0])), opening, content))
    return found


def _pairs(text: str, spans: Sequence[LabelSpan]) -> Iterator[tuple[int, int, list[str]]]:
    """The places of each source and each target within its reach, and the pair's features."""
    seen = _see(text, spans)
    for at, source in enumerate(seen):
        for side, others in (
            ("<", seen[max(at - REACH, 0) : at][::-1]),
            (">", seen[at + 1 : at + 1 + REACH]),
        ):
            passed: Counter[str] = Counter()
            for distance, target in enumerate(others):
                first, second = (target, source) if side == "<" else (source, target)
                labels = f"{source.span[2]}{side}{target.span[2]}"
                lines, gap = _rough(second.line - first.line), second.span[0] - first.span[1]
                shared = len(source.words & target.words) / (min(len(source.words), len(target.words)) + 2)
                near = f"{side}{min(distance, 2)}"
                between = WORD.findall(text[first.span[1] : second.span[0]].lower()) if gap < _BETWEEN else []
                features = [
                    f"{labels} spans {_rough(distance)}",
                    f"{labels} alike {_rough(passed[target.span[2]])}",
                    f"{labels} lines {lines} {min(distance, 2)}",
                    f"{labels} gap {max(gap, 0).bit_length()}",
                    f"{side} shared {int(10 * shared)}",
                    *(f"{labels} past {label}" for label in passed),
                    *(f"{near} from {word}" for word in source.opening),
                    *(f"{side} to {word}" for word in target.opening),
                    *(f"{near} to {word}" for word in target.opening),
                    *(f"{side} between {word}" for word in between),
                ]
                yield source.place, target.place, features
                passed[target.span[2]] += 1


def _encode(text: str, spans: Sequence[LabelSpan]) -> tuple[list[tuple[int, int]], Any]:
    """Needs two spans or more."""
    places = []

    def rows() -> Iterator[list[str]]:
        for source, target, features in _pairs(text, spans):
            places.append((source, target))
            yield features

    return places, _HASHER.transform(rows())


class LinearLinks:
    def __init__(self, labels: list[str], threshold: float, output: Linear) -> None:
        self.labels, self.threshold, self.output = labels, threshold, output

    def link(self, text: str, spans: Sequence[LabelSpan]) -> Iterator[FoundLink]:
        if len(spans) < 2 or not self.labels:
            return
        places, features = _encode(text, spans)
        chances = softmax(self.output(features), axis=1)[:, 1:]  # class 0 is "no link"
        for row in np.flatnonzero(chances.max(axis=1) >= self.threshold).tolist():
            yield FoundLink(*places[row], self.labels[chances[row].argmax()], float(chances[row].max()))


def _threshold(features: Any, classes: np.ndarray, count: int) -> float:
    """Half of the best F1, which suits a calibrated model (Lipton et al. 2014).

    That F1 is of a model from the first half of the pairs, on the second half.
    """
    half = len(classes) // 2
    if not (classes[:half].any() and classes[half:].any()):
        return _HIGHEST
    chances = softmax(logistic(features[:half], classes[:half], count, _COST)(features[half:]), axis=1)
    classes = classes[half:]
    order = np.argsort(-chances[:, 1:].max(axis=1))
    right = np.cumsum(chances[order, 1:].argmax(axis=1) + 1 == classes[order])
    halves = right / (np.arange(1, len(order) + 1) + np.count_nonzero(classes))
    return float(halves.max().clip(0.05, _HIGHEST))


def train(training: Training, layer: str) -> tuple[dict[str, Any], Files]:
    labels = sorted({link[2] for record in training.records for link in record.links.get(layer, [])})
    numbers, matrices, total = [], [], 0
    for record in training.records:
        links = set(record.links.get(layer, []))
        total += len(links)
        if len(record.spans[layer]) > 1:
            gold = {link[:2]: labels.index(link[2]) + 1 for link in sorted(links)}
            places, features = _encode(record.text, record.spans[layer])
            numbers += [gold.get(pair, 0) for pair in places]
            matrices.append(features)
    classes = np.array(numbers, np.int64)
    # Out of reach, or a second label on one pair.
    training.scores.setdefault("left_out", {})["links"] = total - int(np.count_nonzero(classes))
    if not classes.any():
        return {"labels": [], "threshold": 1}, Linear(np.zeros((1, 1)), np.zeros(1)).files("links")
    features = sparse.vstack(matrices).tocsr()
    output = logistic(features, classes, len(labels) + 1, _COST)
    threshold = _threshold(features, classes, len(labels) + 1)
    return {"labels": labels, "threshold": threshold}, output.files("links")


def load(facts: dict[str, Any], files: Files) -> LinearLinks:
    return LinearLinks(facts["labels"], facts["threshold"], Linear.read("links", files))
