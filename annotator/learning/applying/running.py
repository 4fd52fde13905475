"""Applying any model of any kind to documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of, words_of
from annotator.kinds.marks import Pinned
from annotator.kinds.outputs import Output
from annotator.learning.applying.sheets import outputs_of
from annotator.learning.catalogue.entries import Entry
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer


def pinned_by_gold(layer: Layer, documents: Sequence[Document]) -> dict[int, Pinned]:
    """Gold's sentences, else those that people last labelled; and the scope by gold. For one batch."""
    boundaries, scopes = {}, {}
    if layer.plugin.needs_sentences:
        pins = layer.pins.filter(document__in=documents, boundaries__isnull=False).order_by("id")
        boundaries = dict(pins.values_list("document", "boundaries"))
        for pk, marks in final_marks(sentence_layer(layer.project), documents).items():
            boundaries[pk] = [mark.end for mark in marks]
    if layer.scope:
        wanted = layer.scope.stands_for()
        for pk, marks in final_marks(layer.scope.layer, documents).items():
            scopes[pk] = [mark[:2] for mark in marks if mark.label in wanted]
    return {one.pk: Pinned(boundaries.get(one.pk), scopes.get(one.pk)) for one in documents}


def _from_runs(
    entry: Entry, batch: Sequence[Document], pinned: Mapping[int, Pinned] | None
) -> dict[Document, Output]:
    """Fitted to the sentences and the scope that a model of our own would have been given."""
    layer, found = entry.layer, {}
    outputs = {pk: output for run in reversed(entry.runs) for pk, output in outputs_of(run, batch).items()}
    definition, pins = layer.definition(), pinned_by_gold(layer, batch) if pinned is None else pinned
    for document in (one for one in batch if one.pk in outputs):
        output, pin = outputs[document.pk], pins.get(document.pk, Pinned())
        if pin.boundaries is None:
            pin = pin._replace(boundaries=output.pinned.boundaries)
        marks = layer.plugin.editing.checked_suggestions(definition, words_of(document), pin, output.marks)
        found[document] = output._replace(marks=marks, pinned=pin)
    return found


def apply_model(
    entry: Entry, documents: Iterable[Document], pinned: Mapping[int, Pinned] | None = None
) -> Iterator[tuple[Document, Output]]:
    """It loads the model once, holds a batch of texts at a time, and stores nothing.

    `pinned` has sentences and scopes by document id; without it they are gold's. Where a kind needs
    sentences and there are none, the default segmenter finds them. The caller sees to blindness, and asks
    `still_fits` inside the lock before it stores an output for good. An uploaded or prompted model leaves
    out the documents for which it has no sheet.
    """
    predict = None
    for batch in batches(documents):
        if entry.has_only_runs:
            yield from _from_runs(entry, batch, pinned).items()
            continue
        predict = predict or entry.load()
        sources, pins = sources_of(batch), pinned_by_gold(entry.layer, batch) if pinned is None else pinned
        for document in batch:
            if source := sources.get(document.pk):  # else it was deleted meanwhile
                yield document, predict(bare_record(document, source), pins.get(document.pk, Pinned()))


def still_fits(layer: Layer, output: Output) -> bool:
    """False once one of its labels has been merged or removed. Find the model anew and apply it again."""
    return set(output.labels) <= set(layer.labels.values_list("pk", flat=True))
