"""The rows that hold sheets' marks."""

import json
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.annotation.models import Mark, Pin, Sheet
from annotator.core.fast_queries import fetch, insert
from annotator.core.id_sets import insert_rows
from annotator.kinds.marks import BOUNDARY, Marked
from annotator.kinds.protocol import Edit
from segmenters.text.words import Span


def marks_of(sheets: Iterable[Sheet]) -> dict[int, list[Marked]]:
    """Sorted marks by sheet id."""
    found: dict[int, list[Marked]] = defaultdict(list)
    rows = Mark.objects.filter(sheet__in=[sheet.pk for sheet in sheets])
    for sheet, start, end, label, detail in rows.values_list("sheet", "start", "end", "label", "detail"):
        found[sheet].append(Marked(start, end, label or BOUNDARY, detail or ()))
    for marks in found.values():
        marks.sort()
    return found


def add_marks(sheet: Sheet, marks: Iterable[Marked]) -> None:
    add_to_sheets([(sheet, marks)])


def add_to_sheets(sheets: Iterable[tuple[Sheet, Iterable[Marked]]]) -> None:
    """In SQL: making a model for each mark would take most of the time for which annotators wait."""
    rows = [
        (sheet.pk, start, end, label or None, json.dumps(detail) if detail else None)
        for sheet, marks in sheets
        for start, end, label, detail in marks
    ]
    insert_rows(Mark._meta.db_table, ["sheet_id", "start", "end", "label_id", "detail"], rows)


class StoredMarks:
    """A locked sheet as one change sees it."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._ids: dict[Marked, set[int]] = defaultdict(set)

    def _read(self, rows: Iterable[Mark]) -> list[Marked]:
        found = set()
        for row in rows:
            found.add(mark := Marked(row.start, row.end, row.label_id or BOUNDARY, row.detail or ()))
            self._ids[mark].add(row.pk)
        return sorted(found)

    def _rows(self) -> QuerySet[Mark]:
        return Mark.objects.filter(sheet=self.sheet.pk)

    def ending_at(self, offset: int) -> list[Marked]:
        any_there = fetch(Mark, sheet=self.sheet.pk, end=offset)  # as a rule none, and this way is quicker
        return self._read(self._rows().filter(end=offset)) if any_there else []

    def overlapping(self, span: Span) -> list[Marked]:
        return self._read(self._rows().filter(start__lt=span[1], end__gt=span[0]))

    def everything(self) -> list[Marked]:
        return self._read(self._rows())

    def scope(self) -> list[Span] | None:
        pin_id = self.sheet.pin_id
        return Pin.objects.values_list("scope", flat=True).get(pk=pin_id) if pin_id else None

    def write(self, edit: Edit) -> None:
        if edit.removed:
            Mark.objects.filter(pk__in=[pk for mark in edit.removed for pk in self._ids[mark]]).delete()
        for start, end, label, detail in edit.added:
            insert(
                Mark(
                    sheet_id=self.sheet.pk,
                    start=start,
                    end=end,
                    label_id=label or None,
                    detail=detail or None,
                )
            )
