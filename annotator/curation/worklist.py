"""What waits for an expert."""

from functools import cache

from django.db.models import Q, QuerySet

from annotator.annotation.blindness import Sight
from annotator.annotation.models import Note, Sheet
from annotator.curation.models import Gold
from annotator.curation.queries import gold_summaries
from annotator.curation.weighing import weights_for
from annotator.projects.models import Member


def visible_golds(sight: Sight) -> QuerySet[Gold]:
    golds = sight.of(gold_summaries().filter(layer__project=sight.member.project))
    return golds.select_related("document", "layer").order_by("layer_id", "document__name")


def disputed(sight: Sight) -> QuerySet[Gold]:
    return visible_golds(sight).filter(Q(open_disputes__gt=0) | Q(awaits_confirmation=True), ready=True)


class Urgency:
    """The order of the work: by layer, and there first where the weighted proposal is least sure."""

    def __init__(self, member: Member) -> None:
        self._least_sure = cache(lambda layer: weights_for(member, layer).least_sure)

    def __call__(self, gold: Gold) -> tuple[int, float, str]:
        return gold.layer_id, self.sureness(gold) or 1, gold.document.name

    def sureness(self, gold: Gold) -> float | None:
        return self._least_sure(gold.layer).get(gold.document_id)


def lone_sheets(sight: Sight) -> QuerySet[Gold]:
    return visible_golds(sight).filter(awaits_confirmation=True, open_disputes=0, recall__isnull=True)


def notes_for(sight: Sight) -> QuerySet[Note]:
    """Also those on documents without a dispute, which an expert would otherwise never open."""
    notes = Note.objects.filter(sheet__layer__project=sight.member.project, sheet__state=Sheet.State.FINISHED)
    return (
        sight.of(notes, "sheet__document").select_related("sheet__document", "sheet__layer").order_by("-id")
    )
