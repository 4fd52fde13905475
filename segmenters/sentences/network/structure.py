"""A text's lines, the numbers and letters that label a paragraph or an item, and the outline they give."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.network import symbols as sym
from segmenters.sentences.network.symbols import SIGN, Spelling
from segmenters.text.words import Ints

Flags = NDArray[np.bool_]

NEAR_LINES = 24  # on each side: layout is judged locally, since one document can mix several
LONGEST_ASIDE = 400  # symbols, after which a bracket or a quotation counts as closed
BULLET = np.isin(np.arange(sym.COUNT), (SIGN["-"], SIGN["•"]))

_WIDTH_SAMPLE = np.arange(-NEAR_LINES, NEAR_LINES + 1)
_LINES_PER_WIDTH = 8
_LONGEST_LABEL = 8  # symbols, as in "12.3.4.)"
_AHEAD = np.arange(1, _LONGEST_LABEL + 1)
_ROMAN = np.isin(np.arange(sym.COUNT), [sym.UPPER + ord(one) - ord("a") for one in "ivx"])


class Lines(NamedTuple):
    edges: Ints  # the places of the line breaks, and of the nothing at both ends of the text
    lengths: Ints
    widths: Ints  # for each line, the length that a tenth of the lines near it exceed

    @property
    def breaks(self) -> Ints:
        return self.edges[1:-1]


class Labels(NamedTuple):
    """For each word, whether a label such as "12", "b)", "2.º", "*39" or "IV." starts or has just ended."""

    starts: Flags
    ended: Flags


def _usual_widths(lengths: Ints) -> Ints:
    centres = np.arange(_LINES_PER_WIDTH // 2, len(lengths) + _LINES_PER_WIDTH, _LINES_PER_WIDTH)
    sample = centres[:, None] + _WIDTH_SAMPLE
    real = (sample >= 0) & (sample < len(lengths))
    near = np.sort(lengths.take(sample, mode="clip") * real, axis=1)
    widths = near[np.arange(len(near)), -1 - real.sum(axis=1) // 10]
    return np.maximum(widths, 1).repeat(_LINES_PER_WIDTH)[: len(lengths)]


def find_lines(symbols: sym.Bytes) -> Lines:
    breaks = ((symbols >= sym.BREAK) & (symbols <= sym.INDENTED_BLANK_LINE)).nonzero()[0]
    edges = np.concatenate(([sym.MARGIN - 1], breaks, [len(symbols) - sym.MARGIN]))
    lengths = edges[1:] - edges[:-1]
    return Lines(edges, lengths, _usual_widths(lengths))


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
    bullet = BULLET.take(symbols[starts[following] - 2])
    return [after, before, broken & ~after & (room | pause | before | bullet)]
