"""Words and single signs. Blanks count for nothing, so "Abs. 2, Satz" reads as "Abs . 2 , Satz" does."""

import re
import unicodedata
from collections import defaultdict
from itertools import count

import numpy as np

from segmenters.text.words import SOFT_HYPHEN, Ints, code_points

# What lies before a token. JOINED is for the hyphen of a compound, which is no dash.
NOTHING, LINE_BREAK, BLANK_LINE, JOINED = GAPS = range(4)

_TOKEN = re.compile(
    r"([^\W_]+(?:(?:\u00ad[ \t\r]*\n[ \t]*(?=\w)|[\u0300-\u036f\u00ad]+)[^\W_]*)*|[^\s\ufeff])"
)
_HYPHEN = re.compile(r"[-‐‑](?<=[^\W\d_].)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PLAIN = str.maketrans("‐‑–—‒", "-----", SOFT_HYPHEN + " \t\r\n")
_DIGITS = str.maketrans("123456789", "0" * 9)
_REPEATS = re.compile(r"(.)\1{2,}")


class Tokens:
    def __init__(self, text: str) -> None:
        parts = _TOKEN.split(text)
        edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        self.starts: Ints = edges[:-1:2]
        self.ends: Ints = edges[1::2]
        seen: dict[str, int] = defaultdict(count().__next__)
        self.ids: Ints = np.fromiter(map(seen.__getitem__, parts[1::2]), np.int64, len(self.ends))
        self.vocabulary = list(seen)
        breaks = np.searchsorted(self.starts, np.flatnonzero(code_points(text) == ord("\n")))
        self.gaps: Ints = np.bincount(breaks, minlength=len(self) + 1)[: len(self)].clip(max=BLANK_LINE)
        self.gaps[:1] = BLANK_LINE
        self.gaps[np.searchsorted(self.starts, [match.start() for match in _HYPHEN.finditer(text)])] = JOINED

    def __len__(self) -> int:
        return len(self.ids)

    def strings(self) -> list[str]:
        return [self.vocabulary[at] for at in self.ids.tolist()]


def plain(token: str) -> str:
    """In NFC, without soft hyphens, and with one sign for all dashes."""
    return unicodedata.normalize("NFC", token.translate(_PLAIN)) or token


def normal(token: str) -> str:
    """The form under which a token is known. Of a number, only its length counts, or that it is a year."""
    return "2000" if _YEAR.fullmatch(token) else plain(token).translate(_DIGITS)


def shape(word: str) -> str:
    """Xxx for "Urteil", and XXxxXX for "BVerwGE"."""
    kinds = ("X" if char.isupper() else "x" if char.isalpha() else char for char in word[:40])
    return _REPEATS.sub(r"\1\1", "".join(kinds))
