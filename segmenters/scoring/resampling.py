"""Pooling the counts of documents, with intervals from resampling those documents."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from segmenters.scoring.measures import FORMULAS, Totals

RESAMPLES = 1000
SEED = 0
MIN_DOCUMENTS = 5
_CELLS = 250_000  # no table of sums or of weights grows much beyond this


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


@cached(LRUCache(8_000_000, getsizeof=lambda weights: weights.nbytes), lock=threading.Lock())
def _weights(documents: int) -> Any:
    """How often each document counts: once in the first row, and as drawn in each resample below it."""
    weights, generator = np.ones((1 + RESAMPLES, documents), np.uint8), np.random.default_rng(SEED)
    for block in np.array_split(weights[1:], 20):
        block[:] = generator.multinomial(documents, [1 / documents] * documents, len(block))
    return weights


class CountTable:
    """Many sets of counts, packed. Each is a row, as a rule of one document."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self._columns, self._amounts, self._ends = array("i"), array("d"), array("q", [0])

    def append(self, counts: Mapping[Hashable, float]) -> None:
        self._columns.extend(map(self._numbers.__getitem__, counts))
        self._amounts.extend(counts.values())
        self._ends.append(len(self._amounts))

    def _entries(self, rows: Sequence[int]) -> tuple[list[Hashable], Any, Any, Any]:
        """The keys that these rows use, and for each of their counts its row, key and amount."""
        ends, wanted = np.asarray(self._ends), np.asarray(rows, dtype=int)
        sizes = ends[wanted + 1] - ends[wanted]
        entries = np.repeat(ends[wanted + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        used, columns = np.unique(np.asarray(self._columns)[entries], return_inverse=True)
        keys = list(self._numbers)
        row_of = np.repeat(np.arange(len(wanted)), sizes)
        return [keys[at] for at in used.tolist()], row_of, columns, np.asarray(self._amounts)[entries]

    def _summed(self, groups: Sequence[Sequence[int]]) -> Totals:
        keys, row_of, columns, amounts = self._entries([row for rows in groups for row in rows])
        group_of = np.repeat(np.arange(len(groups)), [len(rows) for rows in groups])[row_of]
        sums = np.bincount(columns * len(groups) + group_of, amounts, len(keys) * len(groups))
        return Totals(keys, sums.reshape(len(keys), len(groups)).astype(float))

    def _resampled(self, rows: Sequence[int]) -> Iterator[Totals]:
        keys, row_of, columns, amounts = self._entries(rows)
        if len(keys) * len(rows) <= max(_CELLS / 10, 10 * len(amounts)):
            table = np.zeros((len(keys), len(rows)))
            table[columns, row_of] = amounts
        else:
            from scipy.sparse import csr_array  # slow to import, and only lengths and numbers need it

            table = csr_array((amounts, (columns, row_of)), shape=(len(keys), len(rows)))
        step = max(1, _CELLS // max(len(keys), len(rows)))
        weights = _weights(len(rows))
        for start in range(0, len(weights), step):
            yield Totals(keys, table @ weights[start : start + step].T.astype(float, order="C"))

    def samples(self, groups: Sequence[Sequence[int]], formula: Callable[[Totals], Any]) -> Iterator[Any]:
        """For each group of rows, what a formula gives on their sum and then on each resample, if any."""
        step = max(1, min(1000, _CELLS // (len(self._numbers) or 1)))
        for start in range(0, len(groups), step):
            block = groups[start : start + step]
            few = [rows for rows in block if len(rows) < MIN_DOCUMENTS]
            values = iter(formula(self._summed(few)).T[:, :, None] if few else ())
            for rows in block:
                if len(rows) < MIN_DOCUMENTS:
                    yield next(values)
                else:
                    yield np.hstack([formula(totals) for totals in self._resampled(rows)])

    def estimates(self, groups: Sequence[Sequence[int]], measures: Sequence[str]) -> Iterator[list[Estimate]]:
        """For each group of rows, these measures."""
        found = self.samples(groups, lambda totals: np.array([FORMULAS[name](totals) for name in measures]))
        return map(summarise, found)

    def contrast(self, rows: Sequence[tuple[int, int]], measure: str) -> list[Estimate]:
        """A measure on the first rows, on the second, and their difference. A pair is drawn as one."""
        sides = [[pair[side] for pair in rows] for side in (0, 1)]
        first, second = (
            found[0] for found in self.samples(sides, lambda sums: FORMULAS[measure](sums)[None])
        )
        return summarise(np.array([first, second, first - second]))


def _rounded(number: float) -> float:
    """So that the order in which counts were added up never shows in an export."""
    return round(number, 12) + 0.0


def summarise(samples: Any) -> list[Estimate]:
    """Each row is a value, followed by those of its resamples. Undefined ones are left out."""
    found = []
    values = samples[:, 0].tolist()
    if samples.shape[1] == 1:
        return [Estimate(_rounded(value) if value == value else None) for value in values]
    ordered = np.sort(samples[:, 1:])  # NaN comes last
    for value, row, defined in zip(values, ordered, (ordered == ordered).sum(1).tolist(), strict=True):
        interval = [_quantile(row, defined, share) for share in (0.025, 0.975)] if defined else []
        found.append(Estimate(*map(_rounded, [value, *interval])) if value == value else Estimate(None))
    return found


def _quantile(ordered: Any, size: int, share: float) -> float:
    """What np.quantile gives, in a fraction of its time. A report has thousands of intervals."""
    rank, part = divmod(share * (size - 1), 1)
    below, above = ordered.item(int(rank)), ordered.item(min(int(rank) + 1, size - 1))
    return below + part * (above - below)


def estimate(documents: Sequence[Mapping[Hashable, float]], measures: Sequence[str]) -> dict[str, Estimate]:
    """Each measure pooled over the documents, with its interval where there are enough of them."""
    table = CountTable()
    for counts in documents:
        table.append(counts)
    return dict(zip(measures, next(table.estimates([range(len(documents))], measures)), strict=True))
