"""Sharing out documents: equal reading for everyone, and every pair together about equally often."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations

# A repeated pair weighs as much as this many average documents of extra reading.
PAIR_WEIGHT = 1.5


class Dealer:
    """Hands out documents one at a time. Give it the longest first, so that short ones even things out."""

    def __init__(self, people: Sequence[int], lengths: Collection[int], seed: int = 0) -> None:
        self.people = sorted(people)
        self.usual_length = max(1, sum(lengths) / max(1, len(lengths)))
        self.load: Counter[int] = Counter()
        self.together: Counter[tuple[int, int]] = Counter()
        self.random = random.Random(seed)

    def deal(
        self, length: int, count: int, present: Sequence[int] = (), avoid: Collection[int] = ()
    ) -> list[int]:
        """Up to `count` people beside those `present`. Those to `avoid` come only if nobody else is left."""
        team = list(present)
        free = [person for person in self.people if person not in present]
        self.random.shuffle(free)

        def cost(person: int) -> tuple[bool, float]:
            repeats = sum(self.together[person, other] for other in team)
            return person in avoid, self.load[person] / self.usual_length + PAIR_WEIGHT * repeats

        for _ in range(min(count, len(free))):
            team.append(min(free, key=cost))
            free.remove(team[-1])
            self.load[team[-1]] += length
        self.together.update(permutations(team, 2))
        return team[len(present) :]


def deal(
    lengths: Mapping[int, int],
    people: Sequence[int],
    each: int,
    seed: int,
    had: Mapping[int, Collection[int]],
) -> dict[int, list[int]]:
    """The people for each document. `had` names those who annotated it in an earlier round."""
    dealer = Dealer(people, lengths.values(), seed)
    longest_first = sorted(lengths, key=lambda document: (-lengths[document], document))
    return {doc: dealer.deal(lengths[doc], each, avoid=had.get(doc, ())) for doc in longest_first}
