"""Finishing, reopening and withdrawing sheets, together with what that does to gold."""

from django.db import transaction

from annotator.annotation import sheets
from annotator.annotation.history import record
from annotator.annotation.models import OPEN, Round, Sheet
from annotator.core.database import locked
from annotator.core.phrases import phrase
from annotator.curation import gold
from annotator.projects.models import Member
from annotator.projects.services import log, manage


@transaction.atomic
def finish(member: Member, sheet: Sheet, revision: int | None = None) -> Sheet:
    sheet.document = locked(sheet.document)
    was_open = locked(sheet).is_open
    sheets.finish(member, sheet, revision)
    if was_open:
        gold.sheet_finished(sheet)
    return locked(sheet)


@transaction.atomic
def reopen(member: Member, sheet: Sheet) -> Sheet:
    sheet.document = locked(sheet.document)
    was_open = locked(sheet).is_open
    reopened = sheets.reopen(member, sheet)
    if not was_open:
        gold.sheet_reopened(sheet)
    return reopened


@transaction.atomic
def withdraw(manager: Member, round_: Round, leaver: Member) -> None:
    """Take back a person's unfinished sheets, so that their documents go on with the other sheets."""
    manage(manager)
    for sheet in list(round_.sheets.filter(member=leaver, state__in=OPEN).order_by("document_id")):
        document = locked(sheet.document)
        if (sheet := locked(sheet)).is_open:
            sheet.state = Sheet.State.WITHDRAWN
            record(sheet, manager, phrase("withdrew the sheet"))
            if document.golds.filter(layer=sheet.layer).exists():
                gold.sheets_changed(document, sheet.layer)
    log(manager, phrase("withdrew the unfinished sheets of {member} in {round}", member=leaver, round=round_))
