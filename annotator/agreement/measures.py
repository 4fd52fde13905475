"""The measures of agreement. Pure functions; docs/statistics.md gives the definitions.

Each measure is a formula over counts that add up across documents. So one formula gives a document's value,
the pooled value, and, on arrays of resampled counts, the bootstrap. Undefined values come out as NaN.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from segmenters.scoring.alignment import match_gaps, match_spans
from segmenters.text.words import Span

Counts = dict[Hashable, float]
Totals = Mapping[Hashable, Any]  # the same keys, with one array of sums each
Ratings = tuple[Hashable, ...]  # one item's categories, by rater; None where a rater has none

RESAMPLES = 1000
SEED = 0
MIN_DOCUMENTS = 5


def new_counts() -> Counts:
    return defaultdict(float)


@lru_cache(maxsize=65536)
def _item_counts(ratings: Ratings) -> tuple[tuple[Hashable, float], ...]:
    given = Counter(rating for rating in ratings if rating is not None)
    raters = given.total()
    if raters < 2:
        return ()
    agreeing = sum(count * (count - 1) for count in given.values()) / (raters - 1)
    counts: Counts = {"items": 1, "agreement": agreeing / raters, "values": raters, "coincidences": agreeing}
    for category, count in given.items():
        counts["share", category] = count / raters
        counts["value", category] = count
    if len(ratings) == 2:
        counts["first", ratings[0]] = counts["second", ratings[1]] = 1
    return tuple(counts.items())


def add_ratings(counts: Counts, items: Mapping[Ratings, int]) -> None:
    """Add items, given as how often each combination of ratings occurs."""
    for ratings, times in items.items():
        if times:
            for key, amount in _item_counts(ratings):
                counts[key] += times * amount


def add_boundaries(counts: Counts, left: Sequence[int], right: Sequence[int], tolerance: int) -> None:
    """Add one pair of sheets, each as sorted gaps."""
    only_left, only_right = set(left) - set(right), set(right) - set(left)
    same = len(left) - len(only_left)
    moves = _transpositions(only_left, only_right, tolerance)
    unmatched = len(only_left) + len(only_right) - 2 * len(moves)
    counts["marks"] += len(left) + len(right)
    counts["strict"] += same
    counts["lenient"] += len(match_gaps(left, right, tolerance))
    counts["edits"] += unmatched + sum(moves) / (tolerance + 1)
    counts["boundary pairs"] += same + len(moves) + unmatched


def _transpositions(only_left: set[int], only_right: set[int], tolerance: int) -> list[int]:
    """The lengths of Fournier's transpositions. He takes the shortest first: no largest matching."""
    side = dict.fromkeys(only_left, "left") | dict.fromkeys(only_right, "right")
    lengths = []
    for length in range(1, tolerance + 1):
        for gap in sorted(side):
            if gap in side and side.get(gap + length, side[gap]) != side[gap]:
                del side[gap], side[gap + length]
                lengths.append(length)
    return lengths


def add_passages(counts: Counts, left: Sequence[Span], right: Sequence[Span]) -> None:
    """Add one pair of sheets, each as the passages of one label."""
    counts["marks"] += len(left) + len(right)
    if left and right:
        counts["strict"] += len(set(left) & set(right))
        counts["lenient"] += len(match_spans(left, right))


def _ratio(numerator: Any, denominator: Any) -> Any:
    # Sums of shares are inexact, so "zero" needs a margin. One odd rating in 10^11 still lies above it.
    return numerator / np.where(np.abs(denominator) < 1e-12, np.nan, denominator)


def _by_category(totals: Totals, kind: str) -> dict[Hashable, Any]:
    return {key[1]: total for key, total in totals.items() if isinstance(key, tuple) and key[0] == kind}


def _beyond_chance(observed: Any, expected: Any) -> Any:
    return _ratio(observed - expected, 1 - expected)


def observed_agreement(totals: Totals) -> Any:
    return _ratio(totals.get("agreement", 0), totals.get("items", 0))


def fleiss_kappa(totals: Totals) -> Any:
    squares = sum(share**2 for share in _by_category(totals, "share").values())
    return _beyond_chance(observed_agreement(totals), _ratio(squares, totals.get("items", 0) ** 2))


def cohen_kappa(totals: Totals) -> Any:
    second = _by_category(totals, "second")
    products = sum(
        count * second.get(category, 0) for category, count in _by_category(totals, "first").items()
    )
    return _beyond_chance(observed_agreement(totals), _ratio(products, totals.get("items", 0) ** 2))


def krippendorff_alpha(totals: Totals) -> Any:
    values = totals.get("values", 0)
    alike = sum(count * (count - 1) for count in _by_category(totals, "value").values())
    return _beyond_chance(_ratio(totals.get("coincidences", 0), values), _ratio(alike, values * (values - 1)))


def strict_f1(totals: Totals) -> Any:
    return _ratio(2 * totals.get("strict", 0), totals.get("marks", 0))


def lenient_f1(totals: Totals) -> Any:
    return _ratio(2 * totals.get("lenient", 0), totals.get("marks", 0))


def boundary_similarity(totals: Totals) -> Any:
    return 1 - _ratio(totals.get("edits", 0), totals.get("boundary pairs", 0))


FORMULAS: dict[str, Callable[[Totals], Any]] = {
    formula.__name__: formula
    for formula in (
        strict_f1,
        lenient_f1,
        fleiss_kappa,
        cohen_kappa,
        krippendorff_alpha,
        boundary_similarity,
        observed_agreement,
    )
}
ON_ITEMS = {"fleiss_kappa", "cohen_kappa", "krippendorff_alpha", "observed_agreement"}


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


@cached(LRUCache(50_000_000, getsizeof=lambda weights: weights.nbytes), lock=threading.Lock())
def _weights(documents: int) -> Any:
    """How often each document counts: once in the first row, and as drawn in each resample below it."""
    weights, generator = np.ones((1 + RESAMPLES, documents)), np.random.default_rng(SEED)
    for block in np.array_split(weights[1:], 10):  # all at once would hold the table twice
        block[:] = generator.multinomial(documents, [1 / documents] * documents, len(block))
    return weights


def estimate(documents: Sequence[Counts], measures: Sequence[str]) -> dict[str, Estimate]:
    """Each measure pooled over the documents, with its interval where there are enough of them."""
    columns = {key: at for at, key in enumerate({key: None for counts in documents for key in counts})}
    table = np.zeros((len(documents), len(columns)))
    for row, counts in zip(table, documents, strict=True):
        row[[columns[key] for key in counts]] = list(counts.values())
    sums = (
        _weights(len(documents)) @ table if len(documents) >= MIN_DOCUMENTS else table.sum(0, keepdims=True)
    )
    totals = dict(zip(columns, np.ascontiguousarray(sums.T), strict=True))
    return {measure: _summarise(np.atleast_1d(FORMULAS[measure](totals))) for measure in measures}


def _summarise(values: Any) -> Estimate:
    if np.isnan(values[0]):
        return Estimate(None)
    defined = np.sort(values[1:][~np.isnan(values[1:])])
    # What np.quantile gives, in a tenth of its time. A report has thousands of intervals.
    ranks = [0.025 * (len(defined) - 1), 0.975 * (len(defined) - 1)]
    interval = np.interp(ranks, np.arange(len(defined)), defined).tolist() if len(defined) else []
    # Rounded, so that the order in which counts were added up never shows in an export.
    return Estimate(*(round(number, 12) + 0.0 for number in [float(values[0]), *interval]))
