"""Counting a document's sentences by their gold labels, so that statistics need not read any text."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db.models import Count

from annotator.annotation.queries import counted_sheets
from annotator.curation.models import SentenceCounts
from annotator.curation.queries import final_boundaries, last_pinned
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.kinds import stored_names
from annotator.kinds.marks import GoldMark
from annotator.kinds.units import Units
from annotator.projects.models import Layer
from segmenters.text.words import Span, Words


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
    pins = document.pins.filter(pk__in=counted_sheets().filter(document=document).values("pin"))
    scopes: Any = pins.filter(scope__isnull=False).values_list("layer", "scope")
    counts = counted(words_of(document), boundaries, layers, scopes)
    counts.document = document
    counts.save(force_insert=True)


def counted(
    words: Words,
    boundaries: list[int],
    layers: list[list[GoldMark]],
    scopes: Iterable[tuple[int, list[Span]]],
) -> SentenceCounts:
    """`scopes` are those of finished sheets, with their layers' ids."""
    units = Units.of(words, boundaries)
    carried = [set(labels) for labels in units.labels(mark for marks in layers for mark in marks)]
    asked: dict[int, set[int]] = {}
    for layer, scope in scopes:
        asked.setdefault(layer, set()).update(units.within(scope))
    for at, labels in enumerate(carried):
        labels.update(out_of_scope(layer) for layer, indices in asked.items() if at not in indices)
    counts = Counter(tuple(sorted(labels)) for labels in carried)
    return SentenceCounts(
        counts=[(list(labels), count) for labels, count in counts.items()], pinned_layers=sorted(asked)
    )


def final_documents(layer: Layer) -> set[int]:
    return set(layer.golds.filter(final=True).values_list("document", flat=True))


def documents_with_changed_scope(layer: Layer) -> set[int]:
    """Those on which `scope_changed` holds for the pin of a finished sheet, found without reading a text."""
    pins = layer.pins.filter(pk__in=counted_sheets().filter(layer=layer).values("pin"))
    if layer.scope is None:
        return set(pins.filter(scope__isnull=False).values_list("document", flat=True))
    changed = set(pins.filter(scope__isnull=True).values_list("document", flat=True))
    # The counts join the scopes of several rounds. If those differ, one of them is not gold's.
    again = pins.values("document").annotate(rounds=Count("pk")).filter(rounds__gt=1).values("document")
    first: dict[int, object] = {}
    for document, scope in pins.filter(document__in=again).values_list("document", "scope"):
        if first.setdefault(document, scope) != scope:
            changed.add(document)
    wanted, outside = layer.scope.stands_for(), out_of_scope(layer.pk)
    rows = SentenceCounts.objects.filter(document__in=pins.values("document"))
    for document, counts in rows.values_list("document", "counts"):
        if any((outside in ids) != wanted.isdisjoint(ids) for ids, _count in counts):
            changed.add(document)
    return changed & final_documents(layer.scope.layer)


def documents_with_empty_scope(layer: Layer) -> set[int]:
    """Those of which final gold puts nothing into the layer's scope, be it a scope further out."""
    if layer.scope is None:
        return set()
    outer, wanted = layer.scope.layer, layer.scope.stands_for()
    rows = SentenceCounts.objects.filter(document__in=outer.golds.filter(final=True).values("document"))
    empty = {
        document
        for document, counts in rows.values_list("document", "counts")
        if all(wanted.isdisjoint(ids) for ids, _count in counts)
    }
    return empty | (documents_with_empty_scope(outer) - final_documents(outer))
