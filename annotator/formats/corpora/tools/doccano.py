"""doccano's export: one file for each member, named after them, with UTF-16 offsets."""

import re
from collections import Counter
from typing import Any

from annotator.formats.checks import FormatError, Warn, clean_name, expect, optional, place
from annotator.formats.corpora.tools.drafts import (
    GOLD,
    Draft,
    Layer,
    Mark,
    Work,
    id_of,
    named_draft,
    text_number,
    warn_of,
    with_distinct_names,
)
from annotator.formats.corpora.tools.offsets import Utf16
from annotator.formats.losses import Losses
from annotator.formats.options import DEFAULT_LAYER, Options
from annotator.formats.tables.cells import Table
from segmenters.translation import gettext as _

SHARED_FILE = "all"  # what a project exports whose members work on one common sheet
_MARK_KEYS = ("label", "labels", "entities", "cats")
_OWN_KEYS = {"id", "text", "data", "relations", "Comments", *_MARK_KEYS}
_COPY = re.compile(r" \(\d+\)$")  # what a browser adds to a second download


def recognises(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("text", value.get("data")), str)
        and any(isinstance(value.get(key), list) for key in _MARK_KEYS)
        and ("id" in value or "name" not in value or "labels" not in value)
    )


def table_entries(table: Table) -> list[tuple[str, Any]]:
    """The rows of doccano's CSV as the lines of its JSON Lines. None for another table."""
    entries = []
    for number, cells in table.rows if {"id", "text", "label", "Comments"} <= set(table.headers) else ():
        row = {header: str(cell) for header, cell in zip(table.headers, cells, strict=False) if cell}
        lists = {key: [part for part in row.get(key, "").split("#") if part] for key in ("label", "Comments")}
        entries.append((_("row {number}").format(number=number), row | lists))
    return entries


def read(entries: list[tuple[str, Any]], stem: str, options: Options, warn: Warn) -> list[Draft]:
    drafts, unmarked = [], 0
    losses: Losses = Counter()
    author = GOLD if (stem := _COPY.sub("", stem)) == SHARED_FILE else stem
    for where, entry in entries:
        with place(where):
            expect(entry, dict, _("a document"))
            text = expect(entry.get("text", entry.get("data")), str, '"text"')
            number = id_of(entry) or text_number(text)
            fields = {key: value for key, value in entry.items() if key not in _OWN_KEYS}
            draft = named_draft(text, fields, f"document-{number}")
            work = _work(entry, Utf16(text))
            if work.marks or options.blank == "none":
                draft.authors[author] = work
            unmarked += not draft.authors
            losses[_("comments")] += len(optional(entry, "Comments", list))
            drafts.append((number, draft))
    if unmarked:
        warn(
            _(
                "no marks in {unmarked} of {total} documents; they count as not annotated by {stem}, as "
                "doccano also lists documents that a member never opened"
            ).format(unmarked=unmarked, total=len(drafts), stem=stem)
        )
    warn_of(losses, warn)
    return with_distinct_names(drafts)


def _work(entry: dict[str, Any], units: Utf16) -> Work:
    work = Work()
    for key in (key for key in _MARK_KEYS if key in entry):
        layer = Layer("category" if key == "cats" and "entities" in entry else DEFAULT_LAYER)
        work.finished.add(layer)
        work.marks += [_mark(mark, layer, units) for mark in optional(entry, key, list)]
    for relation in optional(entry, "relations", list):
        ends = (str(expect(relation, dict, _("a link")).get(key)) for key in ("from_id", "to_id"))
        work.links.append((next(ends), next(ends), clean_name(relation.get("type"), _("a label's name"))))
    return work


def _mark(mark: Any, layer: Layer, units: Utf16) -> Mark:
    match mark:
        case str():  # a label of the whole document
            return Mark(None, layer, *units.span(0, units.length), mark)
        case [start, end, str(label)]:
            return Mark(None, layer, *units.span(start, end), label)
        case {"start_offset": start, "end_offset": end, "label": str(label)}:
            return Mark(str(mark.get("id", "")), layer, *units.span(start, end), label)
    raise FormatError(_("each span must be [start, end, label], not {mark}").format(mark=str(mark)[:60]))
