"""What a finding asks."""

from typing import NamedTuple


class Grouping(NamedTuple):
    """By a key of the metadata, or else by a field of a coding form."""

    key: str = ""
    field: int | None = None
    width: int | None = None  # of a period
    starts: tuple[int, ...] = ()  # or the years in which a new one begins


class Question(NamedTuple):
    layer: int
    outcome: str
    sample: int | None = None
    run: int | None = None
    by: tuple[Grouping, ...] = ()
    compare: tuple[str, str] | None = None  # two groups by name. Without, the last is set against the first
