"""Sums of a table's rows as a sparse product, which is quicker than `reduceat` or torch's own ways."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def summing(rows: NDArray[Any], edges: NDArray[Any], table_length: int) -> csr_array:
    """The matrix that, times a table, sums the table's `rows` from each of the edges to the next."""
    picked = rows[edges[0] : edges[-1]].astype(np.int32, copy=False)
    parts = (np.ones(len(picked), dtype=np.float32), picked, (edges - edges[0]).astype(np.int32, copy=False))
    return csr_array(parts, shape=(len(edges) - 1, table_length))


def summing_each(rows: NDArray[Any], table_length: int) -> csr_array:
    """As `summing`, with one sum for each line of `rows`."""
    return summing(rows.ravel(), np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32), table_length)


def edges_of(groups: NDArray[Any]) -> NDArray[np.int64]:
    """Where each run of equal numbers starts, and where the last one ends."""
    return np.concatenate(([0], np.flatnonzero(groups[1:] != groups[:-1]) + 1, [len(groups)]))
