"""Coding tables in: one row for each document and coder, and a column for each field."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from annotator.formats.checks import FormatError, Remark, SourceText, Warn, clean_name, place
from annotator.formats.merging import People
from annotator.formats.options import Options
from annotator.formats.tables.cells import Parser, Table, is_missing, looks_like, parsers
from annotator.formats.tables.columns import FIELD_PREFIX, key, warn_of_ignored
from segmenters.text.record import Answers, Record, SheetRecord
from segmenters.text.scheme import FIELDS, FieldSpec, LayerSpec, infer_field, set_gold
from segmenters.text.typed import TICKS, BadValue
from segmenters.text.values import CANNOT_TELL, check_answer, folded, only_asked, parse_answer
from segmenters.translation import gettext as _

DEFAULT_LAYER = "coding"
_MOSTLY = 0.8  # where this share of a column's cells has a type, the others are slips


def _name(header: str) -> str:
    prefixed = header.lower().startswith(FIELD_PREFIX)
    return clean_name(header[len(FIELD_PREFIX) :] if prefixed else header, _("a field's name"))


def _field_in(layer: LayerSpec, header: str) -> FieldSpec | None:
    name = _name(header)
    alike = (spec for spec in layer.fields if key(name) and key(name) in (key(spec.name), key(spec.title)))
    return next((spec for spec in layer.fields if spec.name == name), None) or next(alike, None)


def _layer_for(headers: list[str], options: Options) -> LayerSpec:
    """The layer that the user names, else the project's form that has most of these fields."""
    forms = {name: layer for name, layer in options.known.items() if layer.fields}
    shared = {name: sum(bool(_field_in(form, header)) for header in headers) for name, form in forms.items()}
    name = options.span_layer or (
        max(shared, key=shared.__getitem__) if any(shared.values()) else DEFAULT_LAYER
    )
    return forms.get(name) or LayerSpec(name, FIELDS)


def _guess(name: str, cells: list[str]) -> FieldSpec:
    cells = [cell for cell in cells if not is_missing(cell) and folded(cell) not in CANNOT_TELL]
    readers = parsers(cells)
    if cells and all(looks_like(readers["yes_no"], cell) for cell in cells):
        return FieldSpec(name, "yes_no")
    for kind in ("number", "date"):
        if cells and sum(looks_like(readers[kind], cell) for cell in cells) >= _MOSTLY * len(cells):
            return FieldSpec(name, kind)
    parts = [[part.strip() for part in re.split("[;|]", cell) if part.strip()] for cell in cells]
    spellings: dict[str, str] = {}  # the commonest way to write each answer
    for part, _count in Counter(part for found in parts for part in found).most_common():
        spellings.setdefault(folded(part), part)
    spec = infer_field(name, [spellings[folded(part)] for found in parts for part in found])
    several = spec.type == "choice" and any(len(found) > 1 for found in parts)
    return replace(spec, type="choices") if several else spec


def _parser(spec: FieldSpec, cells: list[str]) -> Parser:
    typed = parsers(cells).get(spec.type)
    return lambda cell: (
        check_answer(spec, typed(cell))
        if typed and folded(cell) not in CANNOT_TELL
        else parse_answer(spec, cell)
    )


def _answers(
    table: Table, fields: dict[str, FieldSpec], rows: list[dict[str, str]], options: Options
) -> list[Answers]:
    answers: list[Answers] = [{} for _row in rows]
    ticked = []
    for header, spec in fields.items():
        cells = [row.get(header, "") for row in rows]
        parse, names = _parser(spec, cells), {option.name for option in spec.options}
        for (number, _cells), cell, given in zip(table.rows, cells, answers, strict=True):
            try:
                if cell in names or not is_missing(cell):
                    given[spec.name] = parse(cell)
            except BadValue as error:
                message = _('row {number}, column "{header}": {cause}')
                raise FormatError(message.format(number=number, header=header, cause=error)) from None
        filled = {cell.lower() for cell in cells if not is_missing(cell)}
        if spec.type == "yes_no" and filled and filled <= TICKS and options.blank != "missing":
            ticked.append(spec.name)
    for given in answers:  # beside an x, a blank is "no", unless the coder left out the whole row
        if given or len(ticked) == len(fields) or options.blank == "none":
            given.update({name: False for name in ticked if name not in given})
    return answers


def read(table: Table, roles: dict[str, str], options: Options, warn: Warn) -> tuple[list[Record], LayerSpec]:
    """Without a column of texts, the records' texts are empty: they join a project's documents by name."""
    warn_of_ignored(roles, options, warn)
    column = {role: header for header, role in roles.items()}
    if "document" not in column or column.keys() & {"labels", "flag", "coder"}:
        raise FormatError(
            _("a table of answers needs a column of the documents' names, and cannot also label sentences")
        )
    rows = [dict(zip(table.headers, cells, strict=False)) for _number, cells in table.rows]
    headers = [h for h, role in roles.items() if role == "field" and any(row.get(h) for row in rows)]
    if not headers:
        raise FormatError(_("the table has no answer below its header"))
    form = _layer_for(headers, options)
    fields = {
        header: _field_in(form, header) or _guess(_name(header), [row.get(header, "") for row in rows])
        for header in headers
    }
    for name, count in Counter(spec.name for spec in fields.values()).items():
        if count > 1:
            raise FormatError(_('two fields are named "{field}"').format(field=name))
    new = [spec for spec in fields.values() if spec not in form.fields]
    form = replace(form, fields=[*form.fields, *new])
    records = _records(table, column, rows, _answers(table, fields, rows, options), form, warn)
    if new:
        message = _(
            "new fields, with the types that their cells suggest: {fields}. For other types, such as a "
            "scale or numbered categories, build the coding form first"
        )
        warn(Remark(message.format(fields=", ".join(f"{spec.name} ({spec.type})" for spec in new))))
    return records, form


def _records(
    table: Table,
    column: dict[str, Any],
    rows: list[dict[str, str]],
    answers: list[Answers],
    form: LayerSpec,
    warn: Warn,
) -> list[Record]:
    records: dict[str, Record] = {}
    seen: dict[tuple[str, str], int] = {}
    people, name, blank, unasked = People(), "", 0, 0
    for (number, _cells), row, given in zip(table.rows, rows, answers, strict=True):
        with place(_("row {number}").format(number=number)):
            name = clean_name(row.get(column["document"]) or name, _("a document's name"))
            record = records.setdefault(name, Record(name, ""))
            if text := row.get(column.get("text", "")):
                if record.text not in ("", text := SourceText(text).text):
                    raise FormatError(_('an earlier row has another text for "{name}"').format(name=name))
                record.text = text
            coder = row.get(column.get("annotator", ""), "")
            coder = "" if is_missing(coder) else people.name(coder)
            if not given:
                blank += 1
                continue
            if seen.setdefault((name, coder), number) != number:
                raise FormatError(
                    _(
                        "row {other} has the same document and coder. A table of answers has one row for "
                        'them; in a table of sentences, give their column the header "text"'
                    ).format(other=seen[name, coder])
                )
        sheet = SheetRecord(coder, form.name, values=only_asked(form.fields, given), kind=FIELDS)
        unasked += sum(given[field] is not False for field in given.keys() - sheet.values.keys())
        if coder:
            record.sheets.append(sheet)
        else:
            set_gold(record, sheet)
    if blank:
        warn(_("rows without an answer, which count as not coded: {count}").format(count=blank))
    if unasked:
        warn(_("answers left out, as the form does not ask for them there: {count}").format(count=unasked))
    if gold := "annotator" in column and sum(bool(record.values) for record in records.values()):
        warn(_("rows that name no coder, and so are gold: {count}").format(count=gold))
    return list(records.values())
