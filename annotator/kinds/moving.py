"""Following a correction of the text, in a kind whose marks are stretches of it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from segmenters.text.moves import Moves
from segmenters.text.words import WORD, Span, Words

Row = TypeVar("Row", bound=Any)  # a mark of any shape, a change, or a decision's place


def stretch(moves: Moves, words: Words, span: Span) -> Span | None:
    """In the corrected text's `words`. None if what stands there now is no word."""
    moved = moves.span(span)
    if moved is None or not moves.touches(span):
        return moved
    text = words.text[slice(*moved)]
    start = moved[1] - len(text.lstrip())
    return (start, start + len(text.strip())) if WORD.search(text) else None


def mark(moves: Moves, words: Words, row: Row) -> Row | None:
    moved = stretch(moves, words, (row.start, row.end))
    return moved and row._replace(start=moved[0], end=moved[1])


def tidied(words: Words, rows: Sequence[Row]) -> list[Row]:
    return sorted(set(rows))
