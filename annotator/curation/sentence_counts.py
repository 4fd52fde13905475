"""Counting a document's sentences by their gold labels, so that statistics need not read any text."""

from collections import Counter

from annotator.annotation.models import Sheet
from annotator.curation.models import SentenceCounts
from annotator.curation.queries import final_boundaries, last_pinned
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.kinds import stored_names
from annotator.kinds.units import Units


def out_of_scope(layer_id: int) -> int:
    """Stands among a sentence's label ids where annotators of this layer were not asked about it."""
    return -layer_id


def count_sentences(document: Document) -> None:
    labelled = document.golds.filter(final=True).filter(layer__kind__in=stored_names(needs_sentences=True))
    layers = list(labelled.values_list("marks", flat=True))
    boundaries = final_boundaries(document) if layers else None
    if layers and boundaries is None:
        boundaries = last_pinned(document)
    SentenceCounts.objects.filter(document=document).delete()
    if boundaries is None:
        return
    units = Units.of(words_of(document), boundaries)
    carried = [set(labels) for labels in units.labels(mark for marks in layers for mark in marks)]
    pins = document.pins.filter(pk__in=document.sheets.filter(state=Sheet.State.FINISHED).values("pin"))
    asked: dict[int, set[int]] = {}
    for layer, scope in pins.filter(scope__isnull=False).values_list("layer", "scope"):
        asked.setdefault(layer, set()).update(units.within(scope))
    for at, labels in enumerate(carried):
        labels.update(out_of_scope(layer) for layer, indices in asked.items() if at not in indices)
    counts = Counter(tuple(sorted(labels)) for labels in carried)
    SentenceCounts.objects.create(document=document, counts=list(counts.items()), pinned_layers=sorted(asked))
