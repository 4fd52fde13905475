"""The shapes in which marks of every kind are stored and sent."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from segmenters.text.words import Span

BOUNDARY = 0  # the label id of a boundary

Detail = tuple[int | float | str | bool | None, ...]  # whatever else a kind needs to say about a mark


class Marked(NamedTuple):
    start: int
    end: int
    label: int
    detail: Detail = ()


class GoldMark(NamedTuple):
    start: int
    end: int
    label: int
    provenance: str
    detail: Detail = ()

    @property
    def mark(self) -> Marked:
        return Marked(self.start, self.end, self.label, self.detail)


class Suggestion(NamedTuple):
    start: int
    end: int
    label: int
    confidence: float
    detail: Detail = ()

    @property
    def mark(self) -> Marked:
        return Marked(self.start, self.end, self.label, self.detail)


class Ruled(NamedTuple):
    """What a decision says that gold has at one place."""

    start: int
    end: int
    labels: list[int]
    detail: Detail = ()


class Pinned(NamedTuple):
    """What a round fixed for one document. None: no sentences, or no limit."""

    boundaries: list[int] | None = None
    scope: list[Span] | None = None


class Passage(NamedTuple):
    """A stretch of text to be read and quoted."""

    start: int
    end: int
    label: int
    links: tuple[tuple[int, Span], ...] = ()  # those that leave it, each by its label and its target


AnyMark = Marked | GoldMark | Suggestion


def as_gold(mark: Marked, provenance: str) -> GoldMark:
    return GoldMark(mark.start, mark.end, mark.label, provenance, mark.detail)


def labelled(marks: Iterable[AnyMark]) -> list[tuple[int, int, int]]:
    """As the library takes them."""
    return [mark[:3] for mark in marks]


def sent(marks: Iterable[AnyMark]) -> list[tuple[Any, ...]]:
    """As pages and routes send them: the detail only where there is one."""
    return [mark if mark.detail else mark[:-1] for mark in marks]
