"""Words, the gaps between them, and where a sentence is cut inside a gap.

Gap `g` lies between word `g - 1` and word `g`, so a text of n words has the gaps 1 to n - 1.
A boundary is stored as an offset, the end of the word before its gap, and compared as a gap.
static/js/text/words.js repeats `cut_between` and `is_joiner` for the browser; a test holds them together.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Span = tuple[int, int]

WORD = re.compile(r"[^\W_]+")
SOFT_HYPHEN = "\u00ad"
BASIC_PLANE = 0x10000

_CHUNK = re.compile(r"\S+")
_OPENERS = "([{„‚§¶•◦▪‣·"
_STOPS = ".:;?!"
_UNITS = "%‰€$£"
_CLOSERS = _STOPS + _UNITS + ",)]}“”‘’»"
# Straight behind a stop, these marks close a quotation in one language and open it in another.
_EITHER_WAY = re.compile(r'(\S*[.:;?!][.:;?!)\]«»“”"]{0,3}?)(?:[«»“"][(\[§]*|«[ \xa0\u202f]+)')
_OPENING_QUOTE = re.compile(r'„|(?<![^\s(\[])«|[«»“"][^\s.,:;?!)\]«»“”"]')
_QUOTE_REACH = 2000  # characters


@cache
def _word_characters() -> NDArray[np.bool_]:
    # One spare entry stands for every character beyond the basic plane.
    return np.array([chr(code).isalnum() for code in range(BASIC_PLANE)] + [False])


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def beyond_basic_plane(codes: NDArray[np.uint32]) -> list[int]:
    """The places of the few characters that a table of the basic plane lacks."""
    return (codes >= BASIC_PLANE).nonzero()[0].tolist() if codes.max() >= BASIC_PLANE else []


def _word_edges(text: str) -> Ints:
    """Start, end, start, end, ... of every match of WORD, some ten times faster than the pattern."""
    inside = np.zeros(len(text) + 2, dtype=np.bool_)
    step = 1 << 20
    for first in range(0, len(text), step):
        codes = code_points(text[first : first + step])
        part = _word_characters().take(codes, mode="clip")
        for rare in beyond_basic_plane(codes):
            part[rare] = text[first + rare].isalnum()
        inside[first + 1 : first + 1 + len(part)] = part
    return np.flatnonzero(inside[1:] != inside[:-1])


@lru_cache(maxsize=4096)
def is_joiner(gap: str) -> bool:
    """Whether the text of a gap only holds one written word together: soft hyphens or combining marks."""
    if gap.startswith(SOFT_HYPHEN):
        gap = gap.rstrip()  # a word hyphenated at the end of a line
    return all(char == SOFT_HYPHEN or unicodedata.category(char).startswith("M") for char in gap)


@lru_cache(maxsize=4096)
def cut_in(gap: str) -> Span:
    """Where, within the text of a gap, one sentence ends and the next one starts."""
    end, stopped = 0, False
    last_line_break = gap.rfind("\n")
    first_line_break = gap.find("\n")
    for chunk in _CHUNK.finditer(gap):
        signs, start = chunk.group(), chunk.start()
        if start == 0:
            if chunk.end() == len(gap):  # no white space at all
                end = next((at for at, sign in enumerate(signs) if sign in _OPENERS), len(signs))
                break
            end = len(signs.rstrip(_OPENERS))
            if end < len(signs):
                break
        elif chunk.end() == len(gap):
            break  # it leans on the next word
        elif start < first_line_break and signs[-1] not in _OPENERS:
            end = chunk.end()
        elif signs[0] in _OPENERS and (stopped or signs[-1] not in _STOPS) and start > first_line_break:
            break
        elif 0 <= first_line_break < start:
            if (start > last_line_break and signs[0] not in _UNITS) or signs.strip(_CLOSERS + "…"):
                break
            end = chunk.end()
        elif signs[-1] in _CLOSERS:
            end = chunk.end()
        stopped = stopped or any(sign in _STOPS for sign in signs)
    return end, len(gap) - len(gap[end:].lstrip())


def _either_way(gap: str) -> int:
    """Where a gap has a quotation mark that may close or open, or 0."""
    found = _EITHER_WAY.fullmatch(gap) if len(gap) < 12 else None
    return found.end(1) if found else 0


@lru_cache(maxsize=4096)
def _fixed_cut(gap: str) -> Span | None:
    """The cut, where the text around the gap has no say in it."""
    return None if _either_way(gap) else cut_in(gap)


def cut_between(text: str, left: int, right: int) -> Span:
    """As `cut_in`, for the gap between two offsets. A quotation mark closes only if a quotation is open."""
    gap = text[left:right]
    if at := _either_way(gap):
        family = "«»" if gap[at] in "«»" else '"„“”'
        last = max(text.rfind(sign, max(0, left - _QUOTE_REACH), left + at) for sign in family)
        if last < 0 or not _OPENING_QUOTE.match(text, last):
            return at, at
    return cut_in(gap)


class Words:
    """The words of one text, and conversions between offsets, gaps and sentences."""

    def __init__(self, text: str) -> None:
        self.text = text
        edges = _word_edges(text)
        self.starts: Ints = edges[0::2].copy()
        self.ends: Ints = edges[1::2].copy()

    def __len__(self) -> int:
        return len(self.starts)

    def gap_text(self, gap: int) -> str:
        return self.text[self.ends[gap - 1] : self.starts[gap]]

    def gaps(self, offsets: Iterable[int]) -> list[int]:
        """The sorted, distinct gaps that marks at these offsets stand for. The text's two ends are none."""
        gaps = np.searchsorted(self.starts, np.fromiter(offsets, np.int64))
        gaps = gaps[(gaps > 0) & (gaps < len(self))]
        found = set()
        for gap, end in zip(gaps.tolist(), self.ends[gaps - 1].tolist(), strict=True):
            if self.text[end] >= SOFT_HYPHEN:  # no joiner starts with a lower character
                while gap < len(self) and is_joiner(self.gap_text(gap)):
                    gap += 1
            found.add(gap)
        return sorted(found - {len(self)})

    def offsets(self, gaps: Iterable[int]) -> list[int]:
        """The offset under which a boundary at each gap is stored."""
        return self.ends[np.fromiter(gaps, np.int64) - 1].tolist()

    def boundaries(self, offsets: Iterable[int]) -> list[int]:
        """Any marks as stored boundaries: sorted, distinct, each at the end of a word."""
        return self.offsets(self.gaps(offsets))

    def sentences(self, gaps: Iterable[int]) -> list[Span]:
        """The spans that cuts at these sorted gaps leave. They cover all but white space."""
        text = self.text
        start, last = len(text) - len(text.lstrip()), len(text.rstrip())
        cuts = np.fromiter(gaps, np.int64)
        spans = []
        for left, right in zip(self.ends[cuts - 1].tolist(), self.starts[cuts].tolist(), strict=True):
            end, following = _fixed_cut(text[left:right]) or cut_between(text, left, right)
            spans.append((start, left + end))
            start = left + following
        return [*spans, (start, last)] if last else []

    def touched(self, spans: Iterable[Span]) -> list[Span]:
        """For each span, the words that it shares a character with, as (first, one past the last)."""
        edges = np.array(list(spans), dtype=np.int64).reshape(-1, 2)
        firsts = np.searchsorted(self.ends, edges[:, 0], side="right")
        return list(zip(firsts.tolist(), np.searchsorted(self.starts, edges[:, 1]).tolist(), strict=True))

    def inside(self, spans: Iterable[Span]) -> list[Span]:
        """For each span, the words that start in it, as (first, one past the last)."""
        edges = np.searchsorted(self.starts, np.array(list(spans), dtype=np.int64).reshape(-1, 2))
        return [(first, last) for first, last in edges.tolist()]
