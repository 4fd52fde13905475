"""doccano's export: one JSON Lines file for each member, named after them, with UTF-16 offsets."""

import zlib
from typing import Any

from annotator.formats.checks import FormatError, Warn, expect, place
from annotator.formats.corpora import jsonl
from annotator.formats.corpora.other_tools import Utf16, as_marks, name_and_meta, with_distinct_names
from annotator.formats.options import DEFAULT_LAYER, Options
from segmenters.text.record import LabelSpan, Record
from segmenters.translation import gettext as _

SHARED_FILE = "all"  # what a project exports whose members work on one common sheet
_MARK_KEYS = ("label", "labels", "entities", "cats")
_OWN_KEYS = {"id", "text", "data", "relations", "Comments", *_MARK_KEYS}


def recognises(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("text", value.get("data")), str)
        and any(isinstance(value.get(key), list) for key in _MARK_KEYS)
        and ("id" in value or "name" not in value or "labels" not in value)
    )


def read(entries: list[tuple[str, Any]], stem: str, options: Options, warn: Warn) -> list[Record]:
    records, unmarked = [], 0
    for where, entry in entries:
        with place(where):
            expect(entry, dict, _("a document"))
            text = expect(entry.get("text", entry.get("data")), str, '"text"')
            # Without an id, only the text can tell that two members' lines are one document.
            number = entry.get("id") or f"{zlib.crc32(text.encode(errors='replace')):08x}"
            fields = {key: value for key, value in entry.items() if key not in _OWN_KEYS}
            line = {**name_and_meta(fields, f"document-{number}"), "text": text}
            units = Utf16(text)
            marks = [mark for key in _MARK_KEYS for mark in expect(entry.get(key) or [], list, f'"{key}"')]
            if spans := [_span(mark, units) for mark in marks]:
                sheet = as_marks({options.span_layer or DEFAULT_LAYER: spans}, options)
                line |= sheet if stem == SHARED_FILE else {"annotators": {stem: sheet}}
            unmarked += not spans
            records.append((number, jsonl.to_record(line, warn)))
    if unmarked:
        warn(
            _(
                "no marks in {unmarked} of {total} documents; they count as not annotated by {stem}, as "
                "doccano also lists documents that a member never opened"
            ).format(unmarked=unmarked, total=len(records), stem=stem)
        )
    return with_distinct_names(records)


def _span(mark: Any, units: Utf16) -> LabelSpan:
    match mark:
        case str():  # a label of the whole document
            return *units.span(0, units.length), mark
        case [start, end, label] | {"start_offset": start, "end_offset": end, "label": label}:
            return *units.span(start, end), label
    raise FormatError(_("each span must be [start, end, label], not {mark}").format(mark=str(mark)[:60]))
