"""Returning a finished sheet to its owner."""

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_document
from annotator.annotation.history import record
from annotator.annotation.models import Sheet
from annotator.annotation.notices import notify
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation import recalling
from annotator.projects.models import Member
from annotator.projects.services import log, manage


def cannot_go_back(sheet: Sheet) -> str | None:
    if sheet.state != Sheet.State.FINISHED:
        return _("Only a finished sheet can be sent back.")
    if sheet.exclusion_id:
        return _("The manager has excluded this sheet.")
    if not (sheet.member.user_id and sheet.member.is_annotator):
        return _("Its owner has no login, or is no annotator any more.")
    if sheet.locked:
        return _("It is locked: adjudication has begun, or its owner has seen other people's marks.")
    return _("Its round is closed.") if sheet.round.closed_at else None


@transaction.atomic
def send_back(manager: Member, sheet: Sheet, message: str) -> bool:
    """Whether gold rested on it, and went back to the experts."""
    manage(manager)
    document = locked(sheet.document)
    sheet = locked(sheet)
    reveal_document(manager, document)
    if reason := cannot_go_back(sheet := locked(sheet)):  # read again: it may be the manager's own
        raise Conflict(reason)
    if not message.strip():
        raise Refused(_("Say what is to be done."))
    sheet.state = Sheet.State.BEGUN
    record(sheet, manager, phrase("sent the sheet back: “{message}”", message=message))
    Sheet.objects.filter(pk=sheet.pk).update(sent_back_with=message)
    log(
        manager,
        phrase("sent the sheet on {document} back to {member}", document=document, member=sheet.member),
    )
    text = phrase("The manager has sent your sheet on {document} back.", document=document)
    notify([sheet.member], text, reverse("editor", args=[sheet.pk]))
    return sheet.counts and recalling.sheet_sent_back(sheet)
