"""A place is one span or one link that anyone marked. Its value is that mark's label, or nothing.

Places, decisions and comments name their mark by its offsets and a detail: its label, then its own detail.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from annotator.kinds.marks import Marked, Ruled
from annotator.kinds.places import Dispute, Place, Spot
from annotator.kinds.spans.shapes import Key, spans_in
from annotator.kinds.stretches import touching

REMOVED = 0  # stands in a decision or a comment for a label that the layer no longer has


@dataclass(slots=True, eq=False, kw_only=True)
class MarkPlace(Place):
    key: Key
    waits: bool = False  # a link on a span that experts are discussing

    @property
    def mark(self) -> Marked:
        return mark_at(self)


def mark_at(spot: Spot) -> Marked:
    label, *detail = cast(tuple[Any, ...], spot.detail)
    return Marked(spot.start, spot.end, label, tuple(detail))


def verdict(mark: Marked, taken: bool) -> Ruled:
    return Ruled(mark.start, mark.end, [mark.label] if taken else [], (mark.label, *mark.detail))


def is_void(spot: Spot) -> bool:
    return spot.detail[:1] == (REMOVED,)


def _marks(spot: Spot) -> Iterator[Marked]:
    """A comment may say anything. Unless it names a link, it is about the spans on its words."""
    for one in spot.places if isinstance(spot, Dispute) else [spot]:
        if len(one.detail) == 5 and all(type(part) is int for part in one.detail) and not is_void(one):
            yield mark_at(one)
        elif not is_void(one):
            yield Marked(one.start, one.end, REMOVED)


def _overlap(one: Marked, other: Marked) -> bool:
    return all(
        a.start < b.end and b.start < a.end for a, b in zip(spans_in(one), spans_in(other), strict=True)
    )


def meeting(these: Sequence[Spot], those: Sequence[Spot]) -> list[bool]:
    """Spans meet where they overlap, and links where both their ends do."""
    others = [mark for spot in those for mark in _marks(spot)]
    links = [mark for mark in others if mark.detail]
    ours = [(at, mark) for at, spot in enumerate(these) for mark in _marks(spot)]
    touches = touching([mark[:2] for _, mark in ours], [mark[:2] for mark in others if not mark.detail])
    met = {
        at
        for (at, mark), touch in zip(ours, touches, strict=True)
        if (any(_overlap(mark, other) for other in links) if mark.detail else touch)
    }
    return [at in met for at in range(len(these))]
