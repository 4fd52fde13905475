"""A quick first look that spares the network the candidates that are plainly no boundary.

About half of them are of the kinds "Abs. 1" and a line break after "der". The sieve is a logistic
regression on a few contexts of each candidate, which are hashed into one table of weights.
"""

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network.features import WORDS_BEFORE, Block
from segmenters.sentences.network.measures import Floats
from segmenters.text.words import Ints

NAME = "sieve"  # among the weights of a model that has one
SLOTS = 1 << 18
CUTOFF = -3.7  # the network judges the places whose logit lies above
SETTLED = -6.8  # the highest logit of the others; in held-out gold, 1 in 900 of them is a boundary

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


def logits(table: Floats, places: Ints) -> Floats:
    return table.take(places).sum(axis=0)
