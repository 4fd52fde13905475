"""Finishing and reopening a sheet, together with what that does to gold."""

from django.db import transaction

from annotator.annotation import sheets
from annotator.annotation.models import Sheet
from annotator.curation.services import sheets_changed
from annotator.database import locked
from annotator.projects.models import Member


@transaction.atomic
def finish(member: Member, sheet: Sheet, revision: int | None = None) -> Sheet:
    document = locked(sheet.document)
    was_open = locked(sheet).is_open
    finished = sheets.finish(member, sheet, revision)
    if was_open:
        sheets_changed(document, sheet.layer)
        # A late sheet joins an adjudication that has begun.
        if document.golds.filter(layer=sheet.layer, decisions__isnull=False).exists():
            sheets.lock_finished(document, layer=sheet.layer)
            finished.locked = True
    return finished


@transaction.atomic
def reopen(member: Member, sheet: Sheet) -> Sheet:
    document = locked(sheet.document)
    was_open = locked(sheet).is_open
    reopened = sheets.reopen(member, sheet)
    if not was_open:
        sheets_changed(document, sheet.layer)
    return reopened
