"""Which sheets count, what is on them, and who may not see it."""

from collections import defaultdict
from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.models import OPEN, Mark, Sheet
from annotator.annotation.spans import BOUNDARY, Marked
from annotator.documents.models import Document
from annotator.projects.models import OVERSEERS, Member


def hidden_documents(member: Member) -> set[int]:
    """The documents on which this person stays blind, whatever their roles: they have a sheet to finish."""
    if member.pk is None:
        return set()
    return set(member.sheets.filter(state__in=OPEN).values_list("document", flat=True))


def may_oversee(member: Member, document: Document) -> bool:
    """Whether this person may see gold and other people's sheets on the document."""
    return member.oversees and document.pk not in hidden_documents(member)


def require_oversight(member: Member, document: Document) -> None:
    member.require(*OVERSEERS)
    if not may_oversee(member, document):
        raise PermissionDenied(
            _("You are still annotating this document, so others' marks stay hidden. Finish first.")
        )


def finished_sheets() -> QuerySet[Sheet]:
    return Sheet.objects.filter(state=Sheet.State.FINISHED)


def latest_of_each(sheets: Iterable[Sheet]) -> list[Sheet]:
    """Of one document's sheets in one layer, each person's latest, in the order of their ids."""
    latest = {sheet.member_id: sheet for sheet in sorted(sheets, key=lambda sheet: sheet.pk)}
    return sorted(latest.values(), key=lambda sheet: sheet.pk)


def marks_of(sheets: Iterable[Sheet]) -> dict[int, list[Marked]]:
    """Sorted marks by sheet id."""
    found: dict[int, list[Marked]] = defaultdict(list)
    rows = Mark.objects.filter(sheet__in=[sheet.pk for sheet in sheets])
    for sheet, start, end, label in rows.values_list("sheet", "start", "end", "label"):
        found[sheet].append((start, end, label or BOUNDARY))
    for marks in found.values():
        marks.sort()
    return found


def queue_of(member: Member) -> QuerySet[Sheet]:
    """A person's open sheets in the order to work on them: what is begun comes first."""
    sheets = member.sheets.filter(state__in=OPEN).select_related("document", "layer", "round")
    return sheets.order_by("state", "round", "document__name", "layer")
