"""A text as one byte a character, in a form that is the same however the text was encoded.

Line ends, kinds of space, quotes, dashes and accents are folded, so CRLF, no-break spaces and
decomposed umlauts cannot change what the network sees.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.text.words import Ints, code_points

Bytes = NDArray[np.uint8]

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
_BASIC_PLANE = 0x10000
_STEP = 1 << 20


class Spelling(NamedTuple):
    """Symbols, the words in them, and the index that each of these words has in the original."""

    symbols: Bytes
    starts: Ints
    ends: Ints
    origins: Ints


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
    return np.array([_symbol(chr(code)) for code in range(_BASIC_PLANE)], dtype=np.uint8)


def _translate(text: str) -> Bytes:
    symbols = np.zeros(len(text) + 2 * MARGIN, dtype=np.uint8)
    for first in range(0, len(text), _STEP):
        codes = code_points(text[first : first + _STEP + 1])
        part = symbols[MARGIN + first : MARGIN + first + len(codes)]
        _table().take(codes, mode="clip", out=part)
        for rare in np.flatnonzero(codes >= _BASIC_PLANE).tolist():
            part[rare] = _symbol(text[first + rare])
        if "\r" in text[first : first + _STEP]:
            part[:-1][(codes[:-1] == 13) & (codes[1:] == 10)] = _INVISIBLE
    return symbols


def _keep(spelling: Spelling, kept: NDArray[np.bool_]) -> Spelling:
    counts = np.cumsum(kept, dtype=np.int32)
    starts, ends = (counts[edges - 1].astype(np.int64) for edges in (spelling.starts, spelling.ends))
    return Spelling(spelling.symbols[kept], starts, ends, spelling.origins)


def _without_invisibles(spelling: Spelling) -> Spelling:
    visible = spelling.symbols != _INVISIBLE
    if visible.all():
        return spelling
    symbols, starts, ends, origins = _keep(spelling, visible)
    apart = starts[1:] > ends[:-1]  # the halves of a word around a soft hyphen or an accent now touch
    first, last = np.append(True, apart), np.append(apart, True)
    return Spelling(symbols, starts[first], ends[last], origins[first])


def _with_single_spaces(spelling: Spelling) -> Spelling:
    symbols = spelling.symbols
    white = (symbols == SPACE) | (symbols == BREAK)
    repeated = np.append(False, white[1:] & white[:-1])
    runs = np.flatnonzero(repeated[1:] != repeated[:-1])
    if not len(runs):
        return spelling
    first, last = runs[0::2], runs[1::2]
    breaks_so_far = np.cumsum(symbols == BREAK, dtype=np.int32)
    breaks = np.minimum(breaks_so_far[last] - breaks_so_far[first - 1], 2)
    del breaks_so_far
    indented = (breaks > 0) & (symbols[last] == SPACE) & (symbols[last - 1] == SPACE)
    symbols[first] = SPACE + breaks + 2 * indented
    return _keep(spelling, ~repeated)


def spell(text: str, starts: Ints, ends: Ints) -> Spelling:
    """The folded form of a text with at least one word, given where its words start and end."""
    spelling = Spelling(_translate(text), starts + MARGIN, ends + MARGIN, np.arange(len(starts)))
    return _with_single_spaces(_without_invisibles(spelling))
