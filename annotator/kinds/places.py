"""From finished sheets and decisions to disputes and gold: the rules that all kinds share.

A kind says what its places are, such as gaps or sentences. A place's value is a set, as a rule of label ids.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Detail, GoldMark, Marked, Pinned, Ruled
from annotator.kinds.stretches import touching
from segmenters.text.words import Span, Words

Value = frozenset[Any]

NOTHING: Value = frozenset()


class Spot(Protocol):
    """A place, a dispute, a comment, or a part of a decision."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...

    @property
    def detail(self) -> Detail: ...


class Ruling(Protocol):
    """An expert's decision. One without places keeps gold as it stands."""

    places: list[Ruled]
    rounds: list[int]  # those whose sheets lay before the expert
    provenance: Any
    revision: Any


class Remark(NamedTuple):
    start: int
    end: int
    revision: int
    detail: Detail = ()


class Ballot(NamedTuple):
    """A finished sheet."""

    marks: Sequence[Marked]
    round: int | None  # None if it cannot put gold in doubt, as it came in together with that gold
    pinned: Pinned = Pinned()
    newest_label: int | None = None  # as in `Sheet`

    def knew(self, label: int) -> bool:
        return self.newest_label is None or label <= self.newest_label


@dataclass
class Dossier:
    """All that gold follows from, for one document in one layer."""

    layer: LayerDefinition
    words: Words
    sheets: Sequence[Ballot]
    standing: Sequence[GoldMark] | None = None  # gold that only a decision can change
    rulings: Sequence[Ruling] = ()
    remarks: Sequence[Remark] = ()
    boundaries: list[int] | None = None  # the sentences, for a kind that needs them
    rounds: tuple[int | None, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.rounds = tuple(sheet.round for sheet in self.sheets)


@dataclass(slots=True, eq=False)
class Place:
    start: int
    end: int
    votes: tuple[Value | None, ...]  # one for each sheet; None where it was not asked about the place
    rounds: tuple[int | None, ...]  # of the votes
    detail: Detail = ()
    value: Value | None = None  # what gold has here, if anything yet
    provenance: str = ""
    decision: Any = None
    heard: frozenset[int] = frozenset()  # the rounds whose votes an expert has weighed here
    disputed: bool = False  # it belongs to a dispute, open or settled
    is_open: bool = False

    def __post_init__(self) -> None:
        self.disputed = self.is_open = len(set(self.votes) - {None}) > 1

    def merge_votes(self) -> None:
        if not self.disputed:
            cast = [vote for vote in self.votes if vote is not None]
            self.value = cast[0] if cast else NOTHING
            self.provenance = "unanimous" if len(cast) > 1 else "single"

    def stand(self, value: Value, provenance: str) -> None:
        self.value, self.provenance = value, provenance
        self.hear(())

    def rule(self, value: Iterable[Any], ruling: Ruling) -> None:
        self.value, self.provenance, self.decision = frozenset(value), ruling.provenance, ruling
        self.hear(ruling.rounds)

    def hear(self, rounds: Collection[int]) -> None:
        """A vote never changes a value. One that differs keeps the place open until an expert has seen it."""
        self.heard = self.heard.union(rounds)
        self.is_open = self.value is None or any(
            vote is not None and vote != self.value and round_ is not None and round_ not in self.heard
            for vote, round_ in zip(self.votes, self.rounds, strict=True)
        )
        self.disputed |= self.is_open


@dataclass(eq=False)
class Dispute:
    places: list[Place]
    discussed: bool = False

    @property
    def start(self) -> int:
        return min(place.start for place in self.places)

    @property
    def end(self) -> int:
        return max(place.end for place in self.places)

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def detail(self) -> Detail:
        return self.places[0].detail

    @property
    def is_open(self) -> bool:
        return any(place.is_open for place in self.places)

    def majority(self) -> tuple[Value | None, ...] | None:
        """The version that more than half chose. Place by place, a cut that all want could lose."""
        versions = zip(*(place.votes for place in self.places), strict=True)
        counts = Counter(version for version in versions if None not in version)
        return next((version for version, votes in counts.items() if 2 * votes > counts.total()), None)


@dataclass
class Comparison:
    places: list[Place]
    disputes: list[Dispute]
    gold: list[GoldMark]


def meeting_by_offsets(these: Sequence[Spot], those: Sequence[Spot]) -> list[bool]:
    return touching([(one.start, one.end) for one in these], [(one.start, one.end) for one in those])
