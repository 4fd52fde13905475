"""Reading final gold."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.annotation.spans import Marked, joined
from annotator.annotation.units import Units
from annotator.curation.models import Gold
from annotator.documents.models import Document
from annotator.projects.models import Layer
from segmenters.text.record import SENTENCES
from segmenters.text.words import Span, Words


def gold_summaries() -> QuerySet[Gold]:
    """For lists, which need no marks."""
    return Gold.objects.defer("marks", "imported")


def gold_of(document: Document, layer: Layer) -> Gold:
    """Unsaved where nobody has finished a sheet yet."""
    gold = Gold.objects.filter(document=document, layer=layer).first() or Gold()
    gold.document, gold.layer = document, layer
    return gold


def final_marks(layer: Layer, documents: Iterable[Document]) -> dict[int, list[Marked]]:
    """By document id, for those of the documents whose gold is final."""
    rows = Gold.objects.filter(layer=layer, final=True, document__in=[document.pk for document in documents])
    return {
        document: [(start, end, label) for start, end, label, _ in marks]
        for document, marks in rows.values_list("document", "marks")
    }


def final_boundaries(document: Document) -> list[int] | None:
    marks = document.golds.filter(layer__kind=SENTENCES, final=True).values_list("marks", flat=True).first()
    return None if marks is None else [mark[1] for mark in marks]


def last_pinned(document: Document) -> list[int] | None:
    pins = document.pins.filter(boundaries__isnull=False).order_by("id")
    return pins.values_list("boundaries", flat=True).last()


def scope_in_gold(
    document: Document, layer: Layer, words: Words, boundaries: list[int] | None
) -> list[Span] | None:
    """The runs of sentences that a layer is limited to. None if it has no limit, or no gold says where."""
    if layer.scope is None or (marks := final_marks(layer.scope.layer, [document]).get(document.pk)) is None:
        return None
    wanted = layer.scope.stands_for()
    units = Units.of(words, boundaries, marks)
    return joined(units.spans(), [at for at, labels in enumerate(units.labels(marks)) if labels & wanted])
