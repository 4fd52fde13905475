"""What waits for an expert."""

from django.db.models import Q, QuerySet

from annotator.annotation.blindness import Sight
from annotator.annotation.models import Note, Sheet
from annotator.curation.models import Gold
from annotator.curation.queries import gold_summaries


def visible_golds(sight: Sight) -> QuerySet[Gold]:
    golds = sight.of(gold_summaries().filter(layer__project=sight.member.project))
    return golds.select_related("document", "layer").order_by("layer_id", "document__name")


def disputed(sight: Sight) -> QuerySet[Gold]:
    return visible_golds(sight).filter(Q(open_disputes__gt=0) | Q(awaits_confirmation=True), ready=True)


def lone_sheets(sight: Sight) -> QuerySet[Gold]:
    return visible_golds(sight).filter(awaits_confirmation=True, open_disputes=0, recall=None)


def notes_for(sight: Sight) -> QuerySet[Note]:
    """Also those on documents without a dispute, which an expert would otherwise never open."""
    notes = Note.objects.filter(sheet__layer__project=sight.member.project, sheet__state=Sheet.State.FINISHED)
    return (
        sight.of(notes, "sheet__document").select_related("sheet__document", "sheet__layer").order_by("-id")
    )
