"""Numbers and letters that label a paragraph or an item, and the line breaks that outline a text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network import symbols as sym
from segmenters.sentences.network.symbols import SIGN, Spelling
from segmenters.text.words import Ints

Flags = NDArray[np.bool_]

_LONGEST_LABEL = 8  # symbols, as in "12.3.4.)"
_AHEAD = np.arange(1, _LONGEST_LABEL + 1)
_ROMAN = np.isin(np.arange(sym.COUNT), [sym.UPPER + ord(one) - ord("a") for one in "ivx"])
_BULLET = np.isin(np.arange(sym.COUNT), (SIGN["-"], SIGN["•"]))


class Labels(NamedTuple):
    """For each word, whether a label such as "12", "b)", "2.º", "*39" or "IV." starts or has just ended."""

    starts: Flags
    ended: Flags


def _white(symbols: sym.Bytes) -> Flags:
    return symbols <= sym.INDENTED_BLANK_LINE


def find_labels(spelling: Spelling, following: Ints) -> Labels:
    """The labels that open the text, or stand right after one of these candidates."""
    symbols, starts, ends, _ = spelling
    words = np.append(0, following)
    start, length = starts[words], ends[words] - starts[words]
    first, last, after = symbols[start], symbols[ends[words] - 1], symbols[ends[words]]
    number = (first < sym.LOWER) & (length <= 4)
    roman = (last >= sym.UPPER) & _ROMAN.take(first)
    bracketed = (length <= 3) & (after == SIGN[")"])
    # "Abs. 1" is a citation, and too common to be worth a second candidate.
    before = np.maximum(words - 1, 0)
    cited = (start - ends[before] == 2) & (symbols[start - 1] == sym.SPACE)
    cited &= (ends[before] - starts[before] <= 4) & (after == sym.SPACE)
    chosen = (number | (length == 1) | (roman & (length <= 5)) | bracketed) & ~cited
    words, start = words[chosen], start[chosen]
    white = _white(symbols.take(start[:, None] + _AHEAD, mode="clip"))
    next_words = starts.searchsorted(start + white.argmax(axis=1) + 1)
    whole = white.any(axis=1) & (next_words < len(starts))
    words, next_words = words[whole], next_words[whole]
    # What is left must end in a label too, unlike "l'enfant" and "1-fach", and in no comma.
    end = ends[next_words - 1]
    short = (end - starts[next_words - 1] <= 2) | (next_words == words + 1) | (symbols[end - 1] < sym.LOWER)
    short &= symbols[end] != SIGN[","]
    found = Labels(np.zeros(len(starts), dtype=np.bool_), np.zeros(len(starts), dtype=np.bool_))
    found.starts[words[short]] = found.ended[next_words[short]] = True
    return found


def with_labels(spelling: Spelling, following: Ints, labels: Labels) -> Ints:
    """These candidates, and the words that may begin a sentence after a label."""
    symbols, starts, ends, _ = spelling
    words = np.flatnonzero(labels.ended)
    opens = (symbols[starts[words]] >= sym.UPPER) | (symbols[ends[words - 1]] == SIGN[")"])
    marked = np.zeros(len(starts), dtype=np.bool_)
    marked[following] = marked[words[opens]] = True
    return np.flatnonzero(marked)


def describe(spelling: Spelling, following: Ints, labels: Labels, broken: Flags, room: Flags) -> list[Flags]:
    """Whether a label precedes each candidate, whether one follows, and whether it is part of the outline.

    The outline is the line breaks that are probably meant: those around headings, paragraphs and items.
    """
    symbols, starts, ends, _ = spelling
    after, before = labels.ended[following], labels.starts[following]
    sign = symbols[ends[following - 1]]
    pause = ((sign >= SIGN["."]) & (sign <= SIGN[";"])) | (sign == SIGN[","])
    bullet = _BULLET.take(symbols[starts[following] - 2])
    return [after, before, broken & ~after & (room | pause | before | bullet)]
