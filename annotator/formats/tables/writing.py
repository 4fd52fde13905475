"""Sentence tables out: gold's rows of a document, then each annotator's."""

import datetime
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from annotator.formats.archive import zip_chunks
from annotator.formats.checks import FormatError
from annotator.formats.corpora.sentence_view import gold_sentences, labelled_sentences
from annotator.formats.tables.columns import LAYER_PREFIX, NONE
from annotator.formats.tables.spreadsheet import csv_lines
from segmenters.text.record import SENTENCES, Record, SheetRecord
from segmenters.text.words import Words
from segmenters.translation import gettext as _
from segmenters.translation import thousands

_EXCEL_ROWS, _EXCEL_CELL = 1_048_576, 32_767
# What XML cannot hold is written as _x000C_, and so is the underscore of text that looks like that.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _rows(records: Iterable[Record], layers: list[str]) -> Iterator[list[Any]]:
    yield [
        "document",
        "annotator",
        "number",
        "start",
        "end",
        "text",
        *(LAYER_PREFIX + name for name in layers),
    ]
    for record in records:
        words = Words(record.text)
        latest: dict[str, dict[str, SheetRecord]] = {}
        for sheet in record.sheets:
            latest.setdefault(sheet.annotator, {})[sheet.layer] = sheet
        authors = {"": gold_sentences(record, words)}
        for annotator, sheets in sorted(latest.items()):
            own = sheets.pop(SENTENCES, None)
            spans = {layer: sheet.labels for layer, sheet in sheets.items()}
            authors[annotator] = labelled_sentences(record, words, own.boundaries if own else None, spans)
        for author, sentences in authors.items():
            used = {layer for _, _, labels in sentences for layer, found in labels.items() if found}
            for number, (start, end, labels) in enumerate(sentences, 1):
                cells = [
                    NONE if layer in labels and layer not in used else "|".join(labels.get(layer, []))
                    for layer in layers
                ]
                yield [record.name, author, number, start, end, record.text[start:end], *cells]


def write_csv(records: Iterable[Record], layers: list[str]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel does not read UTF-8
    yield from csv_lines(_rows(records, layers))


def write_xlsx(records: Iterable[Record], layers: list[str]) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    book.properties.creator = "Satzwerk"
    book.properties.created = book.properties.modified = datetime.datetime(1980, 1, 1)
    sheet = book.create_sheet("Sentences")
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["F"].width = 100

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        value = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found.group()):04X}_", value)
        if len(value) > _EXCEL_CELL:
            raise FormatError(
                _('"{value}…" is longer than an Excel cell can be; export CSV instead').format(
                    value=value[:40]
                )
            )
        if value[0] not in "=+-@#":
            return value
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.quotePrefix = "s", True  # text now, and still after someone edits it
        return text

    with tempfile.TemporaryFile() as spool:
        try:
            for number, row in enumerate(_rows(records, layers), 1):
                if number > _EXCEL_ROWS:
                    raise FormatError(
                        _("an Excel sheet holds {limit} rows at most; export CSV instead").format(
                            limit=thousands(_EXCEL_ROWS)
                        )
                    )
                sheet.append([cell(value) for value in row])
        finally:
            # This also removes the library's own temporary file. Workbook.save would add the time of day.
            ExcelWriter(book, zipfile.ZipFile(spool, "w")).save()
        with zipfile.ZipFile(spool) as package:
            yield from zip_chunks((name, _chunks(package, name)) for name in package.namelist())


def _chunks(package: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with package.open(name) as file:
        yield from iter(partial(file.read, 1 << 16), b"")
