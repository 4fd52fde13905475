"""The measures of agreement, as formulas over the sums of `counting`. docs/statistics.md defines them.

A formula works on many samples at once, so it gives a document's value, the pooled value and the bootstrap.
Undefined values come out as NaN.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np


class Totals:
    """Sums of counts: a row for each key, and a column for each sample."""

    def __init__(self, keys: Iterable[Hashable], sums: Any) -> None:
        self.sums = sums
        self._rows: dict[Hashable, int] = {}
        self._families: dict[str, dict[Any, int]] = {}
        for row, key in enumerate(keys):
            if isinstance(key, tuple):
                self._families.setdefault(key[0], {})[key[1]] = row
            else:
                self._rows[key] = row

    def __getitem__(self, name: str) -> Any:
        return self.sums[self._rows[name]] if name in self._rows else np.zeros(self.sums.shape[1])

    def members(self, family: str) -> list[Any]:
        return list(self._families.get(family, ()))

    def of(self, family: str, members: Iterable[Any] | None = None) -> Any:
        """The rows of a family, or of some of its members."""
        rows = self._families.get(family, {})
        return self.sums[list(rows.values()) if members is None else [rows[one] for one in members]]


def _ratio(numerator: Any, denominator: Any) -> Any:
    # Sums of shares are inexact, so "zero" needs a margin. One odd rating in 10^11 still lies above it.
    return numerator / np.where(np.abs(denominator) < 1e-12, np.nan, denominator)


def _dot(left: Any, right: Any) -> Any:
    return np.einsum("ks,ks->s", left, right)


def _beyond_chance(observed: Any, expected: Any) -> Any:
    return _ratio(observed - expected, 1 - expected)


def observed_agreement(totals: Totals) -> Any:
    return _ratio(totals["agreement"], totals["items"])


def _chance(totals: Totals) -> Any:
    shares = totals.of("share")
    return _ratio(_dot(shares, shares), totals["items"] ** 2)


def fleiss_kappa(totals: Totals) -> Any:
    return _beyond_chance(observed_agreement(totals), _chance(totals))


def cohen_kappa(totals: Totals) -> Any:
    second = set(totals.members("second"))
    both = [category for category in totals.members("first") if category in second]
    products = _dot(totals.of("first", both), totals.of("second", both))
    return _beyond_chance(observed_agreement(totals), _ratio(products, totals["items"] ** 2))


def gwet_ac1(totals: Totals) -> Any:
    """Its categories are the "options" of each item, and one more where anybody was "unsure"."""
    categories = _ratio(totals["options"], totals["items"]) + (totals["unsure"] > 0)
    return _beyond_chance(observed_agreement(totals), _ratio(1 - _chance(totals), categories - 1))


def krippendorff_alpha(totals: Totals) -> Any:
    """At the level at which the ratings were counted."""
    if totals.members("rank"):
        return _ordinal_alpha(totals)
    if totals.members("number"):
        return _interval_alpha(totals)
    values, counts = totals["values"], totals.of("value")
    expected = _ratio(_dot(counts, counts - 1), values * (values - 1))
    return _beyond_chance(_ratio(totals["coincidences"], values), expected)


def _metric_alpha(squares: Any, places: Any, counts: Any) -> Any:
    """From the squared differences within items, and how often each place on a line was chosen."""
    values = counts.sum(0)
    spread = _dot(counts, (places - _ratio(_dot(counts, places), values)) ** 2)
    spread[np.count_nonzero(counts, axis=0) < 2] = np.nan
    return 1 - _ratio(values - 1, values) * squares / spread


def _interval_alpha(totals: Totals) -> Any:
    counts = totals.of("number")
    numbers = np.array(totals.members("number"), dtype=float)[:, None]
    return _metric_alpha(totals["squares"], np.broadcast_to(numbers, counts.shape), counts)


def _ordinal_alpha(totals: Totals) -> Any:
    """Krippendorff's ordinal distance is the interval distance between mean ranks."""
    ranks = sorted(totals.members("rank"))
    counts = totals.of("rank", ranks)
    middles = counts.cumsum(0) - counts / 2
    low, high = np.searchsorted(ranks, np.reshape(totals.members("ranks"), (-1, 2))).T
    return _metric_alpha(_dot(totals.of("ranks"), (middles[high] - middles[low]) ** 2), middles, counts)


def unitizing_disagreement(totals: Totals) -> Any:
    """Of one label, observed and expected as in Krippendorff (2004), each times the continuum's length."""
    continuum, units = totals["continuum"], totals.of("unit")
    lengths = np.array(totals.members("unit"), dtype=float)
    widths = sorted(totals.members("gap"), reverse=True)
    gaps, wide = totals.of("gap", widths), np.array(widths, dtype=float)
    # A unit fits into each gap that is at least as long in gap - unit + 1 ways.
    fitting = np.searchsorted(-wide, -lengths, side="right")
    last, fits = fitting[fitting > 0] - 1, lengths[fitting > 0]
    ways = (gaps * (wide[:, None] + 1)).cumsum(0)[last] - fits[:, None] * gaps.cumsum(0)[last]
    in_gaps = fits**2 @ (units[fitting > 0] * ways)
    on_units = (units.sum(0) - 1) / 3 * ((2 * lengths**3 - 3 * lengths**2 + lengths) @ units)
    pairs = continuum * (continuum - 1) - (lengths * (lengths - 1)) @ units
    return np.array([_ratio(totals["distance"], continuum), _ratio(2 * (on_units + in_gaps), pairs)])


def unitizing_alpha(disagreements: Sequence[Any]) -> Any:
    """Of one label or of several together."""
    observed, expected = np.sum(disagreements, axis=0)
    return 1 - observed / np.where(expected > 0, expected, np.nan)


def _f1(matches: str, marks: str) -> Callable[[Totals], Any]:
    return lambda totals: _ratio(2 * totals[matches], totals[marks])


def boundary_similarity(totals: Totals) -> Any:
    return 1 - _ratio(totals["edits"], totals["boundary pairs"])


FORMULAS: dict[str, Callable[[Totals], Any]] = {
    "strict_f1": _f1("strict", "marks"),
    "lenient_f1": _f1("lenient", "marks"),
    "link_strict_f1": _f1("strict links", "links"),
    "link_lenient_f1": _f1("lenient links", "links"),
    "fleiss_kappa": fleiss_kappa,
    "cohen_kappa": cohen_kappa,
    "gwet_ac1": gwet_ac1,
    "krippendorff_alpha": krippendorff_alpha,
    "boundary_similarity": boundary_similarity,
    "observed_agreement": observed_agreement,
}
ON_ITEMS = {"fleiss_kappa", "cohen_kappa", "gwet_ac1", "krippendorff_alpha", "observed_agreement"}
