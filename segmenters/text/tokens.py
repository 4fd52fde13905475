"""The thesis's aggressive tokeniser: words, single signs and line breaks, with no abbreviations."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmenters.text.words import SOFT_HYPHEN, Ints, Words, cut_in, is_joiner

Flags = NDArray[np.bool_]

NEWLINE = "\n"
STOPS = frozenset(".:;?!")
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
QUOTES = frozenset("\"'„“”‚‘’»«›‹")

_TOKEN = re.compile(r"[^\W_]+(?:[\u0300-\u036f\u00ad]+[^\W_]*)*|\r\n?|\n|[^\s\ufeff]")
_NO_SPACE_BEFORE = STOPS | CLOSING | {",", "“", "”", NEWLINE}
_NO_SPACE_AFTER = OPENING | {"„", NEWLINE}


def tokenise(text: str) -> list[str]:
    """The tokens of a text, as they are written there. Only white space other than line breaks is lost."""
    return _TOKEN.findall(text)


def detokenise(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """A text with the usual spacing for tokens from any tokeniser, and where each of them starts in it."""
    parts, starts, length, previous = [], [], 0, NEWLINE
    for token in tokens:
        space = "" if token in _NO_SPACE_BEFORE or previous in _NO_SPACE_AFTER else " "
        parts.append(space + token)
        starts.append(length + len(space))
        length, previous = length + len(parts[-1]), token
    return "".join(parts), starts


def signature(token: str) -> str:
    """Each character as N (digit), C (upper case), c (any other letter) or S (sign)."""
    return "".join(
        "N" if char.isnumeric() else "C" if char.isupper() else "c" if char.isalpha() else "S"
        for char in token
    )


def _plain(token: str) -> str:
    if token[0] == "\r":
        return NEWLINE
    return unicodedata.normalize("NFC", token.replace(SOFT_HYPHEN, "")) or token


class Tokens:
    """The tokens of one text as arrays. A token belongs to the gap after the last word at or before it."""

    def __init__(self, words: Words) -> None:
        self.words = words
        edges = np.fromiter((at for match in _TOKEN.finditer(words.text) for at in match.span()), np.int64)
        self.starts, self.ends = edges[0::2], edges[1::2]
        self.gaps: Ints = np.searchsorted(words.starts, self.ends)
        seen: dict[str, int] = {}
        self.ids: Ints = np.fromiter(
            (seen.setdefault(match.group(), len(seen)) for match in _TOKEN.finditer(words.text)), np.int64
        )
        self.vocabulary = [_plain(token) for token in seen]  # in NFC, and without soft hyphens

    def __len__(self) -> int:
        return len(self.ids)

    def values(self, function: Callable[[str], Any], dtype: type = object) -> NDArray[Any]:
        """What a function says of each token. It is asked once for each different one."""
        return np.array([function(token) for token in self.vocabulary], dtype=dtype)[self.ids]

    def where(self, test: Callable[[str], bool]) -> Flags:
        return self.values(test, bool)

    @cached_property
    def newlines(self) -> Flags:
        return self.where(NEWLINE.__eq__)

    @cached_property
    def lines(self) -> Ints:
        """The number of each token's line. A line break belongs to the line that it ends."""
        return np.cumsum(self.newlines) - self.newlines

    def places(self, everywhere: bool = False) -> tuple[Ints, Ints]:
        """The gaps for a model to judge, and for each the token that would end the sentence.

        Unless `everywhere`, only gaps with a line break or a sign other than a comma: nearly every boundary.
        """
        words = self.words
        chosen = self.gaps if everywhere else self.gaps[self.where(lambda t: not t[0].isalnum() and t != ",")]
        gaps = cuttable(words, chosen)
        cuts = [cut_in(words.gap_text(gap))[0] for gap in gaps.tolist()]
        return gaps, np.searchsorted(self.starts, words.ends[gaps - 1] + np.array(cuts, np.int64)) - 1


def cuttable(words: Words, gaps: Ints) -> Ints:
    """Those of the gaps where a boundary can be, sorted and distinct."""
    inner = np.unique(gaps[(gaps > 0) & (gaps < len(words))]).tolist()
    return np.array([gap for gap in inner if not is_joiner(words.gap_text(gap))], dtype=np.int64)
