"""What the lines of a text show: their numbering, and which end on purpose rather than by wrapping."""

import re
from typing import NamedTuple

import numpy as np

_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_ROMAN = r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})"
_LETTERS = r"(?P<letter>[a-z])(?P=letter){0,2}"
# "(2)", "3.", "4.1", "b)", "aa)" or "IV.", but neither a date nor "z. B."
_LABEL = re.compile(
    rf"""\(?(?:\d{{1,2}}[a-z]?|{_LETTERS}|{_ROMAN})\)
    | \d{{1,2}}(?:\.\d{{1,2}}){{1,3}}\.?(?=\s|$)
    | \d{{1,2}}[a-z]?\.(?!\d|\s*(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|\w+[eo][mb]b?er)\b)
    | (?:{_ROMAN}|[A-H]|[a-h])\.(?=\s|$)(?!\s*\w\.)""",
    re.VERBOSE,
)
_BULLET = re.compile(r"[•◦▪‣·●■*]|[-–]\s")
_PAGE = re.compile(r"[-–]?\s?Seite \d+ von \d+\s?[-–]?|\d{1,3}/\d{1,3}|[-–] \d{1,4} [-–]")

_WIDEST_PAGE = 150  # characters; longer lines were not wrapped
_FULL = 0.8  # of the usual width; proportional fonts make full lines differ this much


class Line(NamedTuple):
    """A line that is not empty, without the white space around it."""

    start: int
    text: str
    is_short: bool  # whether the next word would have fitted, so that somebody ended the line here

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def label(self) -> str:
        """The number or letter of the list item or paragraph that begins here, if one does."""
        match = _LABEL.match(self.text)
        return match.group() if match else ""

    @property
    def is_item(self) -> bool:
        return bool(self.label or _BULLET.match(self.text))

    @property
    def is_title(self) -> bool:
        return self.is_short and self.text[-1] not in ".,;:"

    @property
    def is_page_number(self) -> bool:
        return bool(_PAGE.fullmatch(self.text))


def lines_of(text: str) -> list[Line]:
    found = [(match.start(), match.group().rstrip()) for match in _LINE.finditer(text)]
    if not found:
        return []
    lengths = np.sort([len(line) for _, line in found])
    # The width below which most of the text, not most of the lines, lies: headings and numbers hardly count.
    width = lengths[np.searchsorted(np.cumsum(lengths), 0.7 * lengths.sum())]
    blank = [
        text.count("\n", start + len(line), following) > 1
        for (start, line), (following, _) in zip(found, [*found[1:], (len(text), "")], strict=True)
    ]
    double_spaced = sum(blank) > 0.8 * len(found) > 10
    lines = []
    for (start, line), (_, following), is_blank in zip(found, [*found[1:], (0, "")], blank, strict=True):
        needed = len(line) + 1 + len("".join(following[:40].split()[:1]))
        is_short = width > _WIDEST_PAGE or needed < _FULL * width or (is_blank and not double_spaced)
        lines.append(Line(start, line, bool(is_short)))
    return lines
