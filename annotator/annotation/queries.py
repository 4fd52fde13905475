"""Which sheets count, and which a person has to work on."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.annotation.blindness import held_back
from annotator.annotation.models import OPEN, Sheet
from annotator.projects.models import Member


def finished_sheets() -> QuerySet[Sheet]:
    return Sheet.objects.filter(state=Sheet.State.FINISHED)


def latest_of_each(sheets: Iterable[Sheet]) -> list[Sheet]:
    """Of one document's sheets in one layer, each person's latest, in the order of their ids."""
    latest = {sheet.member_id: sheet for sheet in sorted(sheets, key=lambda sheet: sheet.pk)}
    return sorted(latest.values(), key=lambda sheet: sheet.pk)


def queue_of(member: Member) -> QuerySet[Sheet]:
    """A person's open sheets in the order to work on them: what is begun comes first."""
    sheets = member.sheets.filter(state__in=OPEN).exclude(held_back(member))
    return sheets.select_related("document", "layer", "round").order_by(
        "state", "round", "document__name", "layer"
    )
