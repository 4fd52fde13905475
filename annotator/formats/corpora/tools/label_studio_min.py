"""Label Studio's short forms, JSON-MIN and CSV: a flat entry for each annotation, beside its task's data."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from annotator.formats.checks import FormatError, Remark, Warn, expect, parse_json, place
from annotator.formats.tables.cells import Table
from segmenters.translation import gettext as _

Entry = dict[str, Any]

_OWN_KEYS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_USUAL_TAGS = {"label", "labels", "choice", "choices", "sentiment", "category", "topic"}


def table_entries(table: Table) -> list[tuple[str, Any]]:
    """The rows of Label Studio's CSV as the entries of JSON-MIN. None for another table."""
    entries = []
    for number, cells in table.rows if {"annotation_id", "annotator", "id"} <= set(table.headers) else ():
        row: Entry = {header: str(cell) for header, cell in zip(table.headers, cells, strict=False) if cell}
        for header, cell in row.items():
            with suppress(FormatError):
                row[header] = parse_json(cell) if cell.startswith(('[{"', '{"')) else cell
        entries.append((_("row {number}").format(number=number), {"id": None, "annotation_id": None} | row))
    return entries


def _is_result(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(first.keys() & {"labels", "choices", "start"})


def _tags(tasks: dict[str, list[tuple[str, Entry]]]) -> set[str]:
    """The keys that hold results. A lone choice is a bare string, like the data, so other signs must tell."""
    tags = set()
    for rows in tasks.values():
        for _where, row in rows:
            keys = list(row)
            if "annotator" in row and "id" in keys[1:]:  # JSON-MIN lists data, id, results and annotator
                tags.update(keys[keys.index("id") : keys.index("annotator")])
            tags.update(
                key
                for key, value in row.items()
                if key in _USUAL_TAGS or _is_result(value) or value != rows[0][1].get(key)
            )
    return tags - _OWN_KEYS


def as_tasks(entries: list[tuple[str, Any]], warn: Warn) -> list[tuple[str, Entry]]:
    """In the shape of the full export."""
    tasks: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
    for where, entry in entries:
        with place(where):
            tasks[str(expect(entry, dict, _("a task")).get("id") or where)].append((where, entry))
    tags = _tags(tasks)
    found: list[tuple[str, Entry]] = []
    for rows in tasks.values():
        where, first = rows[0]
        data = {key: value for key, value in first.items() if key not in tags | _OWN_KEYS}
        annotations = [
            {
                "completed_by": row.get("annotator"),
                "updated_at": row.get("updated_at"),
                "result": _results(row, tags),
            }
            for _where, row in rows
            if row.get("annotation_id")
        ]
        found.append(
            (where, {"id": first.get("id") or len(found) + 1, "data": data, "annotations": annotations})
        )
    message = _("read as marks: {keys}. This short form holds no links and no ground truth; JSON does")
    warn(Remark(message.format(keys=", ".join(sorted(tags)) or "–")))
    return found


def _results(row: Entry, tags: set[str]) -> list[Entry]:
    return [
        {"from_name": tag, "type": tag, "value": {"choices": [value]} if isinstance(value, str) else value}
        for tag in sorted(tags & row.keys())
        for value in (row[tag] if isinstance(row[tag], list) else [row[tag]])
        if value not in (None, "")
    ]
