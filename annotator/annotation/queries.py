"""Which sheets count, and which a person has to work on."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from annotator.annotation.blindness import held_back
from annotator.annotation.models import COUNTING, OPEN, Round, Sheet
from annotator.projects.models import Member


def counted_sheets() -> QuerySet[Sheet]:
    """Finished, and neither practice, nor a check, nor excluded."""
    return Sheet.objects.filter(COUNTING, state=Sheet.State.FINISHED)


def latest_of_each(sheets: Iterable[Sheet]) -> list[Sheet]:
    """Of one document's sheets in one layer, each person's latest, in the order of their ids."""
    latest = {sheet.member_id: sheet for sheet in sorted(sheets, key=lambda sheet: sheet.pk)}
    return sorted(latest.values(), key=lambda sheet: sheet.pk)


def awaiting_pass(member: Member) -> dict[int, Round]:
    """By layer id, the practice round that this person has yet to pass. The latest with a mark decides."""
    practised = member.sheets.filter(round__pass_mark__isnull=False).exclude(state=Sheet.State.WITHDRAWN)
    if not (latest := dict(practised.order_by("round").values_list("layer", "round").distinct())):
        return {}
    unpassed = Round.objects.exclude(admissions__member=member).in_bulk(latest.values())
    return {layer: unpassed[round_] for layer, round_ in latest.items() if round_ in unpassed}


def queue_of(member: Member) -> QuerySet[Sheet]:
    """A person's open sheets in the order to work on them: practice comes first, then what is begun."""
    barred = Q(layer__in=list(awaiting_pass(member)), state=Sheet.State.WAITING, round__is_practice=False)
    sheets = member.sheets.filter(state__in=OPEN).exclude(held_back(member) | barred)
    return sheets.select_related("document", "layer", "round").order_by(
        "-round__is_practice", "state", "round", "document__name", "layer"
    )
