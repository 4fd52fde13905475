"""Running text made anew from single sentences for each epoch, in varying layouts."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from segmenters.spans.network.fitting import GAP, TAG, VECTOR, Piece
from segmenters.spans.tagging.chain import BEGIN, END, PLACES, SINGLE
from segmenters.spans.tagging.tokens import BLANK_LINE, JOINED, LINE_BREAK, NOTHING

SWAPPED = 0.4  # of the spans give way to another of their label
PLAIN = 0.4  # of the sentences without a span are dealt
WRAPPED = 0.1  # of the sentences are broken into lines, as in a PDF
RUN_ON = 0.6  # of the sentences after a full stop go on in its line


def _spans(sentence: Piece) -> list[tuple[int, int, int]]:
    labels, places = np.divmod(sentence[:, TAG] - 1, len(PLACES))
    firsts = np.flatnonzero((labels >= 0) & ((places == BEGIN) | (places == SINGLE)))
    lasts = np.flatnonzero((labels >= 0) & ((places == END) | (places == SINGLE))) + 1
    return list(zip(firsts.tolist(), lasts.tolist(), labels[firsts].tolist(), strict=True))


class Dealer:
    def __init__(self, gold: Sequence[Piece], guessed: Sequence[Piece], guesses: int, full_stop: int) -> None:
        """An epoch has the gold and `guesses` of the sentences that a model tagged."""
        self.gold, self.guessed = ([(one, _spans(one)) for one in part] for part in (gold, guessed))
        self.guesses, self.full_stop = min(guesses, len(guessed)), full_stop
        self.mentions = defaultdict(list)
        for sentence, spans in (*self.gold, *self.guessed):
            for first, last, label in spans:
                self.mentions[label].append(sentence[first:last])

    def _swapped(self, sentence: Piece, spans: list[tuple[int, int, int]], rng: random.Random) -> Piece:
        parts, done = [], 0
        for first, last, label in spans:
            if rng.random() < SWAPPED:
                parts += [sentence[done:first], rng.choice(self.mentions[label])]
                done = last
        return np.concatenate([*parts, sentence[done:]])

    def __call__(self, rng: random.Random) -> list[Piece]:
        chosen = [*self.gold, *rng.sample(self.guessed, self.guesses)]
        dealt = [self._swapped(one, spans, rng) for one, spans in chosen if spans or rng.random() < PLAIN]
        rng.shuffle(dealt)
        stopped = False
        for sentence in dealt:
            gaps = sentence[:, GAP]
            gaps[gaps != JOINED] = NOTHING
            if rng.random() < WRAPPED:
                ends = gaps[rng.randrange(12) :: rng.randrange(8, 20)]
                ends[ends == NOTHING] = LINE_BREAK
            gaps[0] = NOTHING if stopped and rng.random() < RUN_ON else rng.choice((LINE_BREAK, BLANK_LINE))
            stopped = sentence[-1, VECTOR] == self.full_stop
        return dealt
