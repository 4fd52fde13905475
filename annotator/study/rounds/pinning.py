"""Fixing the sentences and the scope on which a round labels its documents."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from django.utils.translation import gettext as _

from annotator.annotation.rounds import Task
from annotator.core.errors import Refused
from annotator.curation.queries import final_marks, scope_among
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of
from annotator.kinds.stretches import words_within
from annotator.learning.catalogue.entries import load_segmenter, suggesters
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Project
from segmenters.sentences.suggesting import suggest
from segmenters.text.words import Words


def pinned(
    project: Project, tasks: Sequence[Task], reference: str, progress: Callable[[float, str], None]
) -> list[Task]:
    """On gold's sentences, else a task's own, else the segmenter's. Tasks with none in scope are left out."""
    sentences = sentence_layer(project)
    segmenter = cache(lambda: load_segmenter(sentences, reference or next(iter(suggesters(sentences)))))
    layers_of = defaultdict(list)
    for task in tasks:
        layers_of[task.document].append(task.layer)
    limits = {layer: layer.scope for layer in {task.layer for task in tasks} if layer.scope}
    wanted = {layer: label.stands_for() for layer, label in limits.items()}
    given = {task.document.pk: task.boundaries for task in tasks if task.boundaries is not None}
    found: list[Task] = []
    for batch in batches(layers_of):
        # Before the texts, so that a correction in between shows as an outdated checksum.
        documents = Document.objects.in_bulk([document.pk for document in batch])
        sources, ends = sources_of(batch), final_marks(sentences, batch)
        beneath = {layer: final_marks(label.layer, batch) for layer, label in limits.items()}
        for pk, document in documents.items():
            progress(len(found) / len(tasks), document.name)
            record = bare_record(document, sources[pk])
            boundaries = [mark.end for mark in ends[pk]] if pk in ends else given.get(pk)
            if boundaries is None:
                boundaries = suggest(segmenter(), record)
            for layer in layers_of[document]:
                if layer not in limits:
                    found.append(Task(document, layer, boundaries))
                    continue
                words = Words(record.text)
                if scope := scope_among(beneath[layer].get(pk, []), wanted[layer], words, boundaries):
                    found.append(Task(document, layer, boundaries, scope, words_within(words, scope)))
    if not found:
        raise Refused(_("No sentence of these documents is in scope."))
    return found
