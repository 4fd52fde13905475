"""Finished sheets from the database, one document at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.annotation.marks import marks_of
from annotator.annotation.models import Pin, Sheet
from annotator.annotation.queries import counted_sheets
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import batches, sources_of
from annotator.kinds.marks import Pinned
from annotator.kinds.tallies import Counting, Rated
from annotator.projects.models import Layer
from segmenters.text.words import Words


@dataclass
class Annotated:
    document: Document
    words: Words
    sheets: dict[Sheet, Rated]
    gold: Rated | None
    counting: Counting


def measured_sheets(layer: Layer, hidden: Collection[int]) -> QuerySet[Sheet]:
    """Those that are in some figure, if only in their round's."""
    return counted_sheets().filter(layer=layer).exclude(document__in=hidden)


def pooled_sheets(layer: Layer, hidden: Collection[int]) -> QuerySet[Sheet]:
    """Those of the rounds that count."""
    return measured_sheets(layer, hidden).filter(round__set_aside=None)


def annotated_documents(layer: Layer, sheets: QuerySet[Sheet], tolerance: int) -> Iterator[Annotated]:
    """The documents of these sheets, ordered by name in the same way on every database."""
    definition, agreement = layer.definition(), layer.plugin.agreement
    documents = Document.objects.filter(pk__in=sheets.values("document")).only("name", "length")
    for batch in batches(sorted(documents, key=lambda document: document.name)):
        found = list(sheets.filter(document__in=batch))
        marks, sources, golds = marks_of(found), sources_of(batch), final_marks(layer, batch)
        pins = Pin.objects.in_bulk({sheet.pin_id for sheet in found if sheet.pin_id})
        rated: dict[int, dict[Sheet, Rated]] = defaultdict(dict)
        for sheet in found:
            pinned = pins[sheet.pin_id].pinned if sheet.pin_id else Pinned()
            rated[sheet.document_id][sheet] = Rated(marks[sheet.pk], pinned, sheet.pin_id or 0)
        for document in batch:
            words = Words(sources[document.pk].text)
            gold = Rated(golds[document.pk]) if document.pk in golds else None
            counting = agreement.counting(definition, words, tolerance)
            yield Annotated(document, words, rated[document.pk], gold, counting)
