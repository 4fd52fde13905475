"""Numbers and dates that a text names. A model picks the answer among them by the words around each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction import FeatureHasher

from segmenters.fields.answerer import Answer
from segmenters.labels.linear import Linear, logistic
from segmenters.text.typed import BadValue, decimal_sign, parse_date, parse_number

_NUMBER = re.compile(r"(?<![\w.,])\d{1,15}(?:[.,'’\u00a0\u202f]\d{1,6}){0,5}(?!\w)")
_DATE = re.compile(
    r"\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\s?\d\d?[./]\s?\d{4}|\d\d?(?:\.|st|nd|rd|th)?\s[^\W\d_]{3,9}\.?,?\s\d{4}"
    r"|[^\W\d_]{3,9}\.?\s\d\d?,\s\d{4})\b"
)
_TOKEN = re.compile(r"[^\W\d_]+|[^\w\s]|\d")
_DIGITS = re.compile(r"\d+")
_HASHER = FeatureHasher(1 << 16, input_type="string", alternate_sign=False, dtype=np.float32)
_AROUND = 60  # characters to either side
_COST = 1.0


class Mention(NamedTuple):
    start: int
    end: int
    value: Any


def mentions(text: str, kind: str) -> list[Mention]:
    """Where "5.000" or "1/3/2019" can be read both ways: as the text's other numbers, and the day first."""
    dates = list(_DATE.finditer(text))
    matches = dates if kind == "date" else list(_NUMBER.finditer(_DATE.sub(lambda m: " " * len(m[0]), text)))
    decimal = decimal_sign(match[0] for match in matches)
    found = []
    for match in matches:
        with suppress(BadValue):
            # With no hint, three digits after a sign are thousands.
            sign = decimal or ("." if "," in match[0] else ",")
            value = parse_date(match[0], day_first=True) if kind == "date" else parse_number(match[0], sign)
            found.append(Mention(*match.span(), value))
    return found


def _features(text: str, found: Sequence[Mention]) -> Iterator[list[str]]:
    times = Counter(mention.value for mention in found)
    ranks = {value: rank for rank, value in enumerate(sorted(times, reverse=True))}
    for at, (start, end, value) in enumerate(found):
        before, after = (
            _TOKEN.findall(_DIGITS.sub("0", part.lower()))
            for part in (text[max(start - _AROUND, 0) : start], text[end : end + _AROUND])
        )
        yield [
            "shape " + re.sub(r"\d", "0", text[start:end]),
            f"first {at.bit_length()}",
            f"last {(len(found) - 1 - at).bit_length()}",
            f"tenth {10 * start // len(text)}",
            f"times {times[value].bit_length()}",
            f"largest {ranks[value].bit_length()}",
            *(f"before {' '.join(before[-n:])}" for n in (1, 2, 3)),
            *(f"after {' '.join(after[:n])}" for n in (1, 2, 3)),
            *(f"left {word}" for word in before),
            *(f"right {word}" for word in after),
        ]


def fit(texts: Sequence[str], answers: Sequence[Any], kind: str) -> tuple[Linear, float]:
    """A model that tells a mention of the answer from others, and the share of texts that name theirs."""
    rows, classes, named = [], [], 0
    for text, answer in zip(texts, answers, strict=True):
        found = mentions(text, kind)
        if any(right := [mention.value == answer for mention in found]):
            rows.append((text, found))
            classes += right
            named += 1
    if not named:
        return Linear(np.zeros((1, 2)), np.zeros(2)), 0.0
    features = _HASHER.transform(row for text, found in rows for row in _features(text, found))
    return logistic(features, np.array(classes, np.int64), 2, _COST), named / len(texts)


def pick(output: Linear, named: float, text: str, kind: str) -> Answer | None:
    """The likeliest mention, with its words as evidence. None if the text has none."""
    if not (found := mentions(text, kind)):
        return None
    scores = output(_HASHER.transform(_features(text, found)))
    chances = softmax(scores[:, 1] - scores[:, 0])
    best = found[chances.argmax()]
    share = chances[[mention.value == best.value for mention in found]].sum()
    return Answer(best.value, named * min(float(share), 1.0), evidence=best[:2])
