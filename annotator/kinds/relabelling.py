"""Merging or removing a label, in a kind whose marks name no other label than their own."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from annotator.kinds.marks import Detail, GoldMark, Ruled
from segmenters.text.words import Words


class Merge(NamedTuple):
    label: int
    into: int | None  # None removes the label
    parent: int | None = None  # the field of an option

    def labels(self, labels: Iterable[int]) -> list[int]:
        return sorted(
            {self.into if self.into and one == self.label else one for one in labels} - {self.label}
        )


def marks(merge: Merge, words: Callable[[], Words], rows: Sequence[Any]) -> list[Any]:
    return [row._replace(label=new) for row in rows for new in merge.labels([row.label])]


def places(
    merge: Merge, words: Callable[[], Words], ruled: Sequence[Ruled], gold: Sequence[GoldMark]
) -> list[Ruled]:
    return [place._replace(labels=merge.labels(place.labels)) for place in ruled]


def detail(merge: Merge, given: Detail) -> Detail:
    return given
