"""Finite corpora with known gold, and repeated samples from them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import segmenters
from segmenters.scoring.estimates import Floats

DOCUMENTS = 2000

Interval = tuple[float, float]


class Setting(NamedTuple):
    make: Callable[[np.random.Generator], tuple[Floats, Floats]]  # gold and predictions
    coded: int
    unequal: bool = False


def yes_or_no(
    share: float, missed: float, extra: float
) -> Callable[[np.random.Generator], tuple[Floats, Floats]]:
    def make(random: np.random.Generator) -> tuple[Floats, Floats]:
        gold = random.random(DOCUMENTS) < share
        return gold.astype(float), (random.random(DOCUMENTS) < np.where(gold, 1 - missed, extra)).astype(
            float
        )

    return make


def shares(random: np.random.Generator) -> tuple[Floats, Floats]:
    gold = random.beta(1, 6, DOCUMENTS) * (random.random(DOCUMENTS) < 0.6)
    return gold, (0.8 * gold + random.normal(0, 0.04, DOCUMENTS)).clip(0, 1)


def counts(random: np.random.Generator) -> tuple[Floats, Floats]:
    gold = random.negative_binomial(1, 0.3, DOCUMENTS)
    return gold.astype(float), (random.binomial(gold, 0.7) + random.poisson(0.2, DOCUMENTS)).astype(float)


SETTINGS = {
    "a good model": Setting(yes_or_no(0.4, 0.05, 0.05), 150),
    "a biased model": Setting(yes_or_no(0.5, 0.35, 0.03), 150),
    "a useless model": Setting(yes_or_no(0.4, 0.5, 0.5), 150),
    "a label in 5%, 100 coded": Setting(yes_or_no(0.05, 0.3, 0.02), 100),
    "a nearly perfect model, 40 coded": Setting(yes_or_no(0.4, 0.06, 0), 40),
    "shares": Setting(shares, 100),
    "counts": Setting(counts, 100),
    "unequal chances": Setting(yes_or_no(0.2, 0.2, 0.05), 150, unequal=True),
}
WIDTHS = {"a good model": 0.6, "a biased model": 0.85, "a useless model": 1.1}  # at most


def ours(predicted: Floats, gold: Floats, chances: Floats) -> Interval:
    found = segmenters.estimate(predicted.tolist(), gold.tolist(), chances.tolist())
    assert found.low is not None and found.high is not None
    return found.low, found.high


def simulate(
    setting: Setting, runs: int, interval: Callable[..., Interval] = ours, seed: int = 1
) -> tuple[float, float]:
    """How often the interval holds the truth, and its mean width against a normal one from gold alone."""
    random = np.random.default_rng(seed)
    gold, predicted = setting.make(random)
    chances = 1 + 4 * predicted if setting.unequal else np.ones(DOCUMENTS)
    chances *= setting.coded / chances.sum()
    held = width = 0.0
    for _ in range(runs):
        if setting.unequal:
            drawn = random.random(DOCUMENTS) < chances
        else:
            drawn = random.permutation(DOCUMENTS) < setting.coded
        low, high = interval(predicted, np.where(drawn, gold, np.nan), chances)
        held += low <= gold.mean() <= high
        width += np.nan_to_num(high - low)
    alone = 2 * 1.96 * gold.std() * np.sqrt(1 / setting.coded - 1 / DOCUMENTS)
    return held / runs, width / runs / alone
