"""The sieve in training: fitting one, and the candidates that it leaves to the network."""

import random
from collections.abc import Iterable, Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression

from segmenters.sentences.network import sieve
from segmenters.sentences.network.batches import Read
from segmenters.sentences.network.lexicon import Lexicon
from segmenters.sentences.network.measures import Floats
from segmenters.sentences.network.sums import summing_each

# The network learns some blocks whole, so that it can do without the sieve, and the others at several
# cutoffs, as a new text leaves the sieve less sure than one that it was fitted to.
WHOLE_SHARE = 0.1
CUTOFF_SHIFTS = (-1.5, 0.5)
MOST_LOST = 0.002  # of the boundaries in a user's gold


def fit(texts: Iterable[Read], lexicon: Lexicon, seed: int) -> Floats:
    slots, labels = zip(*((one.slots(lexicon).T, one.labels) for one in texts), strict=True)
    regression = LogisticRegression(solver="liblinear", dual=True, tol=1e-3, random_state=seed)
    regression.fit(summing_each(np.vstack(slots), sieve.SLOTS), np.concatenate(labels))
    # Each context carries its share of the bias. The table is stored at half precision.
    table = regression.coef_[0] + regression.intercept_[0] / slots[0].shape[1]
    return table.astype(np.float16).astype(np.float32)


def suits(table: Floats, gold: Iterable[Read], lexicon: Lexicon) -> bool:
    """Whether the sieve leaves this gold's boundaries to the network, which could else not learn them."""
    logits = np.concatenate([sieve.logits(table, one.slots(lexicon))[one.labels] for one in gold])
    return (logits <= sieve.CUTOFF).sum() <= MOST_LOST * len(logits)


def sifted(texts: Iterable[Read], table: Floats, lexicon: Lexicon, rng: random.Random) -> Iterator[Read]:
    for one in texts:
        cutoff = -np.inf if rng.random() < WHOLE_SHARE else sieve.CUTOFF + rng.uniform(*CUTOFF_SHIFTS)
        yield one._replace(block=one.block.only(sieve.logits(table, one.slots(lexicon)) > cutoff))
