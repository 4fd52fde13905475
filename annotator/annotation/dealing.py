"""Sharing out documents: reading in proportion to each person's share, and every pair together as often."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from statistics import fmean

# A repeated pair weighs as much as this many average documents of extra reading.
PAIR_WEIGHT = 1.5
# Unequal shares cannot pair everyone evenly. Repeats beyond these weigh no more, so the shares are kept.
MOST_REPEATS = 3
STRATUM_WEIGHT = 3


class Dealer:
    """Hands out documents one at a time. Give it the longest first, so that short ones even things out."""

    def __init__(self, shares: Mapping[int, float], lengths: Collection[int], seed: int = 0) -> None:
        usual_share = fmean(shares.values()) if shares else 1
        self.shares = {person: shares[person] / usual_share for person in sorted(shares)}
        self.usual_length = max(1, sum(lengths) / max(1, len(lengths)))
        self.load: Counter[int] = Counter()
        self.together: Counter[tuple[int, int]] = Counter()
        self.of_stratum: dict[str, Counter[int]] = defaultdict(Counter)
        self.random = random.Random(seed)

    def deal(
        self,
        length: int,
        count: int,
        present: Sequence[int] = (),
        avoid: Collection[int] = (),
        stratum: str | None = None,
    ) -> list[int]:
        """Up to `count` people beside those `present`. Those to `avoid` come only if nobody else is left."""
        team = list(present)
        free = [person for person in self.shares if person not in present]
        self.random.shuffle(free)
        for _ in range(min(count, len(free))):
            team.append(self._best([one for one in free if one not in avoid] or free, team, length, stratum))
            free.remove(team[-1])
            self.load[team[-1]] += length
            if stratum is not None:
                self.of_stratum[stratum][team[-1]] += 1
        self.together.update(permutations(team, 2))
        return team[len(present) :]

    def _best(self, free: list[int], team: list[int], length: int, stratum: str | None) -> int:
        together = self.together.get
        repeats = {one: sum([together((one, other), 0) for other in team]) / self.shares[one] for one in free}
        most = min(repeats.values()) + MOST_REPEATS

        def cost(person: int) -> float:
            work = (self.load[person] + length / 2) / self.usual_length
            if stratum is not None:
                work += STRATUM_WEIGHT * (self.of_stratum[stratum][person] + 0.5)
            return work / self.shares[person] + PAIR_WEIGHT * min(repeats[person], most)

        return min(free, key=cost)


def longest_first(lengths: Mapping[int, int]) -> list[int]:
    return sorted(lengths, key=lambda document: (-lengths[document], document))


def _shuffled_strata(documents: Iterable[int], strata: Mapping[int, str], seed: str) -> list[list[int]]:
    draw, groups = random.Random(seed), defaultdict(list)
    for document in documents:
        groups[strata.get(document, "")].append(document)
    return [draw.sample(groups[name], len(groups[name])) for name in draw.sample(sorted(groups), len(groups))]


def in_proportion(documents: Iterable[int], strata: Mapping[int, str], seed: str) -> list[int]:
    """A random order, of which every beginning holds each stratum in proportion to its size."""
    draw = random.Random(f"places {seed}")
    places: dict[int, float] = {}
    for group in _shuffled_strata(documents, strata, seed):
        offset = draw.random()  # so that every document is equally likely to be among the first
        places |= {document: (at + offset) / len(group) for at, document in enumerate(group)}
    return sorted(places, key=places.__getitem__)


def evenly(documents: Iterable[int], strata: Mapping[int, str], seed: str) -> list[int]:
    """A random order that takes one of each stratum in turn, for as long as a stratum has any."""
    groups = _shuffled_strata(documents, strata, seed)
    turns = {document: turn for group in groups for turn, document in enumerate(group)}
    return sorted(turns, key=turns.__getitem__)
