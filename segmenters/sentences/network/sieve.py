"""A quick first look that spares the network the candidates that are plainly a boundary, or plainly none.

Most are of the kinds "Abs. 1", a line break after "der", and "werden. Die". The sieve is a logistic
regression on a few contexts of each candidate, which are hashed into one table of weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network.features import WORDS_BEFORE, Block
from segmenters.sentences.network.lexicon import Weights
from segmenters.sentences.network.structure import LONGEST_ASIDE, Flags
from segmenters.sentences.network.symbols import SIGN, Floats
from segmenters.text.words import Ints

ARRAYS = ("sieve", "sieve_settings")  # among the weights of a model that has one
SLOTS = 1 << 18
# The logits of the settled places. In held-out gold, 1 in 750 and 199 in 200 of them are boundaries.
NONE, BOUNDARY = -6.6, 5.2

# Trained weights rely on these, on their order and on the factors.
_CLUES = (
    *("word", "ending", "shape", "gap", "opening", "kind", "earlier_shape", "earlier_opening"),
    *("next_word", "next_shape", "next_gap", "next_opening", "next_kind", "next_case"),
    *("words_since", "words_until", "language"),
)
_CONTEXTS = (
    ("word", "gap"),
    ("word", "gap", "next_case", "language"),
    ("next_word", "gap", "next_case"),
    ("shape", "gap", "next_shape"),
    ("opening", "shape", "gap", "next_case", "language"),
    ("gap", "next_opening", "next_shape", "next_gap"),
    ("earlier_opening", "earlier_shape", "opening", "gap", "next_case"),
    ("ending", "gap", "next_case"),
    ("words_since", "words_until", "gap", "next_case", "language"),
    ("kind", "next_kind", "gap", "next_case", "language"),
)
_FACTORS = np.array(
    [
        [
            (clue in context) * pow(48271, 1 + row * len(_CLUES) + at, 2**31 - 1)
            for at, clue in enumerate(_CLUES)
        ]
        for row, context in enumerate(_CONTEXTS)
    ],
    dtype=np.float64,  # exact at this size, and unlike integers they are multiplied by BLAS
)
_MOST_WORDS = 6


def slots(block: Block, kinds: NDArray[np.uint8], language: int) -> Ints:
    """For each context and candidate, its place in the table. `kinds` are those of the block's keys."""
    after, before = block.following, block.following - 1
    stretches = np.concatenate(([WORDS_BEFORE], after, [len(kinds)]))
    stretches = np.minimum(stretches[1:] - stretches[:-1], _MOST_WORDS)
    first_letters = block.spelling.symbols.take(block.spelling.starts.take(after - WORDS_BEFORE))
    clues = np.empty((len(_CLUES), len(after)))
    clues[0], clues[8] = block.keys.take((before, after)) >> np.uint64(46)
    clues[1:5], clues[5] = block.traits.take(before, axis=1), kinds.take(before)
    clues[6:8] = block.traits[1::2].take(before - 1, axis=1)
    clues[9:12], clues[12] = block.traits[1:].take(after, axis=1), kinds.take(after)
    clues[13:] = first_letters >> 5, stretches[:-1], stretches[1:], np.full(len(after), language + 1)
    return ((_FACTORS @ clues).astype(np.int64) >> 9) & (SLOTS - 1)


def _in_brackets(block: Block) -> Flags:
    symbols, starts, ends, _ = block.spelling
    following = block.following - WORDS_BEFORE
    brackets = np.concatenate(([0], ((symbols == SIGN["("]) | (symbols == SIGN[")"])).nonzero()[0]))
    last = brackets[brackets.searchsorted(starts[following]) - 1]
    words_end = ends[following - 1]
    return (symbols[last] == SIGN["("]) & (last < words_end) & (words_end - last < LONGEST_ASIDE)


class Sieve(NamedTuple):
    """The network judges the places whose logit lies between the cutoffs, which may be infinite."""

    table: Floats
    low: float = -3.7
    high: float = 4.0
    say: float = 0.3  # its share in the logit of those places

    def logits(self, block: Block, places: Ints) -> Floats:
        """Given the block's `slots`. Inside brackets it favours no boundary, as their sentence may go on."""
        logits = self.table.take(places).sum(axis=0)
        return np.minimum(logits, 0, out=logits, where=_in_brackets(block))

    def sift(self, block: Block, logits: Floats) -> tuple[Block, Flags]:
        """The block with only the candidates that are left to the network, and which these are."""
        possible = logits > self.low
        left = possible & (logits < self.high)
        following = block.following
        return block._replace(
            following=following[left], gaps=block.gaps[left], possible=following[possible]
        ), left

    def arrays(self) -> Weights:
        halves = (np.asarray(values, dtype=np.float16) for values in (self.table, self[1:]))
        return dict(zip(ARRAYS, halves, strict=True))


def stored_in(weights: Weights) -> Sieve | None:
    if ARRAYS[0] not in weights:
        return None
    table, settings = (weights[name] for name in ARRAYS)
    if table.shape != (SLOTS,) or settings.shape != (3,):
        raise ValueError("the sieve has the wrong size")
    return Sieve(table.astype(np.float32), *settings.tolist())
