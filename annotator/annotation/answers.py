"""Answers to annotators' notes. An answer can give gold away, so it passes the gate like any other's mark."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_all, reveal_document
from annotator.annotation.models import Note, Sheet
from annotator.annotation.notices import notify
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.projects.models import OVERSEERS, Member
from annotator.projects.services import log, require_still

MAX_ANSWER = 5000  # characters


@transaction.atomic
def answer_note(member: Member, note: Note, answer: str, replaces: str = "") -> None:
    """`replaces` is the answer that this person saw, so that nobody overwrites another's unread."""
    document = locked(note.sheet.document)
    require_still(member, *OVERSEERS)
    reveal_document(member, document)
    sheet, answer = locked(note.sheet), answer.strip()
    current = sheet.notes.filter(pk=note.pk).first()
    if current is None or sheet.state != Sheet.State.FINISHED:
        raise Conflict(_("The annotator has reopened this sheet meanwhile."), "stale")
    if len(answer) > MAX_ANSWER or "\0" in answer:
        raise Refused(_("An answer is text of at most {count} characters.").format(count=MAX_ANSWER))
    if answer == current.answer:
        return
    if current.answer != replaces:
        message = _("Someone answered this note meanwhile. Your answer is not saved: {answer}")
        raise Conflict(message.format(answer=answer), "stale")
    sheet.notes.filter(pk=note.pk).update(answer=answer)
    log(member, phrase("answered a note of {member}", member=sheet.member))
    if answer:
        text = phrase("Your note on {document} has an answer.", document=document)
        notify([sheet.member], text, reverse("answers", args=[sheet.pk]))


def answered_notes(sheet: Sheet) -> list[Note]:
    """For the sheet's owner. Once they have read one, they cannot reopen their sheets on the document."""
    answered = sheet.notes.exclude(answer="")
    is_finished = sheet.state == Sheet.State.FINISHED  # one that went back to a pool can be taken again
    if answered.exists() and not (is_finished and reveal_all(sheet.member, [sheet.document_id])):
        raise PermissionDenied(
            _("You are still annotating this document, so answers stay hidden. Finish first.")
        )
    return list(answered)
