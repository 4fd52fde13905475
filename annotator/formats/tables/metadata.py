"""A table of facts about documents, with numbers as numbers and dates as 2019-03-01."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.formats import recognition
from annotator.formats.checks import FormatError, Warn, check_size, clean_name
from annotator.formats.sources.encodings import doubt, sample
from annotator.formats.tables.cells import Parser, is_missing, looks_like, parsers, read_table
from segmenters.text.typed import Ambiguous
from segmenters.translation import gettext as _


@dataclass
class MetadataRow:
    number: int  # as a spreadsheet shows it
    texts: dict[str, str]  # by header, as written: for matching names. Empty cells are absent
    values: dict[str, Any]  # by header, typed. Empty cells and NA are absent


@dataclass
class MetadataTable:
    types: dict[str, str]  # by header, in the table's order: "number", "date", "yes_no" or "text"
    rows: list[MetadataRow]


def _few_odd(parse: Parser, cells: list[str]) -> str | None:
    """The first cell of another type, where at most one in ten is."""
    if sum(not looks_like(parse, cell) for cell in cells[:20]) > 10:  # plainly text
        return None
    odd = list(islice((cell for cell in cells if not looks_like(parse, cell)), len(cells) // 10 + 1))
    return odd[0] if 0 < len(odd) <= len(cells) // 10 else None


def _typed(header: str, cells: list[str], warn: Warn) -> tuple[str, list[Any]]:
    """A column has a type only if all its cells do."""
    for kind, parse in parsers(cells).items():
        if cells and all(looks_like(parse, cell) for cell in cells):
            try:
                return kind, [parse(cell) for cell in cells]
            except Ambiguous as error:
                warn(_('the column "{header}" stays text: {cause}').format(header=header, cause=error))
        elif kind != "yes_no" and (odd := _few_odd(parse, cells)):
            message = _(
                'the column "{header}" stays text, because of "{cell}"; empty such cells to sort by it'
            )
            warn(message.format(header=header, cell=odd[:60]))
    return "text", [str(cell) for cell in cells]


def read(file_name: str, data: bytes, warn: Warn, encoding: str = "") -> MetadataTable:
    check_size(len(data))
    kind = recognition.kind_of(file_name, data)
    if kind not in ("csv", "xlsx", "text"):
        raise FormatError(_("this is not a table; save it as .xlsx or .csv"))
    table = read_table(kind, data, lambda cells: 0, warn, encoding)
    if kind != "xlsx" and not encoding and (message := doubt(sample(data))):
        warn(message)
    if not table.rows:
        raise FormatError(_("the table has no row below its header"))
    rows = [
        MetadataRow(
            number, {name: cell for name, cell in zip(table.headers, cells, strict=False) if cell}, {}
        )
        for number, cells in table.rows
    ]
    types = {}
    for header in table.headers:
        if any(header in row.texts for row in rows):
            filled = [row for row in rows if not is_missing(row.texts.get(header, ""))]
            name = clean_name(header, _("a column's header"))
            types[name], values = _typed(header, [row.texts[header] for row in filled], warn)
            for row, value in zip(filled, values, strict=True):
                row.values[name] = value
    return MetadataTable(types, rows)
