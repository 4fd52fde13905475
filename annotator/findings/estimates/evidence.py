"""All that an answer is calculated from, as one row for each document. A release holds just this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from annotator.documents.filters import Condition

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

UNKNOWN = -1  # a group that only coding would show
UNDRAWN, SAMPLED, EARLIER = range(3)  # roles. EARLIER: it had gold before the draw, be it sampled or not


class Level(NamedTuple):
    """One value of a grouping."""

    name: str  # the same in every language
    title: str
    position: float | None = None  # the mean year or number of its documents, for a trend


@dataclass
class Axis:
    """A grouping, with each document's level."""

    title: str
    levels: list[Level]
    of: Indices
    by_gold: bool = False
    predicted: Indices | None = None  # the model's guess, for a field of the run's own layer
    conditions: "Sequence[Condition | None]" = ()  # for each level, where a filter can name its documents


@dataclass
class Evidence:
    documents: Indices
    strata: Indices
    roles: Indices
    coded: Flags
    gold: Floats  # NaN on a coded document: the question does not apply to it
    in_run: Flags
    predicted: Floats  # likewise
    axes: list[Axis]
    least: float | None  # that a document's outcome can be
    most: float | None

    @property
    def is_share(self) -> bool:
        return (self.least, self.most) == (0, 1)

    @property
    def waiting(self) -> Flags:
        return (self.roles == SAMPLED) & ~self.coded

    def columns(self) -> dict[str, NDArray[Any]]:
        found: dict[str, NDArray[Any]] = {
            "stratum": self.strata,
            "role": self.roles,
            "coded": self.coded,
            "gold": self.gold,
            "in_run": self.in_run,
            "predicted": self.predicted,
        }
        for number, axis in enumerate(self.axes, 1):
            found[f"group_{number}"] = axis.of
            if axis.predicted is not None:
                found[f"predicted_group_{number}"] = axis.predicted
        return found
