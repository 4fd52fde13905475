"""A PDF's pages as lines that know their place and type size."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_double
from dataclasses import dataclass
from math import hypot
from statistics import median_low
from typing import Any, NamedTuple

from annotator.formats.checks import FormatError, check_length
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_PAGES = 20_000
_PDFIUM = threading.Lock()  # the library crashes when two threads use it
_HYPHEN = "\x02\ufffe"  # PDFium writes these in place of a hyphen and the line's end
_PIECE = re.compile(f"[^\\s{_HYPHEN}][^\r\n{_HYPHEN}]*[{_HYPHEN}]?")
_WORD = re.compile(r"\S+")
_MARK_SIGN = re.compile(r"[0-9*†]")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
DIGITS = str.maketrans(_SUPERSCRIPTS, "0123456789")
# One character for one, so that places in the line stay.
_CLEANED = dict.fromkeys([*range(9), *range(14, 32), *range(0x80, 0xA0), 0xFFFF], "\ufffd")
_CLEANED |= dict.fromkeys(map(ord, _HYPHEN), "-")
_SAMPLES = 7


@dataclass(eq=False)
class Line:
    text: str
    height: float  # of its baseline, in points from the bottom
    left: float
    size: float
    raised: list[tuple[int, int]]  # numbers and asterisks in superscript


Page = list[Line]  # in reading order


class _Place(NamedTuple):
    along: float
    height: float
    size: float


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise FormatError(_("the PDF is encrypted; open it and save a copy without a password")) from None
        raise FormatError(_("this PDF is damaged; save or download it again")) from None


def count_pages(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


def read_pages(data: bytes) -> list[Page]:
    pages, length = [], 0
    with _opened(data) as document:
        if len(document) > MAX_PAGES:
            raise FormatError(
                _("the PDF has more than {limit} pages; split it").format(limit=thousands(MAX_PAGES))
            )
        for page in document:
            with closing(page):
                layer = page.get_textpage()
                check_length(length := length + layer.count_chars())
                pages.append(_Layer(layer).lines())
    return pages


class _Layer:
    def __init__(self, layer: Any) -> None:
        from pypdfium2 import raw

        self.raw, self.handle = raw, layer.raw
        # Not get_text_range(), whose offsets can differ from the characters' numbers.
        codes = (raw.FPDFText_GetUnicode(self.handle, at) for at in range(layer.count_chars()))
        self.text = "".join(chr(code) if code < 0x110000 else "\0" for code in codes)

    def place(self, at: int) -> _Place:
        """Measured in the direction of the writing, as a page may be turned."""
        x, y, matrix = c_double(), c_double(), self.raw.FS_MATRIX()
        self.raw.FPDFText_GetCharOrigin(self.handle, at, x, y)
        self.raw.FPDFText_GetMatrix(self.handle, at, matrix)
        scale = hypot(matrix.a, matrix.b) or 1
        cos, sin = matrix.a / scale, matrix.b / scale
        size = abs(self.raw.FPDFText_GetFontSize(self.handle, at) * (matrix.d * cos - matrix.c * sin))
        return _Place(x.value * cos + y.value * sin, y.value * cos - x.value * sin, size)

    def lines(self) -> Page:
        rows: list[list[int]] = []
        for start, end in self._pieces():
            if rows and self._goes_on(rows[-1][-1], start):
                rows[-1] += [at for at in range(rows[-1][-1] + 1, start) if self.text[at] == " "][:1]
                rows[-1] += range(start, end)
            else:
                rows.append(list(range(start, end)))
        return [self._line(row) for row in rows]

    def _pieces(self) -> Iterator[tuple[int, int]]:
        """PDFium's lines. Now and then it writes only a blank between two."""
        for piece in _PIECE.finditer(self.text):
            start, end = piece.start(), piece.start() + len(piece[0].rstrip())
            if not self._level(start, end - 1):
                for word in _WORD.finditer(self.text, start, end):
                    if word.start() > start and not self._level(start, word.start()):
                        yield start, start + len(self.text[start : word.start()].rstrip())
                        start = word.start()
            yield start, end

    def _level(self, first: int, last: int) -> bool:
        one, other = self.place(first), self.place(last)
        return abs(one.height - other.height) <= max(one.size, other.size)

    def _goes_on(self, last: int, first: int) -> bool:
        """PDFium may end a line at a superscript."""
        one, other = self.place(last), self.place(first)
        size = max(one.size, other.size)
        return abs(one.height - other.height) < 0.6 * size and 0 < other.along - one.along < 2 * size

    def _line(self, row: list[int]) -> Line:
        text = "".join(self.text[at] for at in row).translate(_CLEANED)
        letters = [at for at in row if self.text[at].isalpha()] or [
            at for at in row if not self.text[at].isspace()
        ]
        places = [self.place(at) for at in letters[:: len(letters) // _SAMPLES + 1]]
        height, size = median_low(one.height for one in places), median_low(one.size for one in places)
        signs = ["^" if char in _SUPERSCRIPTS else " " for char in text]
        for sign in _MARK_SIGN.finditer(text):
            if self.place(row[sign.start()]).height > height + 0.15 * size:
                signs[sign.start()] = "^"
        raised = [run.span() for run in re.finditer(r"\^+", "".join(signs))]
        return Line(text, height, places[0].along, size, raised)
