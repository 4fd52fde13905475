"""Running models on documents, and keeping what they say.

An output for sentences is {"places": [[offset, probability]]}. One for labels has "boundaries", the
"sentences" in scope, the labels that the model decides on as "own", and under "labels" each label's
"probability" and "predicted" for each of those sentences.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib import metadata
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_document
from annotator.core.errors import Conflict
from annotator.documents.models import Document, Source
from annotator.documents.texts import bare_record, batches, checksum
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.entries import Entry
from annotator.learning.models import Prediction
from annotator.learning.training.corpus import Ground, gold_documents, grounds, require_gold
from annotator.projects.models import OVERSEERS, Layer, Member
from segmenters import Segmenter, labels
from segmenters.base import THRESHOLD
from segmenters.errors import SatzwerkError
from segmenters.labels.target import Sentences, boundaries_of
from segmenters.method import Progress, part_of
from segmenters.sentences.methods import SHIPPED_MODELS
from segmenters.sentences.suggesting import overruled
from segmenters.store.folders import CARD
from segmenters.text.record import Record
from segmenters.text.words import Words

Output = dict[str, Any]
Predictor = Callable[[Record, Ground], Output]

QUICK_CHARACTERS = 500_000  # what a page lets a quick model read
_NEGLIGIBLE = 0.001


def boundary_output(segmenter: Segmenter, record: Record) -> Output:
    words = Words(record.text)
    found = overruled(segmenter.candidates(words), words, record.settled)
    places = zip(words.offsets(found.gaps), found.probabilities.tolist(), strict=True)
    # Rounded down, which never carries a place across the threshold.
    return {"places": [[at, int(sure * 10_000) / 10_000] for at, sure in places if sure >= _NEGLIGIBLE]}


def boundaries_in(output: Output) -> list[int]:
    return [at for at, sure in output["places"] if sure >= THRESHOLD]


def label_output(classifier: labels.Classifier, record: Record, ground: Ground) -> Output:
    boundaries = boundaries_of(replace(record, boundaries=ground.boundaries))
    sentences = Sentences(replace(record, boundaries=boundaries), ground.scope)
    probabilities, chosen = classifier.judge_all(sentences.texts)
    return {
        "boundaries": boundaries,
        "sentences": sentences.spans,
        "own": list(classifier.target.labels),
        "labels": {
            name: {
                "probability": probabilities[:, column].round(3).tolist(),
                "predicted": chosen[:, column].astype(int).tolist(),
            }
            for column, name in enumerate(classifier.target.names)
        },
    }


def predictor(layer: Layer, reference: str) -> Predictor:
    if layer.has_labels:
        classifier = catalogue.load_classifier(layer, reference)
        return lambda record, ground: label_output(classifier, record, ground)
    segmenter = catalogue.load_segmenter(layer, reference)
    return lambda record, ground: boundary_output(segmenter, record)


def record_of(document: Document) -> Record:
    return bare_record(document, Source.objects.get(pk=document.pk))


@cache
def _release() -> list[str]:
    """An upgrade can change what the built-in models say."""
    versions = [one.version for one in metadata.distributions(name="satzwerk")]
    return versions[:1] + [checksum((folder / CARD).read_text("utf-8")) for folder in SHIPPED_MODELS.values()]


def _bases(layer: Layer, found: dict[int, Ground]) -> dict[int, str]:
    scheme = [(label.name, sorted(label.stands_for())) for label in layer.labels.prefetch_related("any_of")]
    return {pk: checksum(json.dumps([_release(), scheme, ground])) for pk, ground in found.items()}


def current(layer: Layer, documents: Sequence[Document], *references: str) -> dict[tuple[str, int], Output]:
    """The stored outputs that still hold, by reference and document id. Ask for a batch at a time."""
    bases = _bases(layer, grounds(layer, documents))
    rows = layer.predictions.filter(document__in=documents, reference__in=references)
    return {
        (row.reference, row.document_id): row.output for row in rows if row.basis == bases[row.document_id]
    }


def at_hand(layer: Layer, entry: Entry, document: Document) -> Output | None:
    """What a page can have without a job."""
    output = current(layer, [document], entry.reference).get((entry.reference, document.pk))
    if output is None and entry.is_quick and document.length <= QUICK_CHARACTERS:
        return predictor(layer, entry.reference)(record_of(document), Ground())
    return output


def fill_in(layer: Layer, reference: str, documents: Sequence[Document], progress: Progress) -> None:
    """Store the outputs that are missing. Safe to run again."""
    predict = cache(lambda: predictor(layer, reference))
    done = 0
    for batch in batches(documents):
        # The grounds first: if gold changes meanwhile, the output is void rather than wrongly current.
        found = grounds(layer, batch)
        bases, known = _bases(layer, found), current(layer, batch, reference)
        for document in batch:
            progress(done / len(documents), document.name)
            done += 1
            if (reference, document.pk) not in known:
                output = predict()(record_of(document), found[document.pk])
                Prediction.objects.update_or_create(
                    {"basis": bases[document.pk], "output": output},
                    layer=layer,
                    reference=reference,
                    document=document,
                )


def progress_of(run: Run) -> Progress:
    """A job's progress in the form that the library calls."""
    return lambda fraction, message, point=None, /: run.progress(fraction, message)


@transaction.atomic
def request_scores(member: Member, layer: Layer) -> Job:
    member.require(*OVERSEERS)
    require_gold(member, layer)
    title = _("Scoring the models of {layer}").format(layer=layer)
    return enqueue(member, title, score_job, slow=True, layer_id=layer.pk)


def score_job(run: Run, layer_id: int) -> None:
    """Run every model on the gold documents that it has not seen. One that fails holds up no other."""
    layer = Layer.objects.get(pk=layer_id)
    documents, entries = list(gold_documents(run.member, layer)), catalogue.entries(layer).values()
    faults = []
    for at, entry in enumerate(entries):
        progress = part_of(progress_of(run), at / len(entries), (at + 1) / len(entries), f"{entry.title}: ")
        try:
            fill_in(layer, entry.reference, [one for one in documents if not entry.has_seen(one)], progress)
        except SatzwerkError as error:
            faults.append(f"{entry.title}: {error}")
    if faults:
        raise Conflict(" ".join(faults))
    run.result["url"] = reverse("models", args=[layer.project_id], query={"layer": layer.pk})


@transaction.atomic
def request_outputs(member: Member, document: Document, layer: Layer, references: list[str]) -> Job:
    reveal_document(member, document)
    slow = not all(catalogue.find(layer, reference).is_quick for reference in references)
    title = _("Running models on {document}").format(document=document)
    return enqueue(
        member, title, output_job, slow, document_id=document.pk, layer_id=layer.pk, references=references
    )


def output_job(run: Run, document_id: int, layer_id: int, references: list[str]) -> None:
    document, layer = Document.objects.get(pk=document_id), Layer.objects.get(pk=layer_id)
    for reference in references:
        fill_in(layer, reference, [document], progress_of(run))
    run.result["url"] = reverse("evaluation", args=[document_id, layer_id], query={"model": references})
