"""Sentence tables in: one row for each sentence, or for each sentence and annotator."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from annotator.formats.checks import FormatError, Warn, place
from annotator.formats.corpora import jsonl
from annotator.formats.merging import People
from annotator.formats.options import Options
from annotator.formats.tables.cells import Merged, Table, is_missing
from annotator.formats.tables.columns import OWN_HEADERS, guess_roles, is_counter, warn_of_ignored
from annotator.formats.tables.labelling import Labeller, Labels
from segmenters.text.record import Record
from segmenters.translation import gettext as _

GOLD = ""  # the author of a row that names none
PREVIEW_ROWS = 10
_FORMULA_ERRORS = {"#NAME?", "#VALUE!", "#WERT!", "#REF!", "#BEZUG!"}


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
    labels: Labels


def preview(table: Table) -> Preview:
    rows = [cells + [""] * (len(table.headers) - len(cells)) for _, cells in table.rows[:PREVIEW_ROWS]]
    columns = guess_roles(table.headers)
    keys = [at for at, role in enumerate(columns.values()) if role in ("document", "annotator")]
    if "text" not in columns.values() and "field" in columns.values():
        filled = [tuple(row[at] for at in keys) for row in rows]
        if 2 * len(set(filled)) > len(filled):  # else the rows are sentences, under an unknown header
            return Preview(table.headers, rows, columns, len(table.rows))
        columns = guess_roles([*table.headers, "text"])
        del columns["text"]
    if "text" not in columns.values():
        longest = max(range(len(table.headers)), key=lambda at: sum(len(row[at]) for row in rows))
        columns[table.headers[longest]] = "text"
    return Preview(table.headers, rows, columns, len(table.rows))


def read(table: Table, roles: dict[str, str], stem: str, options: Options, warn: Warn) -> list[Record]:
    warn_of_ignored(roles, options, warn)
    labeller = Labeller(roles, options)
    documents = _documents(table, roles, labeller, stem, warn)
    if not documents:
        raise FormatError(_("the table has no sentence below its header"))
    sheets = [[row.labels for row in rows] for authors in documents.values() for rows in authors.values()]
    labeller.settle_blanks(sheets, warn)
    is_export = table.headers[: len(OWN_HEADERS)] == OWN_HEADERS
    # Beside other columns, rows that are the same for everyone were given to be labelled there.
    for_labels = bool(labeller.columns or labeller.coders) or (
        any(role == "ignore" and not is_counter(header) for header, role in roles.items())
        and all(
            len({tuple(row.text for row in rows) for rows in found.values()}) == 1
            for found in documents.values()
        )
    )
    records = []
    for name, authors in documents.items():
        # In our own export, someone without a label stands there for their cuts.
        labelled = any(row.labels for author, rows in authors.items() if author for row in rows)
        line = _corpus_line(name, authors, labelled if is_export else for_labels)
        with place(_('document "{name}"').format(name=name[:60])):
            records.append(jsonl.to_record(line, warn))
    return records


def _documents(
    table: Table, roles: dict[str, str], labeller: Labeller, stem: str, warn: Warn
) -> dict[str, dict[str, list[_Sentence]]]:
    """By document and author, the rows."""
    column = {role: header for header, role in roles.items()}
    if labeller.coders and "annotator" in column:
        raise FormatError(_("a table has either a column of annotators or a column for each of them"))
    documents: dict[str, dict[str, list[_Sentence]]] = defaultdict(lambda: defaultdict(list))
    people, name = People(), stem
    textless = []
    above: dict[str, str] = {}
    for number, cells in table.rows:
        row = defaultdict(str, zip(table.headers, cells, strict=False))
        text, author = row[column["text"]], row[column.get("annotator", "")]
        name = str(row[column.get("document", "")] or name)  # an empty cell repeats the one above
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
            authors = {GOLD if is_missing(author) else people.name(author): labeller.labels(row)}
            authors |= {people.name(coder): labeller.coder_labels(row[coder]) for coder in labeller.coders}
        goes_on = bool(row["number"] and row["start"]) and (
            (row["number"], row["start"]) == (above.get("number"), above.get("end"))
        )
        for author, labels in authors.items():
            rows = documents[name][author]
            if rows and goes_on:
                rows[-1].text += text
            elif rows and isinstance(text, Merged) and rows[-1].text == text:
                rows[-1].labels |= {key: rows[-1].labels.get(key, []) + more for key, more in labels.items()}
            else:
                rows.append(_Sentence(number, str(text), labels))
        above = row
    if textless:
        warn(
            _("skipped rows without text: {count}, the first is row {row}").format(
                count=len(textless), row=textless[0]
            )
        )
    return documents


def _corpus_line(name: str, authors: dict[str, list[_Sentence]], for_labels: bool) -> dict[str, Any]:
    first = authors.get(GOLD) or next(iter(authors.values()))
    text = "\n".join(sentence.text for sentence in first)
    marks = {author: _marks(name, text, first, sentences) for author, sentences in authors.items()}
    line = {"name": name, "text": text, **marks.pop(GOLD, {}), "annotators": marks}
    given = line.get("sentences") or next(iter(marks.values()))["sentences"]
    if for_labels and all(entry["sentences"] == given for entry in marks.values()):
        # Rows that everyone has alike were given to them to label, and are not their own cuts.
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
