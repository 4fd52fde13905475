"""The counts behind the measures of agreement, for one document. Counts of several documents add up.

A key is a name, or a family's name with one of its members, such as `("value", category)`.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from segmenters.scoring.alignment import match_gaps
from segmenters.text.words import Span

Counts = dict[Hashable, float]
Ratings = tuple[Hashable, ...]  # one item's categories, by rater; None where a rater has none
SomeRatings = TypeVar("SomeRatings", bound=Ratings)


def add(counts: Counts, more: Mapping[Hashable, float]) -> Counts:
    for key, amount in more.items():
        counts[key] = counts.get(key, 0) + amount
    return counts


def of_ratings(items: Mapping[SomeRatings, int]) -> Counts:
    """For κ and nominal α. Items are given as how often each combination of ratings occurs."""
    counts: Counts = {}
    for ratings, times in items.items():
        given: dict[Hashable, int] = {}
        for rating in ratings:
            given[rating] = given.get(rating, 0) + 1
        raters = len(ratings) - given.pop(None, 0)
        if raters < 2 or not times:
            continue
        agreeing = times * sum([count * (count - 1) for count in given.values()]) / (raters - 1)
        item: Counts = {"items": times, "agreement": agreeing / raters}
        item["values"], item["coincidences"] = times * raters, agreeing
        for category, count in given.items():
            item["share", category], item["value", category] = times * count / raters, times * count
        if len(ratings) == 2:
            item["first", ratings[0]] = item["second", ratings[1]] = times
        add(counts, item)
    return counts


def of_yes_or_no(items: int, yeses: Sequence[int], differing: int) -> Counts:
    """The same for a yes or no from everyone: each rater's yeses, and the differing pairs over all items."""
    if not items:
        return {}
    raters, yes = len(yeses), sum(yeses)
    agreeing = items * raters - 2 * differing / (raters - 1)
    counts: Counts = {
        "items": items,
        "agreement": agreeing / raters,
        "values": items * raters,
        "coincidences": agreeing,
        ("share", True): yes / raters,
        ("share", False): items - yes / raters,
        ("value", True): yes,
        ("value", False): items * raters - yes,
    }
    if raters == 2:
        counts["first", True], counts["second", True] = yeses
        counts["first", False], counts["second", False] = items - yeses[0], items - yeses[1]
    return counts


def of_ranks(ranks: Sequence[int]) -> Counts:
    """For ordinal α: one item's places on a scale."""
    if len(ranks) < 2:
        return {}
    given = Counter(ranks)
    counts: Counts = {("rank", rank): count for rank, count in given.items()}
    for low, high in combinations(sorted(given), 2):
        counts["ranks", (low, high)] = given[low] * given[high] / (len(ranks) - 1)
    return counts


def of_numbers(numbers: Sequence[float]) -> Counts:
    """For interval α: one item's numbers."""
    if len(numbers) < 2:
        return {}
    squares = sum((one - other) ** 2 for one, other in combinations(numbers, 2))
    counts: Counts = {("number", number): count for number, count in Counter(numbers).items()}
    return counts | {"squares": squares / (len(numbers) - 1)}


def of_boundaries(left: frozenset[int], right: frozenset[int], tolerance: int) -> Counts:
    """For F1 and boundary similarity: one pair of sheets, each as its gaps."""
    only_left, only_right = left - right, right - left
    same = lenient = len(left) - len(only_left)
    moves = []
    if only_left and only_right:
        moves = _transpositions(only_left, only_right, tolerance)
        lenient = len(match_gaps(sorted(left), sorted(right), tolerance))
    unmatched = len(only_left) + len(only_right) - 2 * len(moves)
    return {
        "marks": len(left) + len(right),
        "strict": same,
        "lenient": lenient,
        "edits": unmatched + sum(moves) / (tolerance + 1),
        "boundary pairs": same + len(moves) + unmatched,
    }


def _transpositions(only_left: frozenset[int], only_right: frozenset[int], tolerance: int) -> list[int]:
    """The lengths of Fournier's transpositions. He takes the shortest first: no largest matching."""
    side = dict.fromkeys(only_left, "left") | dict.fromkeys(only_right, "right")
    lengths = []
    for length in range(1, tolerance + 1):
        for gap in sorted([gap for gap in side if gap + length in side]):
            if gap in side and side.get(gap + length, side[gap]) != side[gap]:
                del side[gap], side[gap + length]
                lengths.append(length)
    return lengths


def of_units(sheets: Sequence[Sequence[Span]], stretches: Sequence[Span]) -> Counts:
    """For unitizing α: each rater's units of one label, sorted and disjoint, inside these stretches."""
    distance = sum(_distance(left, right) for left, right in combinations(sheets, 2))
    counts: Counts = {
        "continuum": len(sheets) * sum(end - start for start, end in stretches),
        "distance": 2 * distance / (len(sheets) - 1),
    }
    for units in sheets:
        for key in _sections(units, stretches):
            counts[key] = counts.get(key, 0) + 1
    return counts


def _sections(units: Sequence[Span], stretches: Sequence[Span]) -> Iterable[tuple[str, int]]:
    at = 0
    for position, stop in stretches:
        while at < len(units) and units[at][0] < stop:
            start, end = units[at]
            yield "gap", start - position
            yield "unit", end - start
            position, at = end, at + 1
        yield "gap", stop - position


def _distance(left: Sequence[Span], right: Sequence[Span]) -> int:
    """Units that overlap differ by their two edges, and one that overlaps none by its whole length."""
    total, met_left, met_right = 0, set(), set()
    i = j = 0
    while i < len(left) and j < len(right):
        (start, end), (other_start, other_end) = left[i], right[j]
        if start < other_end and other_start < end:
            total += (start - other_start) ** 2 + (end - other_end) ** 2
            met_left.add(i)
            met_right.add(j)
        i, j = i + (end <= other_end), j + (other_end <= end)
    for units, met in ((left, met_left), (right, met_right)):
        total += sum([(end - start) ** 2 for at, (start, end) in enumerate(units) if at not in met])
    return total
