"""Writes to one sheet. Each takes the sheet's lock and leaves a line in its history."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Change, Mark, Pin, Sheet, Suggestions
from annotator.annotation.spans import Marked, intersection, remainders
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict, Refused
from annotator.core.fast_queries import fetch, insert, update
from annotator.core.phrases import nphrase, phrase, wording_of
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.projects.models import Member, Role
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Span, Words


def record(sheet: Sheet, member: Member | None, text: str, key: str = "", span: Span | None = None) -> None:
    """Save a locked sheet, with a new line of history."""
    start, end = span or (None, None)
    key = key or uuid.uuid4().hex
    line = Change(
        sheet_id=sheet.pk,
        member_id=member.pk if member else None,
        key=key,
        text=text,
        wording=wording_of(text),
        start=start,
        end=end,
    )
    insert(line)
    sheet.revision += 1
    update(sheet, ["state", "locked", "revision", "suggested_by", "position"])


def add_marks(sheets_and_marks: Iterable[tuple[Sheet, Iterable[Marked]]]) -> None:
    rows = (
        Mark(sheet_id=sheet.pk, start=start, end=end, label_id=label or None)
        for sheet, marks in sheets_and_marks
        for start, end, label in marks
    )
    Mark.objects.bulk_create(rows, batch_size=5000)


def _own(member: Member, sheet: Sheet) -> Sheet:
    member.require(Role.ANNOTATOR)
    if sheet.member_id != member.pk:
        raise PermissionDenied(_("This is another person's sheet."))
    return locked(sheet)


def closed_because(sheet: Sheet) -> str | None:
    if sheet.state == Sheet.State.WITHDRAWN:
        return _("The manager has withdrawn this sheet.")
    if sheet.locked:
        return _(
            "This sheet is locked, because adjudication has begun or you have seen other people's marks."
        )
    return None if sheet.is_open else _("This sheet is finished. Reopen it to change it.")


def _require_open(sheet: Sheet) -> None:
    if reason := closed_because(sheet):
        raise Conflict(reason, "closed")


def suggestions_for(sheet: Sheet) -> Suggestions | None:
    if not sheet.with_suggestions:
        return None
    return Suggestions.objects.filter(
        round=sheet.round_id, document=sheet.document_id, layer=sheet.layer_id
    ).first()


def take_suggestions(member: Member, sheet: Sheet) -> Sheet:
    """Put the model's marks on an untouched sheet. Once a person has begun, no model changes it."""
    if sheet.revision or not (suggestions := suggestions_for(sheet)):
        return sheet
    with transaction.atomic():
        current = _own(member, sheet)
        if not current.revision:
            add_marks([(current, [(start, end, label) for start, end, label, _ in suggestions.marks])])
            current.suggested_by = suggestions.model
            text = nphrase(
                "{model} suggested {count} mark",
                "{model} suggested {count} marks",
                len(suggestions.marks),
                model=suggestions.model,
            )
            record(current, None, text)
    return current


def apply_changes(member: Member, sheet: Sheet, changes: Sequence[dict[str, Any]]) -> int:
    """Apply changes in order, all or none, and skip those that arrived before. Returns the revision."""
    if not changes:
        return sheet.revision
    words = words_of(sheet.document)  # before the lock: the first call reads the text
    with atomic_in_turn():
        current = _own(member, sheet)
        for change in changes:
            if fetch(Change, sheet=sheet.pk, key=change["id"]):
                continue
            _require_open(current)
            try:
                if not 0 <= change["start"] <= change["end"] <= len(words.text):
                    raise Refused(
                        _("The place must lie within the text's {length} characters.").format(
                            length=len(words.text)
                        )
                    )
                text, span = _APPLY[change["kind"]](sheet, words, change)
            except Refused as error:
                raise Refused(str(error), "invalid_change", change=change["id"]) from None
            current.state, current.position = Sheet.State.BEGUN, span[0]
            record(current, member, text, change["id"], span)
    return current.revision


def _set_boundary(sheet: Sheet, words: Words, change: dict[str, Any]) -> tuple[str, Span]:
    if sheet.layer.has_labels:
        raise Refused(_("This sheet holds labels, not boundaries."))
    if not (gaps := words.gaps([change["end"]])):
        raise Refused(_("A boundary lies between two words, not at the start or the end of the text."))
    [offset] = words.offsets(gaps)
    if fetch(Mark, sheet=sheet.pk, end=offset):
        sheet.marks.filter(end=offset).delete()
    if change["on"]:
        insert(Mark(sheet_id=sheet.pk, start=offset, end=offset))
    text = phrase("ended a sentence") if change["on"] else phrase("removed a sentence end")
    return text, (int(words.starts[gaps[0] - 1]), offset)


def _set_label(sheet: Sheet, words: Words, change: dict[str, Any]) -> tuple[str, Span]:
    label = sheet.layer.labels.filter(pk=change.get("label", 0), derived=False).first()
    if label is None or sheet.pin_id is None:
        raise Refused(_("This layer has no such label. The manager may have removed it."))
    span = (change["start"], change["end"])
    scope = Pin.objects.values_list("scope", flat=True).get(pk=sheet.pin_id)
    parts = [span] if scope is None else intersection([span], scope)
    if not any(first < last for first, last in words.inside(parts)):
        raise Refused(_("No word of this span is in the layer's scope."))
    for part in parts:
        hit = sheet.marks.filter(start__lt=part[1], end__gt=part[0])
        if not (change["on"] and sheet.layer.kind == SINGLE):
            hit = hit.filter(label=label)
        kept: list[Marked] = [
            (*rest, other)
            for start, end, other in hit.values_list("start", "end", "label")
            for rest in remainders(words, (start, end), part)
        ]
        hit.delete()
        add_marks([(sheet, [*kept, (part[0], part[1], label.pk)] if change["on"] else kept)])
    if change["on"]:
        return phrase("set the label {label}", label=label), span
    return phrase("removed the label {label}", label=label), span


def _set_note(sheet: Sheet, words: Words, change: dict[str, Any]) -> tuple[str, Span]:
    span = (change["start"], change["end"])
    text, wrong_split = change.get("text", ""), change.get("wrong_split", False)
    sheet.notes.filter(start=span[0]).delete()
    if not text and not wrong_split:
        return phrase("removed a note"), span
    sheet.notes.create(start=span[0], end=span[1], text=text, wrong_split=wrong_split)
    if not wrong_split:
        return phrase("wrote a note: “{note}”", note=text), span
    if text:
        return phrase("flagged a wrong split: “{note}”", note=text), span
    return phrase("flagged a wrong split"), span


_APPLY = {"boundary": _set_boundary, "label": _set_label, "note": _set_note}
CHANGE_KINDS = list(_APPLY)


@transaction.atomic
def finish(member: Member, sheet: Sheet, revision: int | None = None) -> Sheet:
    """With a revision, refuse if the sheet holds anything that the caller has not seen."""
    current = _own(member, sheet)
    if current.state != Sheet.State.FINISHED:
        _require_open(current)
        if revision not in (None, current.revision):
            raise Conflict(_("This sheet changed in another tab. Look at it again, then finish."), "stale")
        current.state = Sheet.State.FINISHED
        record(current, member, phrase("finished the sheet"))
    return current


@transaction.atomic
def reopen(member: Member, sheet: Sheet) -> Sheet:
    current = _own(member, sheet)
    if current.state == Sheet.State.FINISHED and not current.locked:
        current.state = Sheet.State.BEGUN
        record(current, member, phrase("reopened the sheet"))
    _require_open(current)
    return current


def lock_finished(document: Document, **which: Any) -> None:
    document.sheets.filter(state=Sheet.State.FINISHED, locked=False, **which).update(locked=True)


def end_blindness(member: Member, document: Document) -> None:
    """Call before showing someone others' marks: after that, their own sheets must not change."""
    if document.sheets.filter(member=member.pk, state=Sheet.State.FINISHED, locked=False).exists():
        lock_finished(document, member=member)
