"""Writes to one sheet. Each takes the sheet's lock and leaves a line in its history."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.annotation.history import record
from annotator.annotation.marks import StoredMarks, add_marks
from annotator.annotation.models import Change, Sheet, Suggestions
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict, Refused
from annotator.core.fast_queries import fetch
from annotator.core.phrases import nphrase, phrase
from annotator.documents.texts import corrected_meanwhile, require_inside, words_of
from annotator.kinds import KINDS, protocol
from annotator.kinds.definition import LayerDefinition
from annotator.projects.models import Member, Role
from segmenters.text.words import Span, Words

NOTE = "note"
CHANGE_KINDS = [*(name for kind in KINDS for name in kind.editing.CHANGES), NOTE]


def _own(member: Member, sheet: Sheet) -> Sheet:
    member.require(Role.ANNOTATOR)
    if sheet.member_id != member.pk:
        raise PermissionDenied(_("This is another person's sheet."))
    return locked(sheet)


def closed_because(sheet: Sheet) -> str | None:
    if sheet.state == Sheet.State.WITHDRAWN:
        return _("The manager has withdrawn this sheet.")
    if sheet.exclusion_id:
        return _("The manager has excluded this sheet.")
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
    if sheet.revision or not suggestions_for(sheet):
        return sheet
    with transaction.atomic():
        current = _own(member, sheet)
        # Read again inside the lock, for which a merge of labels waits.
        if not current.revision and (suggestions := suggestions_for(sheet)):
            add_marks(current, [suggestion.mark for suggestion in suggestions.marks])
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
        if current.corrections != sheet.corrections:  # just now
            sheet.document.refresh_from_db()
            words = words_of(sheet.document)
        layer = sheet.layer.definition()
        for change in changes:
            if fetch(Change, sheet=sheet.pk, key=change["id"]):
                continue
            _require_open(current)
            if "text_version" not in change and current.corrections != current.corrections_seen:
                raise corrected_meanwhile()
            try:
                if change.get("text_version", sheet.document.text_version) != sheet.document.text_version:
                    change = _in_today_s_text(sheet, words, change)
                require_inside(sheet.document, change["start"], change["end"])
                text, span = (
                    _set_note(sheet, change) if change["kind"] == NOTE else _edit(sheet, layer, words, change)
                )
            except Refused as error:
                raise Refused(str(error), "invalid_change", change=change["id"]) from None
            current.state, current.position = Sheet.State.BEGUN, span[0]
            record(current, member, text, change["id"], span)
    return current.revision


def _as_change(sent: dict[str, Any]) -> protocol.Change:
    change = protocol.Change(**{name: sent[name] for name in protocol.Change._fields if name in sent})
    return change._replace(detail=tuple(change.detail))


def _in_today_s_text(sheet: Sheet, words: Words, sent: dict[str, Any]) -> dict[str, Any]:
    """A change that was made before the last correction follows its words, as the saved marks did."""
    correction = sheet.document.corrections.last()
    change: protocol.Change | None = _as_change(sent)
    if correction is None or correction.version != sent["text_version"]:
        raise Refused(_("The text was corrected more than once since. Make this change again."))
    if sent["kind"] == NOTE:
        return sent | dict(
            zip(("start", "end"), correction.moves.near((sent["start"], sent["end"])), strict=True)
        )
    if (change := sheet.layer.plugin.moving.mark(correction.moves, words, change)) is None:
        raise Refused(_("The text was corrected, and these words are gone."))
    return sent | change._asdict()


def _edit(sheet: Sheet, layer: LayerDefinition, words: Words, sent: dict[str, Any]) -> tuple[str, Span]:
    change = _as_change(sent)
    editing, marks = sheet.layer.plugin.editing, StoredMarks(sheet)
    if change.kind not in editing.CHANGES:
        raise Refused(_("This sheet holds marks of another kind."))
    edit = editing.apply(layer, words, marks, change)
    marks.write(edit)
    return edit.text, edit.span


def _set_note(sheet: Sheet, change: dict[str, Any]) -> tuple[str, Span]:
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


@transaction.atomic
def finish(member: Member, sheet: Sheet, revision: int | None = None) -> Sheet:
    """With a revision, refuse if the sheet holds anything that the caller has not seen."""
    current = _own(member, sheet)
    if current.state != Sheet.State.FINISHED:
        _require_open(current)
        if revision not in (None, current.revision):
            raise Conflict(_("This sheet changed in another tab. Look at it again, then finish."), "stale")
        layer = sheet.layer
        # First, so that a field which is added just now counts as not asked.
        current.state, current.newest_label = Sheet.State.FINISHED, layer.newest_label()
        layer.plugin.editing.check_finished(layer.definition(), StoredMarks(current))
        current.locked = current.round.is_practice  # or one could try again until the mark is reached
        record(current, member, phrase("finished the sheet"))
        Sheet.objects.filter(pk=sheet.pk).update(finished_at=timezone.now())
    return current


@transaction.atomic
def reopen(member: Member, sheet: Sheet) -> Sheet:
    current = _own(member, sheet)
    if current.can_reopen:
        current.state = Sheet.State.BEGUN
        record(current, member, phrase("reopened the sheet"))
    _require_open(current)
    return current
