"""The shapes in which a kind counts for agreement, and for the statistics of gold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from annotator.kinds.marks import Marked, Pinned
from annotator.kinds.stretches import intersection
from segmenters.scoring.counting import Counts
from segmenters.text.passages import merged
from segmenters.text.words import Span, Words

WHOLE_LAYER = 0  # the id of the subject that is no label

Tally = dict[int, Counts]  # by subject id

ALPHA = gettext_lazy("Like κ, with a correction for small samples. Above 0.8 is commonly called reliable.")
UNITIZING = gettext_lazy(
    "Agreement beyond chance on where marks begin and end. Long ones weigh much more than short ones."
)


@dataclass(eq=False)
class Rated:
    """One finished sheet, or gold."""

    marks: Sequence[Marked]
    pinned: Pinned = field(default_factory=Pinned)
    pin: int = 0  # greater for a later pin, and 0 for none


class Subject(NamedTuple):
    """What figures can be about: the whole layer, or one label or field."""

    id: int
    name: str | None
    title: str | Promise
    readings: Mapping[str, str | Promise]  # its measures, each in a plain sentence that may name {tolerance}
    headline: str  # the measure to quote
    unitized: Sequence[int] = ()  # the labels whose units its unitizing α takes


class Cell(NamedTuple):
    """Of a confusion table. The smaller category is `one`: neither annotator of a pair comes first."""

    table: int
    one: int
    other: int


class ConfusionTable(NamedTuple):
    id: int  # that of a subject
    reading: str | Promise
    categories: Mapping[int, str | Promise]  # a label's id, or zero and below for others
    besides: Mapping[int, str | Promise]  # columns that are no rows
    difference: Callable[[int, int], str | Promise] | None = None  # what sort a cell off the diagonal is


class Occurrence(NamedTuple):
    """A place behind a cell."""

    start: int
    end: int
    versions: Sequence[str]  # what each sheet has there, in words


class Counting(Protocol):
    """For one document. It may remember what it worked out for a sheet."""

    def tally(self, sheets: Sequence[Rated]) -> Tally:
        """Of two or more sheets, for every subject."""

    def units(self, sheets: Sequence[Rated]) -> Tally:
        """For each label that is `unitized`."""

    def confusions(self, sheets: Sequence[Rated]) -> Counter[Cell]:
        """Each pair of sheets counts."""

    def behind(self, sheets: Sequence[Rated], cell: Cell) -> list[Occurrence]: ...


class Holding(NamedTuple):
    """Something that gold can hold, such as the spans of a label or one answer to a field."""

    group: str | Promise
    name: str  # as it stands in files
    title: str | Promise
    label: int
    amount: str = "count"  # what a document has of it: a "count", a "number", a "date" in days, or "presence"


def pins_of(sheets: Iterable[Rated]) -> frozenset[int]:
    return frozenset([sheet.pin for sheet in sheets if sheet.pin])


def shared_scope(words: Words, sheets: Iterable[Rated]) -> list[Span]:
    """In words. Sheets of different rounds are compared only where all of them were to be marked."""
    scope = merged([(0, len(words))])
    for pinned in {sheet.pin: sheet.pinned for sheet in sheets}.values():
        if pinned.scope is not None:
            scope = intersection(scope, merged(words.inside(pinned.scope)))
    return scope
