"""What a report consists of, as plain data."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.kinds.tallies import Cell, Subject

UNITIZING = "unitizing_alpha"


class Figure(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    documents: int
    reason: str | None  # in English, as it is stored and exported. A page translates it.


Figures = dict[str, Figure]  # by measure


class Slice(NamedTuple):
    """Which sheets a line is about. None pools."""

    round: str | None = None
    pair: tuple[str, str] | None = None
    document: str | None = None
    group: str | None = None


class Line(NamedTuple):
    subject: int
    where: Slice
    figures: Figures


class Confused(NamedTuple):
    cell: Cell
    times: int
    documents: list[int]  # those with most first


class Summary(NamedTuple):
    """All of a report but the pairs."""

    lines: list[Line]  # the first is that of the whole layer over all rounds
    against_gold: list[tuple[str, int, Figures]]  # annotator, subject
    confusion: list[Confused]


def pair_measures(subject: Subject) -> list[str]:
    """Cohen's κ exists only for a pair. Unitizing α is too slow to resample for each of them."""
    found = [measure for measure in subject.readings if measure != UNITIZING]
    if "fleiss_kappa" in found:
        found.insert(found.index("fleiss_kappa") + 1, "cohen_kappa")
    return found


def gold_measures(subject: Subject) -> Sequence[str]:
    """Those by which one person is compared with gold."""
    measures = pair_measures(subject)
    shares = [measure for measure in measures if measure.endswith("_f1")] or ["observed_agreement"]
    return shares + [measure for measure in measures if measure == "cohen_kappa"]
