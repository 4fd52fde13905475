"""The feature extractors of the thesis's table 4.4 and three more, each over a window of tokens."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.errors import SatzwerkError
from segmenters.sentences.abbreviations import ABBREVIATIONS
from segmenters.sentences.layout import Line, lines_of
from segmenters.text.tokens import CLOSING, NEWLINE, OPENING, STOPS, Tokens, signature
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

WIDEST_WINDOW = 20
_CHUNK = 2000  # places in one sequence, which bounds the memory that their features take
_LONGEST = 30  # characters of a token, or tokens of a line, that are told apart

Extractor = Callable[[Tokens], NDArray[Any]]  # a value for each token; False gives no feature


def _special(token: str) -> str:
    if token[0].isalnum():
        return "No"
    for name, members in (("End", STOPS), ("Open", OPENING), ("Close", CLOSING), ("Newline", {NEWLINE})):
        if token in members:
            return name
    return "S"


def _by_spelling(function: Callable[[str], object]) -> Extractor:
    return lambda tokens: tokens.values(function)


def _words_per_line(tokens: Tokens) -> NDArray[Any]:
    return np.minimum(np.bincount(tokens.lines)[tokens.lines], _LONGEST)


def _stop_before_newline(tokens: Tokens) -> NDArray[Any]:
    return tokens.where(STOPS.__contains__) & np.append(tokens.newlines[1:], False)


def _opening(line: Line) -> str:
    if line.is_page_number:
        return "page"
    if line.label:
        first = line.label.strip("().") in ("1", "a")
        return (
            signature(line.label)[-2:]
            + line.label[-1]
            + "first" * first
            + "alone" * (line.label == line.text)
        )
    return "number" if line.text.isdigit() else _shape(line.text[0])


def _at_line_ends(describe: Callable[[Line, Line], str | bool]) -> Extractor:
    """An extractor for the last token of each line, from that line and the next."""

    def extract(tokens: Tokens) -> NDArray[Any]:
        values, lines = np.full(len(tokens), False, dtype=object), lines_of(tokens.words.text)
        last_tokens = np.searchsorted(tokens.starts, [line.end for line in lines[:-1]]) - 1
        values[last_tokens] = [describe(line, following) for line, following in pairwise(lines)]
        return values

    return extract


def _line_end(line: Line, following: Line) -> str:
    return f"{_opening(line)} {line.is_short:d} {_shape(line.text[-1])} {_opening(following)}"


def _short_line(line: Line, following: Line) -> bool:
    return line.is_short and line.text[-1].isalnum()


def _shape(token: str) -> str:
    return signature(token[0]) if token[0].isalnum() else ascii(token[0])


def _pattern(tokens: Tokens) -> NDArray[Any]:
    """The shapes of a token, of the one before it and of the two after it, as one value."""
    shapes = np.concatenate([[""], tokens.values(_shape), ["", ""]], dtype=object)
    return shapes[:-3] + shapes[1:-2] + shapes[2:-1] + shapes[3:]


EXTRACTORS: dict[str, Extractor] = {
    "bias": _by_spelling(lambda token: True),
    "title": _by_spelling(lambda token: token[0].isupper()),  # asked only of the window's first token
    "length": _by_spelling(lambda token: min(len(token), _LONGEST)),
    "signature": _by_spelling(lambda token: signature(token[:_LONGEST])),
    # crfsuite keeps names as C strings in UTF-8.
    "lowercase": _by_spelling(
        lambda token: token[:_LONGEST].lower() if token.isprintable() else ascii(token)
    ),
    "words_per_line": _words_per_line,
    "number": _by_spelling(str.isdigit),
    "special": _by_spelling(_special),
    "upper": _by_spelling(lambda token: token[0].isupper()),
    "lower": _by_spelling(lambda token: token[0].islower()),
    "sbd": _by_spelling(STOPS.__contains__),
    "parentheses": _by_spelling((OPENING | CLOSING).__contains__),
    "newline": _by_spelling(NEWLINE.__eq__),
    "sbd_newline": _stop_before_newline,
    "abbreviation": _by_spelling(ABBREVIATIONS.__contains__),
    # A CRF only adds up its features, so these bring together what counts only together.
    "line_end": _at_line_ends(_line_end),
    "short_line": _at_line_ends(_short_line),
    "pattern": _pattern,
}


class Feature(NamedTuple):
    """One extractor, or the thesis's Combination: the second of two, wherever the first is not false."""

    extractors: tuple[str, ...]
    window: int  # tokens on each side

    def offsets(self) -> range:
        return range(-self.window, (-self.window if self.extractors == ("title",) else self.window) + 1)

    def values(self, tokens: Tokens) -> NDArray[Any]:
        """The feature's text for each token, empty for none, and one more entry for beyond the text."""
        values = EXTRACTORS[self.extractors[-1]](tokens).tolist()
        texts = np.array([*("" if value is False else str(value) for value in values), ""], dtype=object)
        if len(self.extractors) == 2:
            texts[:-1][~EXTRACTORS[self.extractors[0]](tokens).astype(bool)] = ""
        return texts


_SHORT_LINE = Feature(("short_line",), 0)


def parse(lines: Sequence[str]) -> list[Feature]:
    """Features from lines such as "lowercase 5", "bias" or "upper+length 2"."""
    features = []
    for line in filter(str.strip, lines):
        name, window = [*line.lower().split(maxsplit=1), "0"][:2]
        extractors = tuple(name.split("+"))
        fits = window.strip() in map(str, range(WIDEST_WINDOW + 1))
        if not fits or len(extractors) > 2 or not set(extractors) <= set(EXTRACTORS):
            raise SatzwerkError(
                _(
                    'The feature "{line}" cannot be used. Write an extractor, or two joined by +, and a '
                    'window from 0 to {widest_window}, as in "lowercase 5". The extractors are: '
                    "{extractors}."
                ).format(line=line[:60], widest_window=WIDEST_WINDOW, extractors=", ".join(EXTRACTORS))
            )
        features.append(Feature(extractors, int(window)))
    if not features:
        raise SatzwerkError(_('The CRF needs at least one feature, such as "lowercase 5".'))
    return list(dict.fromkeys(features))


def sequences(tokens: Tokens, centres: Ints, features: Sequence[Feature]) -> Iterator[list[list[str]]]:
    """The features of the tokens at `centres`, in order, a sequence at a time."""
    values = [feature.values(tokens) for feature in features]
    # A heading such as "Art 5" must not be judged by what its words say in a citation that a line break cuts.
    # So where the feature `short_line` holds, all features get other names, and so weights of their own.
    apart = values[features.index(_SHORT_LINE)] if _SHORT_LINE in features else None
    for first in range(0, len(centres), _CHUNK):
        columns = []
        for feature, texts in zip(features, values, strict=True):
            for offset in feature.offsets():
                prefix = f"{'+'.join(feature.extractors)}{offset:+}="
                at = np.clip(centres[first : first + _CHUNK] + offset, -1, len(tokens))
                columns.append([text and prefix + text for text in texts[at].tolist()])
        rows = [list(filter(None, row)) for row in zip(*columns, strict=True)]
        if apart is not None:
            for number in np.flatnonzero(apart[centres[first : first + _CHUNK]]):
                rows[number] = [f"short:{name}" for name in rows[number]]
        yield rows
