"""Sentence tables in: one row for each sentence, or for each sentence and annotator."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from annotator.formats.checks import FormatError, Warn, place, storable
from annotator.formats.corpora import jsonl
from annotator.formats.options import DEFAULT_LAYER, Options
from annotator.formats.sources.markup import PART
from annotator.formats.tables.cells import Table
from annotator.formats.tables.columns import (
    LAYER_PREFIX,
    NONE,
    PART_COLUMN,
    PARTS,
    STEPS,
    guess_roles,
    is_counter,
    key,
    roles_of,
)
from segmenters.text.record import Record
from segmenters.translation import gettext as _

GOLD = ""  # the author of a row that names none
PREVIEW_ROWS = 10
_YES = {"x", "ja", "j", "yes", "y", "wahr", "true", "✓"}
_NO = {"nein", "n", "no", "falsch", "false", "-", "–"}
_MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "#nv"}
_NUMBER = re.compile(r"\+?\d+(?:[.,]0*)?")
_FORMULA_ERRORS = {"#NAME?", "#VALUE!", "#WERT!", "#REF!", "#BEZUG!"}
_CODED_PARTS = {"admissibility", "overlap", "merits"}


@dataclass
class Preview:
    headers: list[str]
    rows: list[list[str]]  # the first few, each as long as the headers
    columns: dict[str, str]  # a guess at `Options.columns`
    total_rows: int


@dataclass
class _Sentence:
    row: int
    text: str
    labels: dict[str, list[str]]  # only the layers of which this row says something


def preview(table: Table) -> Preview:
    rows = [cells + [""] * (len(table.headers) - len(cells)) for _, cells in table.rows[:PREVIEW_ROWS]]
    columns = guess_roles(table.headers)
    if "text" not in columns.values():
        longest = max(range(len(table.headers)), key=lambda at: sum(len(row[at]) for row in rows))
        columns[table.headers[longest]] = "text"
    return Preview(table.headers, rows, columns, len(table.rows))


def read(table: Table, stem: str, options: Options, warn: Warn) -> list[Record]:
    roles = roles_of(table.headers, options)
    ignored = [header for header, role in roles.items() if role == "ignore" and not is_counter(header)]
    if ignored and not options.columns:
        warn(
            _('left out the columns {ignored}; a header such as "{layer_prefix}topic" makes a layer').format(
                ignored=", ".join(ignored), layer_prefix=LAYER_PREFIX
            )
        )
    column = {role: header for header, role in roles.items()}
    labeller = _Labeller(roles, options)
    documents: dict[str, dict[str, list[_Sentence]]] = defaultdict(lambda: defaultdict(list))
    name = stem
    textless = []
    for number, cells in table.rows:
        row = defaultdict(str, zip(table.headers, cells, strict=False))
        text = unicodedata.normalize("NFC", row[column["text"]])
        # An empty cell repeats the one above, as merged cells are saved that way.
        name = unicodedata.normalize("NFC", row[column.get("document", "")]) or name
        if not text:
            textless.append(number)
            continue
        with place(_("row {number}").format(number=number)):
            if text in _FORMULA_ERRORS:
                raise FormatError(
                    _("the spreadsheet took the sentence for a formula ({text}); type it again").format(
                        text=text
                    )
                )
            sentence = _Sentence(number, storable(text, _("the text")), labeller.labels(row))
        documents[name][row[column.get("annotator", "")]].append(sentence)
    if textless:
        warn(
            _("skipped rows without text: {count}, the first is row {row}").format(
                count=len(textless), row=textless[0]
            )
        )
    if labeller.other_parts:
        warn(
            _("left without a part, as the preset has none for them: {other_parts}").format(
                other_parts=", ".join(sorted(labeller.other_parts))
            )
        )
    if not documents:
        raise FormatError(_("the table has no sentence below its header"))
    lines = [_corpus_line(name, authors, bool(labeller.columns)) for name, authors in documents.items()]
    _warn_of_empty_columns(documents, warn)
    records = []
    for line in lines:
        with place(_('document "{name}"').format(name=line["name"][:60])):
            records.append(jsonl.to_record(line, warn))
    return records


def _warn_of_empty_columns(documents: dict[str, dict[str, list[_Sentence]]], warn: Warn) -> None:
    used = [
        {layer for sentence in sentences for layer in sentence.labels}
        for authors in documents.values()
        for sentences in authors.values()
    ]
    for layer in sorted(set().union(*used)):
        if empty := sum(layer not in layers for layers in used):
            warn(
                _(
                    'layer "{layer}" is empty on {empty} of {total} sheets, which count as not '
                    "annotated; write {none} in one of a document's cells to say that no label applies"
                ).format(layer=layer, empty=empty, total=len(used), none=NONE)
            )


class _Labeller:
    def __init__(self, roles: dict[str, str], options: Options) -> None:
        self.flag_layer = options.span_layer or DEFAULT_LAYER
        self.other_parts: set[str] = set()
        # Flags come last, as the text part tells whether a step was coded.
        self.columns = [
            (header, key(header), role)
            for role in ("labels", "flag")
            for header in roles
            if roles[header] == role
        ]
        self.has_parts = any(name == PART_COLUMN for _, name, _ in self.columns)

    def labels(self, row: dict[str, str]) -> dict[str, list[str]]:
        layers: dict[str, list[str]] = defaultdict(list)
        for header, name, role in self.columns:
            cell = row[header]
            if cell.lower() in _MISSING and (role == "flag" or name == PART_COLUMN or not cell):
                continue
            if role == "flag":
                layer, label = ("steps", STEPS[name]) if name in STEPS else (self.flag_layer, header)
                if (flag := _flag(cell)) is not None:
                    layers[layer] += [label] * flag
                elif name not in STEPS or not self.has_parts or _CODED_PARTS & set(layers.get(PART, [])):
                    raise FormatError(
                        _('the column "{header}" holds "{cell}"; write 1 or 0').format(
                            header=header, cell=cell[:40]
                        )
                    )
            elif name == PART_COLUMN:
                if part := PARTS.get(key(cell)):
                    layers[PART].append(part)
                else:
                    self.other_parts.add(cell)
            else:
                prefixed = header.lower().startswith(LAYER_PREFIX)
                layer = header[len(LAYER_PREFIX) :].strip() if prefixed else header.lower()
                found = [label.strip() for label in re.split("[|;]", cell)]
                layers[layer] += [label for label in found if label not in ("", NONE)]
        return layers


def _flag(cell: str) -> bool | None:
    if _NUMBER.fullmatch(cell):
        return bool(cell.strip("+0.,"))
    return True if cell.lower() in _YES else False if cell.lower() in _NO else None


def _corpus_line(name: str, authors: dict[str, list[_Sentence]], has_labels: bool) -> dict[str, Any]:
    first = authors.get(GOLD) or next(iter(authors.values()))
    text = "\n".join(sentence.text for sentence in first)
    marks = {author: _marks(name, text, first, sentences) for author, sentences in authors.items()}
    line = {"name": name, "text": text, **marks.pop(GOLD, {}), "annotators": marks}
    given = line.get("sentences") or next(iter(marks.values()))["sentences"]
    if has_labels and all(entry["sentences"] == given and entry["labels"] for entry in marks.values()):
        # Rows that everyone labelled alike were given to them, and are not their own cuts.
        line["sentences"] = given
        for entry in marks.values():
            del entry["sentences"]
    return line


def _marks(name: str, text: str, first: list[_Sentence], sentences: list[_Sentence]) -> dict[str, Any]:
    if [sentence.text for sentence in sentences] == [sentence.text for sentence in first]:
        limits = accumulate(len(sentence.text) + 1 for sentence in sentences)
        spans = [[end - 1 - len(row.text), end - 1] for row, end in zip(sentences, limits, strict=True)]
    else:
        spans = _aligned(name, text, sentences)
    labels: dict[str, list[list[Any]]] = defaultdict(list)
    for sentence, span in zip(sentences, spans, strict=True):
        for layer, found in sentence.labels.items():
            labels[layer] += [[*span, label] for label in dict.fromkeys(found)]
    return {"sentences": spans, "labels": labels}


def _aligned(name: str, text: str, sentences: list[_Sentence]) -> list[list[int]]:
    """The spans of another author's rows, which may cut the same text elsewhere."""
    places = [at for at, char in enumerate(text) if not char.isspace()]
    signs = "".join(text.split())
    spans, done = [], 0
    for sentence in sentences:
        own = "".join(sentence.text.split())
        if not signs.startswith(own, done) or (sentence is sentences[-1] and done + len(own) < len(signs)):
            raise FormatError(
                _(
                    "row {row}: this annotator's text of \"{name}\" differs from the first one's; give "
                    "every annotator all of a document's sentences, in the same order"
                ).format(row=sentence.row, name=name)
            )
        spans.append([places[done], places[done + len(own) - 1] + 1])
        done += len(own)
    return spans
