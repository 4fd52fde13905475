from collections.abc import Sequence

from annotator.kinds.moving import Row
from segmenters.text.moves import Moves
from segmenters.text.words import Words


def mark(moves: Moves, words: Words, row: Row) -> Row | None:
    at = moves.boundary(row.end)
    return None if at is None else row._replace(start=at, end=at)


def tidied(words: Words, rows: Sequence[Row]) -> list[Row]:
    """The two cuts around a sentence that is gone are one."""
    return sorted({row.end: row for row in rows}.values())
