"""The alternative annotator test (Calderon, Reichart and Dror, ACL 2025): can a model stand in for a person?

Each person is left out in turn. On every item, that person and the model are scored by how well they agree
with the remaining people.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

MARGINS = (0.1, 0.15, 0.2)  # the paper's ε: for crowd workers, skilled annotators and experts
MIN_PEOPLE, MIN_ITEMS = 3, 30
FALSE_DISCOVERIES = 0.05


class Duels(NamedTuple):
    """The items on which the model scored higher than one person, the same, and lower."""

    won: int = 0
    tied: int = 0
    lost: int = 0


class Outcome(NamedTuple):
    people: list[int]  # those with enough items
    beaten: list[int]
    advantage: float  # the chance that the model does at least as well as a person drawn at random

    @property
    def passed(self) -> bool:
        return 2 * len(self.beaten) >= len(self.people)


def duels_of(scores: Sequence[tuple[float, float]]) -> Duels:
    """From the model's and the person's score on each item."""
    signs = [np.sign(round(model - person, 9)) for model, person in scores]
    return Duels(*map(signs.count, (1, 0, -1)))


def _p_value(duels: Duels, margin: float) -> float:
    """Against the hypothesis that the person leads by at least the margin."""
    from scipy.stats import ttest_1samp  # slow to import

    leads = np.repeat([-1.0, 0.0, 1.0], duels)
    if leads.min() == leads.max():  # the t statistic is infinite
        return float(leads[0] >= margin)
    return float(ttest_1samp(leads, margin, alternative="less").pvalue)


def outcome_of(duels: Mapping[int, Duels], margin: float) -> Outcome | None:
    """By person. None if too few people have enough items."""
    from scipy.stats import false_discovery_control

    people = [person for person, own in duels.items() if sum(own) >= MIN_ITEMS]
    if len(people) < MIN_PEOPLE:
        return None
    adjusted = false_discovery_control([_p_value(duels[one], margin) for one in people], method="by")
    beaten = [one for one, p in zip(people, adjusted, strict=True) if p <= FALSE_DISCOVERIES]
    return Outcome(people, beaten, fmean(1 - duels[one].lost / sum(duels[one]) for one in people))
