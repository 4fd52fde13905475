"""From CSV and XLSX files to a header and rows of text, however the table was laid out."""

import csv
import datetime
import io
import re
import unicodedata
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.formats.archive import library_errors, transitional
from annotator.formats.checks import MAX_CHARACTERS, FormatError, Warn, decode, lines_of, storable
from annotator.formats.tables.spreadsheet import unguard
from segmenters.text.typed import (
    Ambiguous,
    BadValue,
    day_comes_first,
    decimal_sign,
    parse_date,
    parse_number,
    parse_yes_no,
)
from segmenters.translation import gettext as _
from segmenters.translation import thousands

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells
Known = Callable[[list[str]], int]  # how many of a row's cells are known headers
Parser = Callable[[str], Any]

MAX_COLUMNS = 1_000
_SEPARATORS = "\t;,|"
_SAMPLE = 50  # rows in which the header is sought
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ \t]*(?:\r\n?|\n)', re.IGNORECASE)
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})")
_CODE = re.compile(r"0\d+|\d+\.")  # a postcode or an ordinal, which a number would spoil
_MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "#NV"}

csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))


class Number(str):
    """A cell that a workbook holds as a number, so that 1.125 is in no doubt."""

    @property
    def value(self) -> int | float:
        return int(self) if self.lstrip("-").isdigit() else float(self)


class Merged(str):
    """The content of a merged cell, in a row below its first."""


class TooWide(FormatError):
    pass


def is_missing(cell: str) -> bool:
    """Empty, or what R, pandas and Excel write for that."""
    return cell in _MISSING


def parsers(cells: Sequence[str]) -> dict[str, Parser]:
    """By field type, what reads a cell of this column. What one cell leaves open, the others may settle."""
    decimal = decimal_sign(cell for cell in cells if not isinstance(cell, Number))
    day_first = day_comes_first(cells)
    return {
        "number": lambda cell: cell.value if isinstance(cell, Number) else parse_number(cell, decimal),
        "date": lambda cell: parse_date(cell, day_first),
        "yes_no": parse_yes_no,
    }


def looks_like(parse: Parser, cell: str) -> bool:
    try:
        parse(cell)
    except BadValue as error:
        return isinstance(error, Ambiguous)
    return not _CODE.fullmatch(cell)


@dataclass
class Table:
    headers: list[str]  # distinct and never empty
    rows: list[Row]
    header_row: int


def _filled(rows: Iterable[Iterable[str]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        cells = [
            cell if isinstance(cell, Number) else unicodedata.normalize("NFC", cell.strip()) for cell in row
        ]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise TooWide(
                _("row {number} has more than {limit} columns; delete those not needed").format(
                    number=number, limit=thousands(MAX_COLUMNS)
                )
            )
        if cells:
            yield number, cells


def _header_at(sample: list[Row], known: Known) -> tuple[int, int]:
    """The first row with the most known names, else the first of the fullest; and how many names it has."""
    names = [known(cells) for _, cells in sample]
    if any(names):
        return names.index(max(names)), max(names)
    filled = [sum(map(bool, cells)) for _, cells in sample]
    # One less will do, as an index column has no name.
    return next((at for at, count in enumerate(filled) if count >= max(2, max(filled) - 1)), 0), 0


def _table(rows: list[Row], known: Known) -> Table:
    if not rows:
        raise FormatError(_("the table is empty"))
    at = _header_at(rows[:_SAMPLE], known)[0]
    header_row, names = rows[at]
    below = [row for row in rows[at + 1 :] if row[1] != names]
    unnamed = [""] * max((len(cells) - len(names) for _, cells in below), default=0)
    headers: dict[str, None] = {}
    for column, name in enumerate(names + unnamed, 1):
        name = " ".join(name.split()) or f"column {column}"
        headers[f"{name} (column {column})" if name in headers else name] = None
    return Table(list(headers), below, header_row)


def _csv_rows(source: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines_of(source), delimiter=separator, strict=True, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            yield [unguard(cell) for cell in row]
            start = reader.line_num + 1
    except csv.Error:
        raise FormatError(
            _(
                "line {start}: a cell opens with a quotation mark that does not close at the cell's end; "
                "put the cell in quotation marks and double those inside, or save the table as .xlsx"
            ).format(start=start)
        ) from None


def read_csv(data: bytes, known: Known, encoding: str = "") -> Table:
    source = decode(data, encoding)
    storable(source, _("the file"))

    def fit(separator: str) -> tuple[int, float, int]:
        sample: list[Row] = []
        try:
            sample.extend(islice(_filled(_csv_rows(source, separator)), _SAMPLE))
        except TooWide:
            if len(sample) < 3:  # the header itself, rather than a long text with many commas
                return 0, _SAMPLE, MAX_COLUMNS
        except FormatError:
            pass
        if not sample:
            return 0, 0, 0
        at, names = _header_at(sample, known)
        width = len(sample[at][1])
        fitting = sum(len(cells) <= width for _, cells in sample[at:]) / len(sample[at:])
        return names, fitting * (width > 1 or names > 0) * len(sample[at:]), width

    stated = _SEPARATOR_LINE.match(source)
    separator = stated[1] if stated else max(_SEPARATORS, key=fit)
    rows = list(_csv_rows(source, separator))
    table = _table(list(_filled(rows))[bool(stated) :], known)
    for number, cells in table.rows:
        if len(cells) > len(rows[table.header_row - 1]):
            raise FormatError(
                _(
                    "row {number} has more cells than the header; give every column a header, and put "
                    "text that holds {separator} in quotation marks"
                ).format(number=number, separator=repr(separator))
            )
    return table


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return storable(unescape(value), _("the text"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(int(value) if value == int(value) else value)
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)


def _spread(table: Table, markup: bytes) -> None:
    """A merged cell holds for all its rows and columns, but is saved in the first alone."""
    from openpyxl.utils import range_boundaries

    numbers = [number for number, _cells in table.rows]
    room = len(numbers) * len(table.headers)  # ranges never overlap in a sound file
    for merged in _MERGED.finditer(markup):
        left, top, right, bottom = range_boundaries(merged[1].decode())
        rows = table.rows[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
        right = min(right, len(table.headers))
        if (room := room - len(rows) * max(1, right - left + 1)) < 0:
            raise FormatError(_("the table's merged cells overlap; unmerge them and save it again"))
        if rows and rows[0][0] == top and len(rows[0][1]) >= left:
            first = rows[0][1][left - 1]
            for number, cells in rows:
                cells += [""] * (right - len(cells))
                cell = first if number == top or isinstance(first, Number) else Merged(first)
                cells[left - 1 : right] = [cell] * (right - left + 1)


def read_xlsx(data: bytes, known: Known, warn: Warn) -> Table:
    from openpyxl.reader.excel import ExcelReader

    sheets = {}
    with (
        library_errors(_("this Excel file is damaged ({cause}); save or download it again")),
        warnings.catch_warnings(action="ignore"),
        closing((reader := ExcelReader(io.BytesIO(data), read_only=True, data_only=True)).archive),
    ):
        reader.read()
        for sheet in reader.wb.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            rows = list(_filled(map(_text, row) for row in sheet.iter_rows(values_only=True)))
            if rows and sheet.sheet_state == "visible":
                sheets[sheet.title] = rows
        chosen = max(sheets, key=lambda title: _header_at(sheets[title][:_SAMPLE], known)[1], default="")
        table = _table(sheets.get(chosen, []), known)
        parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
        _spread(table, reader.archive.read(parts[chosen]))  # openpyxl skips them when it streams
    if len(sheets) > 1:
        warn(
            _('read only the sheet "{chosen}"; to import another, save it as a file of its own').format(
                chosen=chosen
            )
        )
    return table


def read_table(kind: str, data: bytes, known: Known, warn: Warn, encoding: str = "") -> Table:
    return read_xlsx(transitional(data), known, warn) if kind == "xlsx" else read_csv(data, known, encoding)
