"""A sheet as its owner's editor sees it."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from annotator.annotation import sheets
from annotator.annotation.marks import marks_of
from annotator.annotation.models import Note, Pin, Sheet
from annotator.documents.texts import words_of
from annotator.kinds.marks import Marked, sent
from annotator.kinds.units import Units
from annotator.projects.models import Member


def describe_note(note: Note) -> dict[str, Any]:
    return {"start": note.start, "end": note.end, "text": note.text, "wrong_split": note.wrong_split}


def describe_units(units: Units, scope: list[Any] | None) -> list[tuple[int, int, bool]]:
    """Each sentence's start, its end, and whether it is in scope."""
    in_scope = set(units.within(scope))
    return [(start, end, index in in_scope) for index, (start, end) in enumerate(units.spans())]


def pinned_sentences(pin: Pin, marks: Iterable[Marked]) -> list[tuple[int, int, bool]]:
    return describe_units(Units.of(words_of(pin.document), pin.boundaries, marks), pin.scope)


def sheet_state(member: Member, sheet: Sheet) -> dict[str, Any]:
    version = sheet.document.text_version
    if sheet.corrections != sheet.corrections_seen:
        Sheet.objects.filter(pk=sheet.pk).update(corrections_seen=sheet.corrections)
    if sheet.state == Sheet.State.WAITING and not sheet.opened_at:
        Sheet.objects.filter(pk=sheet.pk, opened_at=None).update(opened_at=timezone.now())
    sheet = sheets.take_suggestions(member, sheet)
    suggestions = sheets.suggestions_for(sheet) if sheet.suggested_by else None
    # The marks are read after the revision. If they are newer, the editor finds it behind and asks again.
    marks = marks_of([sheet])[sheet.pk]
    return {
        "id": sheet.pk,
        "state": sheet.state,
        "revision": sheet.revision,
        "text_version": version,
        "closed": sheets.closed_because(sheet),
        "can_reopen": sheet.can_reopen,
        "awaits_suggestions": sheet.with_suggestions and not sheet.revision,
        "position": sheet.position,
        "marks": sent(marks),
        "suggestions": sent(suggestions.marks) if suggestions else [],
        "doubts": sent(suggestions.doubts) if suggestions else [],
        "notes": [describe_note(note) for note in sheet.notes.all()],
    }
