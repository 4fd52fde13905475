"""Reading final gold."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.annotation.models import Pin
from annotator.curation.models import Gold
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.kinds import stored_names
from annotator.kinds.marks import Marked
from annotator.kinds.stretches import joined
from annotator.kinds.units import Units
from annotator.projects.models import Layer
from segmenters.text.passages import merged
from segmenters.text.words import Span, Words


def gold_summaries() -> QuerySet[Gold]:
    """For lists, which need no marks."""
    return Gold.objects.defer("marks", "standing")


def gold_of(document: Document, layer: Layer) -> Gold:
    """Unsaved where nobody has finished a sheet yet."""
    gold = Gold.objects.filter(document=document, layer=layer).first() or Gold()
    gold.document, gold.layer = document, layer
    return gold


def final_marks(layer: Layer, documents: Iterable[Document]) -> dict[int, list[Marked]]:
    """By document id, for those of the documents whose gold is final."""
    rows = Gold.objects.filter(layer=layer, final=True, document__in=[document.pk for document in documents])
    return {
        document: [one.mark for one in marks] for document, marks in rows.values_list("document", "marks")
    }


def with_final_gold(documents: QuerySet[Document], layers: Iterable[int]) -> QuerySet[Document]:
    """In all of these layers."""
    for layer in layers:
        documents = documents.filter(pk__in=Gold.objects.filter(layer=layer, final=True).values("document"))
    return documents


def final_boundaries(document: Document) -> list[int] | None:
    golds = document.golds.filter(layer__kind__in=stored_names(built_in=True), final=True)
    marks = golds.values_list("marks", flat=True).first()
    return None if marks is None else [mark.end for mark in marks]


def working_pins(document: Document) -> QuerySet[Pin]:
    """Without those for practice and checks, which must change nothing about gold."""
    return document.pins.filter(round__is_practice=False).exclude(round__check_documents=document)


def last_pinned(document: Document) -> list[int] | None:
    pins = working_pins(document).filter(boundaries__isnull=False).order_by("id")
    return pins.values_list("boundaries", flat=True).last()


def scope_in_gold(
    document: Document, layer: Layer, words: Words, boundaries: list[int] | None
) -> list[Span] | None:
    """The runs of sentences that a layer is limited to. None if it has no limit, or no gold says where."""
    if layer.scope is None or (marks := final_marks(layer.scope.layer, [document]).get(document.pk)) is None:
        return None
    return scope_among(marks, layer.scope.stands_for(), words, boundaries)


def scope_among(
    marks: list[Marked], wanted: frozenset[int], words: Words, boundaries: list[int] | None
) -> list[Span]:
    units = Units.of(words, boundaries, marks)
    return joined(units.spans(), [at for at, labels in enumerate(units.labels(marks)) if labels & wanted])


def scope_changed(pin: Pin) -> bool:
    """Whether a round that opened today would ask about other sentences than this pin does."""
    if pin.layer.scope_id is None:
        return pin.scope is not None
    words = words_of(pin.document)
    if (today := scope_in_gold(pin.document, pin.layer, words, pin.boundaries)) is None:
        return False
    return pin.scope is None or merged(words.inside(today)) != merged(words.inside(pin.scope))
