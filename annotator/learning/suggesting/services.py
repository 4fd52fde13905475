"""Computing a round's suggestions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from annotator.annotation.models import OPEN, Round, Suggestions
from annotator.core.phrases import nphrase
from annotator.documents.models import Document
from annotator.documents.texts import bare_record
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.kinds.marks import BOUNDARY, Suggestion
from annotator.kinds.stretches import intersection
from annotator.learning.catalogue import entries as catalogue
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log
from segmenters.base import THRESHOLD
from segmenters.sentences.doubt import is_doubtful
from segmenters.sentences.suggesting import overruled
from segmenters.text.words import Words

Suggester = Callable[[Document], tuple[list[Suggestion], list[Suggestion]]]  # gives the marks and the doubts

LABEL_DOUBT = 0.2  # a label is doubtful if its probability is nearer than this to one half


def boundary_suggester(layer: Layer, reference: str) -> Suggester:
    segmenter = catalogue.load_segmenter(layer, reference)

    def suggest(document: Document) -> tuple[list[Suggestion], list[Suggestion]]:
        record = bare_record(document, document.source)
        words = Words(record.text)
        found = overruled(segmenter.candidates(words), words, record.settled)
        places = list(zip(words.offsets(found.gaps), found.probabilities.tolist(), strict=True))
        return (
            [Suggestion(at, at, BOUNDARY, round(sure, 3)) for at, sure in places if sure >= THRESHOLD],
            [Suggestion(at, at, BOUNDARY, round(sure, 3)) for at, sure in places if is_doubtful(sure)],
        )

    return suggest


def _markup_suggester(round_: Round, layer: Layer) -> Suggester:
    ids = dict(layer.labels.filter(derived=False).values_list("name", "pk"))

    def suggest(document: Document) -> tuple[list[Suggestion], list[Suggestion]]:
        scope = document.pins.get(round=round_, layer=layer).scope or [(0, document.length)]
        spans: list[Any] = document.source.suggested.get(layer.name, [])
        return [
            Suggestion(*part, ids[name], 1.0)
            for start, end, name in spans
            if name in ids
            for part in intersection([(start, end)], scope)
        ], []

    return suggest


def _label_suggester(round_: Round, layer: Layer, reference: str) -> Suggester:
    classifier = catalogue.load_classifier(layer, reference)
    ids = dict(layer.labels.filter(derived=False).values_list("name", "pk"))

    def suggest(document: Document) -> tuple[list[Suggestion], list[Suggestion]]:
        pin = document.pins.get(round=round_, layer=layer)
        record = replace(bare_record(document, document.source), boundaries=pin.boundaries)
        marks, doubts = [], []
        for one in classifier.predict(record, pin.scope):
            scored = {
                name: Suggestion(one.start, one.end, ids[name], round(sure, 3))
                for name, sure in one.probabilities.items()
                if name in ids
            }
            marks += [scored[name] for name in one.labels if name in ids]
            doubts += [mark for mark in scored.values() if abs(mark.confidence - 0.5) < LABEL_DOUBT][:1]
        return marks, doubts

    return suggest


def _suggester(round_: Round, layer: Layer, reference: str) -> Suggester:
    if not layer.has_labels:
        return boundary_suggester(layer, reference)
    if reference == catalogue.MARKUP:
        return _markup_suggester(round_, layer)
    return _label_suggester(round_, layer, reference)


def _keep_gold_hidden(manager: Member, round_: Round, layer: Layer) -> None:
    """On a document whose gold it has learnt, a model would suggest that gold, mark for mark."""
    if entry := catalogue.entries(layer).get(round_.suggesters.get(str(layer.pk), "")):
        untouched = round_.sheets.filter(layer=layer, with_suggestions=True, revision=0)
        with_gold = Document.objects.filter(
            pk__in=untouched.values("document"), golds__layer=layer, golds__ready=True
        )
        if learnt := [one for one in with_gold if entry.has_seen(one)]:
            untouched.filter(document__in=learnt).update(with_suggestions=False)
            text = nphrase(
                "dealt {count} document of {round} without suggestions, as {model} was trained on it",
                "dealt {count} documents of {round} without suggestions, as {model} was trained on them",
                len(learnt),
                round=round_,
                model=entry.title,
            )
            log(manager, text)


def request_suggestions(manager: Member, round_: Round) -> list[Job]:
    manager.require(Role.MANAGER)
    for layer in round_.layers.all():
        _keep_gold_hidden(manager, round_, layer)
    return [
        enqueue(
            manager,
            _("Suggestions for {round}, {layer}").format(round=round_, layer=layer),
            suggest_job,
            round_id=round_.pk,
            layer_id=layer.pk,
        )
        for layer in round_.layers.all()
        if str(layer.pk) in round_.suggesters
    ]


def suggest_job(run: Run, round_id: int, layer_id: int) -> None:
    """Safe to run again: it only fills in what is missing, and never touches a person's sheet."""
    round_, layer = Round.objects.get(pk=round_id), Layer.objects.get(pk=layer_id)
    reference = round_.suggesters[str(layer.pk)]
    suggest = _suggester(round_, layer, reference)
    title = catalogue.choices(layer).get(reference, reference)
    waiting = round_.sheets.filter(layer=layer, with_suggestions=True, state__in=OPEN)
    waiting = waiting.exclude(document__in=round_.suggestions.filter(layer=layer).values("document"))
    # In the order of people's queues.
    ids = list(Document.objects.filter(pk__in=waiting.values("document")).values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        document = Document.objects.select_related("source").get(pk=pk)
        run.progress(done / len(ids), document.name)
        marks, doubts = suggest(document)
        Suggestions.objects.get_or_create(
            round=round_,
            document=document,
            layer=layer,
            defaults={"model": title, "marks": marks, "doubts": doubts},
        )
