"""From a score for each token and tag to spans, each with its probability.

Tag 0 is "outside". Each label has four more: begin, inside, end, and single for a span of one token.
A sequence of tags is as likely as its scores say if it spells whole spans, and impossible if not.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.text.words import Ints

Floats = NDArray[np.float32]
TokenSpan = tuple[int, int, int]  # the first token, one past the last, and the label's number

BEGIN, INSIDE, END, SINGLE = PLACES = range(4)
THRESHOLD = 0.45  # F1 gains from a span that is right somewhat less than half of the time

_FLOOR = -25.0  # below a token's best score; it keeps products within float32
_SURELY_OUTSIDE = 5.0  # a lead in score at which no span is looked for


class Likely(NamedTuple):
    first: int
    last: int
    label: int
    probability: float


def tag(label: int, place: int) -> int:
    return 1 + len(PLACES) * label + place


def tag_count(labels: int) -> int:
    return tag(labels, 0)


def tags_of(spans: Iterable[TokenSpan], length: int) -> Ints:
    """The tags that spell these spans, which do not overlap."""
    tags = np.zeros(length, np.int64)
    for first, last, label in spans:
        tags[first:last] = tag(label, INSIDE)
        tags[first] = tag(label, BEGIN)
        tags[last - 1] = tag(label, END if last - first > 1 else SINGLE)
    return tags


@cache
def _grammar(tags: int) -> tuple[Floats, Floats, Floats]:
    """As ones and zeros: which tags may come first, which last, and which may follow which."""
    label, place = np.divmod(np.arange(tags) - 1, len(PLACES))  # "outside" behaves as a single
    opens, closes = np.isin(place, (BEGIN, SINGLE)), np.isin(place, (END, SINGLE))
    follows = np.outer(closes, opens) | (np.outer(~closes, ~opens) & (label[:, None] == label))
    return opens.astype(np.float32), closes.astype(np.float32), follows.astype(np.float32)


def marginals(scores: Floats, lengths: Ints) -> Floats:
    """Each tag's probability at each token, for sequences that lie end to end. They advance in step."""
    opens, closes, follows = _grammar(scores.shape[1])
    steps = np.arange(len(scores)) - np.repeat(lengths.cumsum() - lengths, lengths)
    ranks = np.argsort(np.argsort(-lengths, kind="stable"))
    order = np.lexsort((np.repeat(ranks, lengths), steps))
    odds = scores[order]
    odds = np.exp((odds - odds.max(axis=1, keepdims=True)).clip(min=_FLOOR))
    sizes = np.bincount(steps)
    rows = [slice(end - size, end) for end, size in zip(sizes.cumsum().tolist(), sizes.tolist(), strict=True)]
    forward, ones = odds.copy(), np.ones((len(opens), 1), np.float32)
    reached = opens[None]
    for row in rows:
        now = forward[row]
        now *= reached[: len(now)]
        now /= now @ ones
        reached = now @ follows
    backward = np.tile(closes, (len(odds), 1))
    for row, before in zip(rows[:0:-1], rows[-2::-1], strict=True):
        ahead = (backward[row] * odds[row]) @ follows.T
        np.divide(ahead, ahead @ ones, out=backward[before][: len(ahead)])
    forward *= backward
    forward /= forward @ ones
    odds[order] = forward
    return odds


def _candidates(found: Floats, threshold: float) -> Iterable[Likely]:
    by_place = found[:, 1:].reshape(len(found), -1, len(PLACES))
    for first, label in np.argwhere(by_place[:, :, SINGLE] > threshold).tolist():
        yield Likely(first, first + 1, label, float(by_place[first, label, SINGLE]))
    for first, label in np.argwhere(by_place[:, :, BEGIN] > threshold).tolist():
        chain, at = by_place[:, label], first + 1
        still_open = chain.item(first, BEGIN)
        while still_open > threshold:
            inside, end = chain.item(at, INSIDE), chain.item(at, END)
            ends_here = still_open * end / (inside + end)
            at += 1
            if ends_here > threshold:
                yield Likely(first, at, label, ends_here)
            still_open -= ends_here


def likely_spans(scores: Floats, threshold: float = THRESHOLD) -> list[Likely]:
    """Spans that do not overlap, in order. Of two that would, the likelier stays."""
    doubtful = (scores[:, 1:] > scores[:, :1] - _SURELY_OUTSIDE).any(axis=1)
    if not doubtful.any():
        return []
    tokens = np.flatnonzero(doubtful)
    runs = np.diff(np.flatnonzero(np.diff(doubtful, prepend=False, append=False)))[::2]
    taken, spans = bytearray(len(tokens)), []
    found = _candidates(marginals(scores[tokens], runs), threshold)
    for first, last, label, probability in sorted(found, key=lambda span: -span.probability):
        if not any(taken[first:last]):
            taken[first:last] = b"\1" * (last - first)
            spans.append(Likely(tokens.item(first), tokens.item(last - 1) + 1, label, min(probability, 1.0)))
    return sorted(spans)
