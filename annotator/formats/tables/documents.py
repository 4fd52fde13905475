"""A row for each document, with its metadata, gold answers and counts of marks, and the codebook for that."""

import datetime
import json
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from annotator.formats.archive import zip_chunks
from annotator.formats.corpora.sentence_view import shown_boundaries
from annotator.formats.tables.columns import SPELLED_OUT
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.formats.tables.workbook import Rows, xlsx_chunks
from segmenters.text.passages import carriers, passages, sentence_ranges
from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS, SPANS, FieldSpec, LayerSpec, Scheme, is_iso_date
from segmenters.text.words import Words

MAX_NAME = 32  # Stata's limit for a variable
# What R, Stata or SPSS does not take as a variable's name
_RESERVED = {"if", "in", "else", "for", "while", "next", "break", "repeat", "function", "using", "with", "by"}
_RESERVED |= {"byte", "int", "long", "float", "double", "all", "and", "or", "not", "to"}
_RESERVED |= {"eq", "ne", "lt", "le", "gt", "ge", "na", "nan", "inf", "null", "true", "false"}
_NO_GOLD = "no final gold in this layer"
_NO_ANSWER = "no final gold, not asked, not answered, or cannot tell"


@dataclass
class _Column:
    key: str  # under which a row holds its cell
    name: str
    type: str
    label: str
    values: str = ""
    empty: str = ""
    always: bool = True  # else only if some document has a cell here


def _key(*parts: str) -> str:
    return "\0".join(parts)


def _field_columns(layer: str, spec: FieldSpec) -> Iterator[_Column]:
    key, label = _key("field", layer, spec.name), f"{spec.title or spec.name} ({layer})"
    if spec.when:
        label += f", asked where {spec.when[0]} is {spec.when[1]}"
    options = "; ".join(f"{one.name} = {one.title}" if one.title else one.name for one in spec.options)
    kinds = {"choice": "category", "scale": "ordered category", "choices": "list", "yes_no": "0/1"}
    values = "1 = yes; 0 = no" if spec.type == "yes_no" else options
    yield _Column(key, spec.name, kinds.get(spec.type, spec.type), label, values, _NO_ANSWER)
    if spec.type == "scale":
        ranks = "; ".join(f"{rank} = {one.name}" for rank, one in enumerate(spec.options, 1))
        yield _Column(_key(key, "rank"), f"{spec.name}_rank", "number", label, ranks, _NO_ANSWER)
    for one in spec.options if spec.type == "choices" else ():
        name, chosen = f"{spec.name}_{one.name}", f"{label}: {one.title or one.name}"
        yield _Column(_key(key, "is", one.name), name, "0/1", chosen, "1 = chosen; 0 = not", _NO_ANSWER)
    values, empty = "1 = cannot tell; 0 = another answer", "no final gold, not asked, or not answered"
    yield _Column(_key(key, "unknown"), f"{spec.name}_cannot_tell", "0/1", label, values, empty, False)


def _layer_columns(layer: LayerSpec) -> Iterator[_Column]:
    for spec in layer.fields:
        yield from _field_columns(layer.name, spec)
    units = ["spans"] if layer.kind == SPANS else ["sentences", "passages"]
    counted = [(label, unit) for label in layer.labels for unit in units]
    for label, unit in [*counted, *((label, "links") for label in layer.links)]:
        name = f"{layer.name}_{label.name}_{unit}"
        meaning = f"Number of {unit} labelled {label.title or label.name} ({layer.name})"
        yield _Column(_key(unit, layer.name, label.name), name, "number", meaning, empty=_NO_GOLD)


def _answer_cells(key: str, spec: FieldSpec, answer: Any) -> dict[str, Any]:
    cells = {_key(key, "unknown"): int(answer is None), key: answer}
    options = [option.name for option in spec.options]
    if isinstance(answer, list):
        cells |= {key: "|".join(answer)} | {_key(key, "is", name): int(name in answer) for name in options}
    elif spec.type == "scale" and answer in options:
        cells[_key(key, "rank")] = options.index(answer) + 1
    return cells


def _layer_cells(record: Record, words: Words, layer: LayerSpec) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    if layer.kind == FIELDS:
        answers = record.values.get(layer.name, {})
        for spec in (spec for spec in layer.fields if spec.name in answers):
            cells |= _answer_cells(_key("field", layer.name, spec.name), spec, answers[spec.name])
    elif layer.name in record.spans:
        for unit, marks, labels in (
            ("spans", record.spans[layer.name], layer.labels),
            ("links", record.links.get(layer.name, []), layer.links),
        ):
            counts = Counter(mark[2] for mark in marks)
            for label in labels:
                cells[_key(unit, layer.name, label.name)] = sum(
                    counts[name] for name in layer.stands_for(label.name)
                )
    elif layer.name in record.labels:
        marks = record.labels[layer.name]
        boundaries = shown_boundaries(record, words, {layer.name: marks})
        sentences = None if boundaries is None else sentence_ranges(words, boundaries)
        for label in layer.labels:
            names = layer.stands_for(label.name)
            runs = passages(words, [(*mark[:2], "") for mark in marks if mark[2] in names]).get("", [])
            cells[_key("passages", layer.name, label.name)] = len(runs)
            if sentences is not None:
                cells[_key("sentences", layer.name, label.name)] = len(carriers(sentences, runs))
    return cells


def _cells(record: Record, scheme: Scheme) -> dict[str, Any]:
    words = Words(record.text)
    boundaries = shown_boundaries(record, words, record.labels)
    cells = {"document": record.name, "words": len(words)}
    cells["sentences"] = None if boundaries is None else len(boundaries) + 1
    for key, value in record.meta.items():
        if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            value = "|".join(map(str, value))
        nested = isinstance(value, dict | list)
        cells[_key("meta", key)] = json.dumps(value, ensure_ascii=False, sort_keys=True) if nested else value
    for layer in scheme.values():
        cells |= _layer_cells(record, words, layer)
    return cells


def _variable(name: str, taken: set[str]) -> str:
    """A name that R, Stata and SPSS all take as it is."""
    plain = unicodedata.normalize("NFKD", name.translate(SPELLED_OUT)).encode("ascii", "ignore").decode()
    plain = "_".join(re.findall("[A-Za-z0-9]+", plain))
    if not plain[:1].isalpha() or plain.lower() in _RESERVED:
        plain = f"v_{plain}"
    if len(plain) > MAX_NAME:  # the end says what is counted
        plain = plain[: MAX_NAME - 10] + plain[-10:]
    chosen, number = plain, 1
    while chosen.lower() in taken:
        number += 1
        chosen = f"{plain[: MAX_NAME - 1 - len(str(number))]}_{number}"
    taken.add(chosen.lower())
    return chosen


def _type_of(value: Any) -> str:
    if isinstance(value, str):
        return "date" if is_iso_date(value) else "text"
    return "0/1" if isinstance(value, bool) else "number"


def _rows(spool: IO[str], columns: list[_Column]) -> Rows:
    yield [column.name for column in columns]
    spool.seek(0)
    for line in spool:
        cells, row = json.loads(line), []
        for column in columns:
            cell = cells.get(column.key)
            if column.type == "date" and is_iso_date(cell):
                cell = datetime.date.fromisoformat(cell)
            row.append(int(cell) if isinstance(cell, bool) else cell)
        yield row


@contextmanager
def _tables(records: Iterable[Record], scheme: Scheme) -> Iterator[tuple[Rows, Rows]]:
    """The rows and the codebook. The rows wait on disk, as the last document may bring a new column."""
    types: dict[str, set[str]] = {}
    used: set[str] = set()
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for record in records:
            cells = _cells(record, scheme)
            used.update(key for key, cell in cells.items() if cell)
            for key in record.meta:
                cell = cells[_key("meta", key)]
                types.setdefault(key, set()).update([] if cell is None else [_type_of(cell)])
            spool.write(json.dumps(cells) + "\n")
        name = _Column("document", "document", "text", "The document's name")
        meta = [
            _Column(_key("meta", key), key, min(found) if len(found) == 1 else "text", f"Metadata: {key}")
            for key, found in sorted(types.items())
        ]
        sizes = [
            _Column("words", "words", "number", "Number of words"),
            _Column("sentences", "sentences", "number", "Number of sentences", empty="no known sentences"),
        ]
        marks = [column for layer in scheme.values() for column in _layer_columns(layer)]
        marks = [column for column in marks if column.always or column.key in used]
        taken: set[str] = set()
        for column in [name, *sizes, *marks, *meta]:  # so that new metadata never renames another column
            column.name = _variable(column.name, taken)
        columns = [name, *meta, *sizes, *marks]
        codebook = [[one.name, one.type, one.label, one.values, one.empty] for one in columns]
        yield _rows(spool, columns), [["variable", "type", "label", "values", "empty_means"], *codebook]


def write_csv(records: Iterable[Record], scheme: Scheme) -> Iterator[bytes]:
    with _tables(records, scheme) as (rows, _):
        yield "\ufeff".encode()  # without it, Excel does not read UTF-8
        yield from map(str.encode, csv_lines(rows))


def write_xlsx(records: Iterable[Record], scheme: Scheme) -> Iterator[bytes]:
    with _tables(records, scheme) as (rows, codebook):
        yield from xlsx_chunks({"Documents": rows, "Codebook": codebook})


def write_with_codebook(records: Iterable[Record], scheme: Scheme) -> Iterator[bytes]:
    with _tables(records, scheme) as (rows, codebook):
        tables = {"documents.csv": rows, "codebook.csv": codebook}
        yield from zip_chunks((name, map(str.encode, csv_lines(table))) for name, table in tables.items())
