"""The classes of tokens that a window rule can name in angle brackets."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from segmenters.sentences.abbreviations import ABBREVIATIONS, STARTERS
from segmenters.sentences.layout import Line, lines_of
from segmenters.text.tokens import CLOSING, NEWLINE, OPENING, QUOTES, STOPS, Flags, Tokens
from segmenters.text.words import Span

_ROMAN = re.compile(r"[IVX]{1,6}")
_ATTACHED = re.compile(r"(?<=[^\W_][^\w\s])[^\W_]")  # as in "example.org" or "1.2"
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]{0,100}\)){0,600}\)")

_BY_SPELLING: dict[str, Callable[[str], bool]] = {
    "any": lambda token: True,
    "word": lambda token: token[0].isalnum(),
    "upper": lambda token: token[0].isupper(),
    "lower": lambda token: token[0].islower(),
    "number": lambda token: token[0].isdigit(),
    "year": lambda token: len(token) == 4 and token.isdigit(),
    "roman": lambda token: bool(_ROMAN.fullmatch(token)),
    "letter": lambda token: len(token) == 1 and token.isalpha(),
    "abbreviation": lambda token: token in ABBREVIATIONS or token.endswith("str"),
    "starter": lambda token: token.lstrip("0123456789⁰¹²³⁴⁵⁶⁷⁸⁹") in STARTERS,  # after a sentence number too
    "stop": STOPS.__contains__,
    "sign": lambda token: not token[0].isalnum() and token != NEWLINE,
    "bracket": (OPENING | CLOSING).__contains__,
    "quote": QUOTES.__contains__,
    "newline": NEWLINE.__eq__,
}

# Each gives the stretch of a line in which a token of the class starts.
_BY_LINE: dict[str, Callable[[Line], Span | None]] = {
    "item": lambda line: (line.start, line.start + 1) if line.is_item else None,
    "label": lambda line: (line.start + line.label.startswith("("), line.start + len(line.label)),
    "heading": lambda line: (line.start, line.end) if line.is_title and line.text[0] == "§" else None,
    "page": lambda line: (line.start, line.end) if line.is_page_number else None,
}

CLASSES = (*_BY_SPELLING, *_BY_LINE, "break", "attached", "bracketed")
LINE_BREAK_CLASSES = ("newline", "break")


class TokenClasses:
    """Which tokens of one text belong to a class, or are a given word. Each answer is worked out once."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._known: dict[str, Flags] = {}

    def __getitem__(self, item: str) -> Flags:
        if len(item) > 2 and item[0] == "<":
            if item not in self._known:
                self._known[item] = self._members(item[1:-1])
            return self._known[item]
        return np.isin(self.tokens.ids, self._ids.get(item, []))

    @cached_property
    def _ids(self) -> dict[str, list[int]]:
        ids: dict[str, list[int]] = {}
        for number, token in enumerate(self.tokens.vocabulary):
            ids.setdefault(token, []).append(number)
        return ids

    @cached_property
    def _lines(self) -> list[Line]:
        return lines_of(self.tokens.words.text)

    def _members(self, name: str) -> Flags:
        tokens = self.tokens
        if name in _BY_SPELLING:
            return tokens.where(_BY_SPELLING[name])
        if name in _BY_LINE:
            return self._within(filter(None, map(_BY_LINE[name], self._lines)))
        if name == "break":
            ends = [line.end for line in self._lines if line.is_short]
            return np.isin(np.arange(len(tokens)), np.searchsorted(tokens.starts, ends))
        if name == "attached":
            return self._within(match.span() for match in _ATTACHED.finditer(tokens.words.text))
        inside = (match.span() for match in _BRACKETED.finditer(tokens.words.text))
        return self._within((start + 1, end - 1) for start, end in inside)

    def _within(self, spans: Iterable[Span]) -> Flags:
        edges = np.array(list(spans), dtype=np.int64).ravel()
        return np.searchsorted(edges, self.tokens.starts, side="right") % 2 == 1
