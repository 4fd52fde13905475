"""Finds how one document numbers its parts, and cuts at them. Needs no training.

A pattern is the start of a line with its number taken out, such as "§ _", "(_)" or "Artikel _". It belongs to
the document's template if its numbers count up. That tells the heading "§ 7" from a citation of § 7 which
the line wrapping happened to put first.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segmenters.base import Candidates, Segmenter, certain
from segmenters.method import Files, Settings
from segmenters.sentences.layout import Line, lines_of
from segmenters.text.tokens import STOPS
from segmenters.text.words import Words

_NUMBERING = re.compile(
    r"""(?P<before>§\s*|[(\[]|[A-ZÄÖÜ]\w{1,20}\.?\s+|(?:\d{1,2}\.){1,3}(?=\d))?
    (?:(?P<arabic>\d{1,4})[a-z]?|(?P<roman>[IVX]{1,6})|(?P<letter>[A-Za-z])(?P<again>(?P=letter)?)(?=[.)]))
    (?P<after>[.)\]]|\b)(?![\d/,]|\w\.|\.\d)""",
    re.VERBOSE,
)
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10}
_NEIGHBOURS = 3  # how many lines of the same pattern may lie between two that count up
_SURE = 0.9


class _Numbered(NamedTuple):
    line: int
    value: int
    length: int  # of the numbering


def _value(match: re.Match[str]) -> int:
    if match["arabic"]:
        return int(match["arabic"])
    if match["letter"]:
        return ord(match["letter"].lower()) - ord("a") + 1
    digits = [_ROMAN_DIGITS[char] for char in match["roman"]]
    return sum(
        -digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True)
    )


def _runs_on(line: Line) -> bool:
    """Whether a line is full and has no mark at its end, so that the next one only continues it."""
    return not line.is_short and line.text.rstrip(')"“”')[-1:] not in STOPS


def _patterns(lines: Sequence[Line]) -> Iterator[list[_Numbered]]:
    """For each pattern of the template, the lines that it numbers."""
    found: dict[tuple[object, ...], list[_Numbered]] = defaultdict(list)
    for index, line in enumerate(lines):
        if (match := _NUMBERING.match(line.text)) and not (index and _runs_on(lines[index - 1])):
            before = re.sub(r"\d+", "0", match["before"] or "").strip()
            letter = match["letter"] and (match["letter"].isupper(), bool(match["again"]))
            pattern = (before, bool(match["roman"]), letter, match["after"])
            found[pattern].append(_Numbered(index, _value(match), match.end()))
    for numbered in found.values():
        values = [entry.value for entry in numbered]
        counting = [
            entry
            for at, entry in enumerate(numbered)
            if entry.value - 1 in values[max(0, at - _NEIGHBOURS) : at]
            or entry.value + 1 in values[at + 1 : at + 1 + _NEIGHBOURS]
        ]
        if counting and 2 * len(counting) >= len(numbered):
            yield counting


def _is_heading(lines: Sequence[Line], entry: _Numbered) -> bool:
    line, following = lines[entry.line], lines[entry.line + 1 : entry.line + 2]
    is_bare_number = entry.length == len(line.text) and line.text[-1].isdigit()
    is_title = entry.length < len(line.text) and line.is_title
    return (is_bare_number or is_title) and bool(following) and not following[0].text[0].islower()


def structure(words: Words) -> dict[int, float]:
    """The probability of a boundary at each gap that the document's template has a view on."""
    lines = lines_of(words.text)
    cuts, joins = [], []
    for numbered in _patterns(lines):
        headings = {entry.line for entry in numbered if _is_heading(lines, entry)}
        for entry in numbered:
            line = lines[entry.line]
            # The first item of a list goes on with the words that introduce it.
            introduced = entry.line and entry.value == 1 and lines[entry.line - 1].text[-1] not in STOPS
            if not introduced or line.text[entry.length :].lstrip()[:1].isupper() or entry.line in headings:
                cuts.append(line.start)
            joins.append(line.start + entry.length)
            if entry.line in headings and 2 * len(headings) >= len(numbered):
                cuts.append(line.end)
                title = lines[entry.line + 1]
                if line.text[0].isalpha() and entry.length == len(line.text) and title.is_title:
                    cuts.append(title.end)
    return dict.fromkeys(words.gaps(joins), 1 - _SURE) | dict.fromkeys(words.gaps(cuts), _SURE)


class Template(Segmenter):
    """Alone it gives the numbered parts and their headings. With another method, that one finds the rest."""

    def __init__(self, inner: Segmenter | None = None) -> None:
        self.inner = inner

    def for_language(self, language: str | None) -> "Template":
        inner = self.inner and self.inner.for_language(language)
        return self if inner is self.inner else Template(inner)

    def candidates(self, words: Words) -> Candidates:
        found = self.inner.candidates(words) if self.inner else certain([])
        return found.overruled(structure(words))


def load(files: Files, settings: Settings) -> Template:
    return Template()
