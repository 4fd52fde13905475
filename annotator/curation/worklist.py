"""What waits for an expert."""

from django.db.models import QuerySet

from annotator.annotation.models import Note, Sheet
from annotator.annotation.queries import hidden_documents
from annotator.curation.models import Gold
from annotator.curation.queries import gold_summaries
from annotator.projects.models import Member


def visible_golds(member: Member) -> QuerySet[Gold]:
    golds = (
        gold_summaries().filter(layer__project=member.project).exclude(document__in=hidden_documents(member))
    )
    return golds.select_related("document", "layer").order_by("layer_id", "document__name")


def disputed(member: Member) -> QuerySet[Gold]:
    return visible_golds(member).filter(ready=True, open_disputes__gt=0)


def notes_for(member: Member) -> QuerySet[Note]:
    """Also those on documents without a dispute, which an expert would otherwise never open."""
    notes = Note.objects.filter(sheet__layer__project=member.project, sheet__state=Sheet.State.FINISHED)
    notes = notes.exclude(sheet__document__in=hidden_documents(member))
    return notes.select_related("sheet__document", "sheet__layer").order_by("-id")
