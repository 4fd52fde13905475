"""Counting items that each annotator gives a set of labels, such as sentences or words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement, product

from annotator.kinds.tallies import WHOLE_LAYER, Cell, Tally
from segmenters.scoring import counting

NO_LABEL = 0

LabelSets = tuple[frozenset[int], ...]  # one item's, by annotator


class WithDerived(dict[frozenset[int], list[int]]):
    """For a set of stored labels, these and the derived ones that follow from them."""

    def __init__(self, stands_for: Mapping[int, frozenset[int]]) -> None:
        self.stands_for = stands_for

    def __missing__(self, stored: frozenset[int]) -> list[int]:
        self[stored] = [label for label, parts in self.stands_for.items() if not parts.isdisjoint(stored)]
        return self[stored]


def tally_items(items: Mapping[LabelSets, int], raters: int, labels: WithDerived) -> Tally:
    """The whole set is one category for the layer, and a label is a yes or no of its own."""
    yeses = {label: [0] * raters for label in labels.stands_for}
    differing = dict.fromkeys(yeses, 0)
    for ratings, times in items.items():
        given: dict[int, int] = {}
        for rater, rating in enumerate(ratings):
            for label in labels[rating]:
                yeses[label][rater] += times
                given[label] = given.get(label, 0) + 1
        for label, count in given.items():
            differing[label] += times * count * (raters - count)
    total = sum(items.values())
    tally = {label: counting.of_yes_or_no(total, yeses[label], differing[label]) for label in yeses}
    return {WHOLE_LAYER: counting.of_ratings(items), **tally}


def _crossed(left: frozenset[int], right: frozenset[int]) -> Iterator[tuple[int, int]]:
    yield from ((label, label) for label in left & right)
    if left != right or not left:
        yield from product(left - right or [NO_LABEL], right - left or [NO_LABEL])


def cells_of(ratings: Sequence[frozenset[int]], table: int = WHOLE_LAYER) -> Counter[Cell]:
    """What one item adds to a confusion table, over all pairs of annotators.

    A label that both set goes on the diagonal. Those that only one set are crossed with those that only the
    other set, or with "no label" if there are none.
    """
    cells: Counter[Cell] = Counter()
    for (left, lefts), (right, rights) in combinations_with_replacement(Counter(ratings).items(), 2):
        if pairs := lefts * (lefts - 1) // 2 if left == right else lefts * rights:
            for both in _crossed(left, right):
                cells[Cell(table, *sorted(both))] += pairs
    return cells
