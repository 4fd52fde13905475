"""Which labels annotators confuse. Pure functions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

NO_LABEL = 0
Cell = tuple[int, int]  # two label ids, the smaller first: neither annotator of a pair comes first


def cells_of(ratings: Sequence[frozenset[int]]) -> Iterator[Cell]:
    """What one sentence adds, for each pair of annotators.

    A label that both set goes on the diagonal. Those that only one set are crossed with those that only the
    other set, or with "no label" if there are none.
    """
    for left, right in combinations(ratings, 2):
        yield from ((label, label) for label in left & right)
        if left != right or not left:
            for one, other in product(left - right or [NO_LABEL], right - left or [NO_LABEL]):
                yield min(one, other), max(one, other)


class Confusion:
    def __init__(self) -> None:
        self._counts: dict[Cell, Counter[int]] = defaultdict(Counter)

    def add(self, document: int, items: Mapping[tuple[frozenset[int], ...], int]) -> None:
        for ratings, times in items.items():
            for cell in cells_of(ratings):
                self._counts[cell][document] += times

    def cells(self) -> list[dict[str, Any]]:
        return [
            {
                "labels": list(cell),
                "count": documents.total(),
                "documents": [pk for pk, _ in documents.most_common()],
            }
            for cell, documents in self._counts.items()
        ]
