"""Finished sheets from the database, one document at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.agreement.tallies import BoundaryTallies, LabelTallies, Reading
from annotator.annotation.marks import marks_of
from annotator.annotation.models import Pin, Sheet
from annotator.annotation.queries import finished_sheets
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import batches, sources_of
from annotator.projects.models import Layer
from segmenters.text.words import Words


@dataclass
class Annotated:
    document: Document
    readings: dict[Sheet, Reading]
    gold: Reading | None
    tallies: BoundaryTallies | LabelTallies


def counted_sheets(layer: Layer, hidden: Collection[int]) -> QuerySet[Sheet]:
    return finished_sheets().filter(layer=layer).exclude(document__in=hidden)


def annotated_documents(layer: Layer, sheets: QuerySet[Sheet], tolerance: int) -> Iterator[Annotated]:
    """The documents of these sheets, ordered by name in the same way on every database."""
    labels = {label.pk: label.stands_for() for label in layer.labels.prefetch_related("any_of")}
    documents = Document.objects.filter(pk__in=sheets.values("document")).defer("meta")
    for batch in batches(sorted(documents, key=lambda document: document.name)):
        found = list(sheets.filter(document__in=batch))
        marks, sources, golds = marks_of(found), sources_of(batch), final_marks(layer, batch)
        pins = Pin.objects.in_bulk({sheet.pin_id for sheet in found if sheet.pin_id})
        readings: dict[int, dict[Sheet, Reading]] = defaultdict(dict)
        for sheet in found:
            readings[sheet.document_id][sheet] = Reading(marks[sheet.pk], pins.get(sheet.pin_id))
        for document in batch:
            words = Words(sources[document.pk].text)
            gold = Reading(golds[document.pk]) if document.pk in golds else None
            tallies = LabelTallies(words, labels) if layer.has_labels else BoundaryTallies(words, tolerance)
            yield Annotated(document, readings[document.pk], gold, tallies)
