"""Sentence tables out: gold's rows of a document, then each annotator's."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.corpora.sentence_view import gold_sentences, labelled_sentences
from annotator.formats.tables.columns import LAYER_PREFIX, NONE, OWN_HEADERS
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.formats.tables.workbook import MAX_CELL, xlsx_chunks
from segmenters.text.record import SENTENCES, Record, SheetRecord
from segmenters.text.scheme import MULTI, SINGLE, Scheme, kind_of
from segmenters.text.words import Span, Words

_PIECE = MAX_CELL // 2  # Excel counts some characters twice


def cell_pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut where there is no white space, as a cell loses that at its ends."""
    while end - start > _PIECE:
        places = range(start + _PIECE, start, -1)
        cut = next((at for at in places if not (text[at - 1].isspace() or text[at].isspace())), places[0])
        yield start, cut
        start = cut
    yield start, end


def _rows(records: Iterable[Record], scheme: Scheme, limited: bool = False) -> Iterator[list[Any]]:
    """With `limited` cells, a very long sentence goes on in further rows of the same number."""
    layers = [name for name, layer in scheme.items() if layer.kind in (SINGLE, MULTI)]
    yield [*OWN_HEADERS, *(LAYER_PREFIX + name for name in layers)]
    for record in records:
        words = Words(record.text)
        latest: dict[str, dict[str, SheetRecord]] = {}
        for sheet in record.sheets:
            if kind_of(sheet) in (SENTENCES, SINGLE):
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
                too_long = limited and end - start > _PIECE
                for first, last in cell_pieces(record.text, start, end) if too_long else [(start, end)]:
                    yield [record.name, author, number, first, last, record.text[first:last], *cells]


def write_csv(records: Iterable[Record], scheme: Scheme) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel does not read UTF-8
    yield from csv_lines(_rows(records, scheme))


def write_xlsx(records: Iterable[Record], scheme: Scheme) -> Iterator[bytes]:
    return xlsx_chunks({"Sentences": _rows(records, scheme, limited=True)})
