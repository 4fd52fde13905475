"""Finishing and reopening sheets, together with what that does to gold."""

from django.db import transaction

from annotator.annotation import sheets
from annotator.annotation.models import Sheet
from annotator.core.database import locked
from annotator.curation import gold
from annotator.projects.models import Member
from annotator.study import practice


@transaction.atomic
def finish(member: Member, sheet: Sheet, revision: int | None = None) -> Sheet:
    sheet.document = locked(sheet.document)
    was_open = locked(sheet).is_open
    sheets.finish(member, sheet, revision)
    if was_open:
        gold.sheet_finished(sheet)
        practice.sheet_finished(sheet)
    return locked(sheet)


@transaction.atomic
def reopen(member: Member, sheet: Sheet) -> Sheet:
    sheet.document = locked(sheet.document)
    sheet.document.project.require_unarchived()
    was_open = locked(sheet).is_open
    reopened = sheets.reopen(member, sheet)
    if not was_open:
        gold.sheet_reopened(sheet)
    return reopened
