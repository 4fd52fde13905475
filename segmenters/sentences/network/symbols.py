"""A text as one byte a character, in a form that is the same however the text was encoded.

Line ends, kinds of space, quotes, dashes and accents are folded, so CRLF, no-break spaces and
decomposed umlauts cannot change what the network sees.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.text.words import BASIC_PLANE, Ints, beyond_basic_plane, code_points

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

# A run of white space becomes one of these. 0 is the nothing before and after the text.
SPACE, BREAK, BLANK_LINE, INDENTED_BREAK, INDENTED_BLANK_LINE = 1, 2, 3, 4, 5
_SIGNS = [
    *(".", "?", "!", ":", ";", "…", "]", ")", "[", "(", ",", "§", "/", "+", "&", "=", "_", "@", "%‰", "€$£"),
    *('"„“”«»‟', "'‚‘’‹›´`", "-‐‑‒–—―−", "•◦▪‣·*●■►→\uf0b7\uf0a7", "<{", ">}", "|", "†"),
]
SIGN = {sign: 8 + number for number, group in enumerate(_SIGNS) for sign in group}
OTHER_SIGN = 63
DIGIT, RAISED_DIGIT, LOWER, UPPER = 64, 96, 128, 160  # each the first of a range of 32
COUNT = 192
MARGIN = 8  # zeros at both ends, so that eight bytes can be read at any word

_INVISIBLE = 255
_STEP = 1 << 20


class Spelling(NamedTuple):
    """Symbols, the words in them, and the index that each of these words has in the original."""

    symbols: Bytes
    starts: Ints
    ends: Ints
    origins: Ints


def is_lower(symbols: Bytes) -> NDArray[np.bool_]:
    return symbols >> 5 == LOWER >> 5


def _symbol(char: str) -> int:
    if char.isspace():
        return BREAK if char in "\n\r\v\f\x85\u2028\u2029" else SPACE
    if char in SIGN:
        return SIGN[char]
    if not char.isalnum():
        return _INVISIBLE if unicodedata.category(char) in ("Mn", "Mc", "Me", "Cf") else OTHER_SIGN
    if not char.isalpha():
        return (DIGIT if char.isdecimal() else RAISED_DIGIT) + unicodedata.digit(char, 10)
    plain = unicodedata.normalize("NFD", char)[0].lower()
    letter = ord(plain) - ord("a") if "a" <= plain <= "z" else 26 if plain == "ß" else 27
    return (UPPER if char.isupper() else LOWER) + letter


@cache
def _table() -> Bytes:
    return np.array([_symbol(chr(code)) for code in range(BASIC_PLANE)], dtype=np.uint8)


def _translate(text: str) -> Bytes:
    symbols = np.zeros(len(text) + 2 * MARGIN, dtype=np.uint8)
    for first in range(0, len(text), _STEP):
        codes = code_points(text[first : first + _STEP + 1])
        part = symbols[MARGIN + first : MARGIN + first + len(codes)]
        _table().take(codes, mode="clip", out=part)
        for rare in beyond_basic_plane(codes):
            part[rare] = _symbol(text[first + rare])
        if "\r" in text[first : first + _STEP]:
            part[:-1][(codes[:-1] == 13) & (codes[1:] == 10)] = _INVISIBLE
    return symbols


def _without(spelling: Spelling, dropped: NDArray[np.bool_]) -> Spelling:
    """Without these symbols, of which none lies in a word."""
    symbols, starts, ends, origins = spelling
    moved = np.bincount(starts.searchsorted(dropped.nonzero()[0]), minlength=len(starts) + 1)[:-1].cumsum()
    return Spelling(symbols[~dropped], starts - moved, ends - moved, origins)


def _without_invisibles(spelling: Spelling) -> Spelling:
    if spelling.symbols.max() < _INVISIBLE:
        return spelling
    symbols, starts, ends, origins = _without(spelling, spelling.symbols == _INVISIBLE)
    apart = starts[1:] > ends[:-1]  # the halves of a word around a soft hyphen or an accent now touch
    first, last = np.append(True, apart), np.append(apart, True)
    return Spelling(symbols, starts[first], ends[last], origins[first])


def _with_single_spaces(spelling: Spelling) -> Spelling:
    symbols = spelling.symbols
    white = (symbols == SPACE) | (symbols == BREAK)
    repeated = np.zeros_like(white)
    np.logical_and(white[1:], white[:-1], out=repeated[1:])
    runs = (repeated[1:] != repeated[:-1]).nonzero()[0]
    if not len(runs):
        return spelling
    first, last = runs[0::2], runs[1::2]
    every_break = (symbols == BREAK).nonzero()[0]
    breaks = np.minimum(every_break.searchsorted(last + 1) - every_break.searchsorted(first), 2)
    indented = (breaks > 0) & (symbols[last] == SPACE) & (symbols[last - 1] == SPACE)
    symbols[first] = SPACE + breaks + 2 * indented
    return _without(spelling, repeated)


def spell(text: str, starts: Ints, ends: Ints) -> Spelling:
    """The folded form of a text with at least one word, given where its words start and end."""
    spelling = Spelling(_translate(text), starts + MARGIN, ends + MARGIN, np.arange(len(starts)))
    return _with_single_spaces(_without_invisibles(spelling))
