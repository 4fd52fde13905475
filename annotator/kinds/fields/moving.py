"""An answer is about the whole document, so it stays when its supporting words go."""

from annotator.kinds import moving
from annotator.kinds.fields.form import NO_WORDS
from annotator.kinds.moving import Row
from segmenters.text.moves import Moves
from segmenters.text.words import Words

tidied = moving.tidied


def mark(moves: Moves, words: Words, row: Row) -> Row | None:
    return moving.mark(moves, words, row) or row._replace(start=NO_WORDS[0], end=NO_WORDS[1])
