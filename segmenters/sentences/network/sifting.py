"""The sieve in training: fitting one, and the candidates that it leaves to the network."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from segmenters.sentences.network import sieve
from segmenters.sentences.network.batches import Read
from segmenters.sentences.network.lexicon import Lexicon
from segmenters.sentences.network.sieve import Sieve
from segmenters.sentences.network.structure import Flags
from segmenters.sentences.network.sums import summing_each
from segmenters.text.words import Ints

# The network learns some blocks without one of the cutoffs, so that it can do without them, and the others
# with both moved, mostly outwards.
OPEN_SHARE = 0.1
CUTOFF_SHIFTS = (-0.5, 1.5)
MOST_LOST = 0.002  # of the boundaries in a user's gold, to either cutoff


def _regression(examples: Sequence[tuple[Ints, Flags]], seed: int) -> Sieve:
    slots, labels = map(np.concatenate, zip(*examples, strict=True))
    regression = LogisticRegression(solver="liblinear", dual=True, tol=1e-3, random_state=seed)
    regression.fit(summing_each(slots, sieve.SLOTS), labels)
    # Each context carries its share of the bias. The table is stored at half precision.
    table = regression.coef_[0] + regression.intercept_[0] / slots.shape[1]
    return Sieve(table.astype(np.float16).astype(np.float32))


def fit(parts: Iterable[Iterable[Read]], lexicon: Lexicon, seed: int) -> tuple[Sieve, list[Sieve]]:
    """A sieve for all of these texts, and for each part one that has not seen it.

    The network learns from what the latter leave. A sieve that knows a text leaves it mainly the gold's
    mistakes, from which it would learn to distrust every plain stop.
    """
    examples = [[(one.slots(lexicon).T, one.labels) for one in part] for part in parts]

    def without(left_out: object) -> Sieve:
        return _regression([one for part in examples if part is not left_out for one in part], seed)

    return without(None), [without(part) for part in examples]


def suited(earlier: Sieve, gold: Iterable[Read], lexicon: Lexicon) -> Sieve:
    """So that the network can learn this gold: with no say, and no cutoff that settles places against it."""
    judged = [(earlier.logits(one.block, one.slots(lexicon)), one.labels) for one in gold]
    logits, labels = map(np.concatenate, zip(*judged, strict=True))
    most = MOST_LOST * labels.sum()
    return earlier._replace(
        low=earlier.low if (logits[labels] <= earlier.low).sum() <= most else -np.inf,
        high=earlier.high if (logits[~labels] >= earlier.high).sum() <= most else np.inf,
        say=0,
    )


def sifted(texts: Iterable[Read], fitted: Sieve, lexicon: Lexicon, rng: random.Random) -> Iterator[Read]:
    def shift() -> float:
        return np.inf if rng.random() < OPEN_SHARE else rng.uniform(*CUTOFF_SHIFTS)

    for one in texts:
        moved = fitted._replace(low=fitted.low - shift(), high=fitted.high + shift())
        yield one._replace(block=moved.sift(one.block, fitted.logits(one.block, one.slots(lexicon)))[0])
