"""Following a correction reaches into details, which name a link's target or the span that one replaces."""

from annotator.kinds import moving
from annotator.kinds.moving import Row
from annotator.kinds.spans import shapes
from segmenters.text.moves import Moves
from segmenters.text.words import Words

tidied = shapes.tidied


def mark(moves: Moves, words: Words, row: Row) -> Row | None:
    moved = moving.mark(moves, words, row)
    if moved is None or len(row.detail) < 3:
        return moved
    *before, start, end, label = row.detail  # each longer detail ends with that other span
    shapes.require_numbers([start, end], 2)
    other = moving.stretch(moves, words, (start, end))
    return other and moved._replace(detail=(*before, *other, label))
