"""Saving a sheet together with a line of its history."""

import uuid
from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import F, QuerySet

from annotator.annotation.models import Change, Sheet
from annotator.core.fast_queries import insert, update
from annotator.core.id_sets import among, insert_like
from annotator.core.phrases import wording_of
from annotator.projects.models import Member
from segmenters.text.words import Span


def _line(sheet_id: int, member: Member | None, text: str, key: str = "", span: Span | None = None) -> Change:
    start, end = span or (None, None)
    return Change(
        sheet_id=sheet_id,
        member_id=member.pk if member else None,
        key=key or uuid.uuid4().hex,
        text=text,
        wording=wording_of(text),
        start=start,
        end=end,
    )


def record(sheet: Sheet, member: Member | None, text: str, key: str = "", span: Span | None = None) -> None:
    """Call with the sheet's row locked."""
    insert(_line(sheet.pk, member, text, key, span))
    sheet.revision += 1
    update(sheet, ["state", "locked", "revision", "suggested_by", "position", "newest_label"])


def begin_histories(lines: Iterable[tuple[Sheet, str]], member: Member) -> None:
    """The first line of sheets that were saved with the revision 1."""
    Change.objects.bulk_create(_line(sheet.pk, member, text) for sheet, text in lines)


@transaction.atomic
def lock_finished(sheets: QuerySet[Sheet], member: Member | None, text: str) -> None:
    """Close for good those of the sheets that are finished."""
    reopenable = sheets.filter(state=Sheet.State.FINISHED, locked=False).order_by("pk")
    if ids := list(reopenable.select_for_update(no_key=True, of=["self"]).values_list("pk", flat=True)):
        Sheet.objects.filter(pk__in=ids).update(locked=True, revision=F("revision") + 1)
        Change.objects.bulk_create(_line(pk, member, text) for pk in ids)


def withdraw(ids: Collection[int], member: Member | None, text: str) -> None:
    """Call with these sheets locked. Their marks are kept, and count for nothing."""
    Sheet.objects.filter(pk__in=among(ids)).update(state=Sheet.State.WITHDRAWN, revision=F("revision") + 1)
    insert_like(_line(0, member, text), ["sheet_id"], [(pk,) for pk in ids])
