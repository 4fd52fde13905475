"""Keeping what models say about the documents with gold, so that scoring them needs no model."""

import json
from collections.abc import Sequence
from functools import cache
from importlib import metadata

import msgspec
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_document
from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.documents.texts import batches, checksum
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds.marks import Pinned
from annotator.kinds.outputs import Output
from annotator.learning.applying.running import apply_model, pinned_by_gold
from annotator.learning.catalogue.entries import Entry, find_model, models_of
from annotator.learning.models import Prediction
from annotator.learning.training.corpus import gold_documents, require_gold
from annotator.projects.models import OVERSEERS, Layer, Member
from segmenters.errors import SatzwerkError
from segmenters.method import Progress, part_of
from segmenters.sentences.languages import code_of

QUICK_CHARACTERS = 500_000  # what a page lets a quick model read


@cache
def _release() -> list[str]:
    return [one.version for one in metadata.distributions(name="satzwerk")][:1]


def setup_of(entry: Entry) -> str:
    """All but the document that an output rests on. An upgrade can change what a built-in model says."""
    labels = [(one.id, one.name, one.former_names) for one in entry.known.labels.values()]
    card = entry.card
    built_in = None if entry.stored else (card.settings, card.data, card.scores, card.curve)
    return checksum(json.dumps([_release(), Output._fields, entry.known.stored_kind, labels, built_in]))


def _basis(setup: str, document: Document, pinned: Pinned) -> str:
    language = code_of(document.meta.get("language"))
    return checksum(json.dumps([setup, document.checksum, pinned, *([language] if language else [])]))


def current(layer: Layer, documents: Sequence[Document], *entries: Entry) -> dict[tuple[str, int], Output]:
    """The stored outputs that still hold, by reference and document id. Ask for a batch at a time."""
    pins, setups = pinned_by_gold(layer, documents), {entry.reference: setup_of(entry) for entry in entries}
    by_id = {document.pk: document for document in documents}
    rows = layer.predictions.filter(document__in=documents, reference__in=setups)
    uploaded = {
        (entry.reference, document.pk): output
        for entry in entries
        if entry.has_only_runs
        for document, output in apply_model(entry, documents, pins)
    }
    return uploaded | {
        (reference, pk): msgspec.convert(output, Output)
        for reference, pk, basis, output in rows.values_list("reference", "document", "basis", "output")
        if basis == _basis(setups[reference], by_id[pk], pins[pk])
    }


def at_hand(entry: Entry, document: Document) -> Output | None:
    """What a page can have without a job."""
    output = current(entry.layer, [document], entry).get((entry.reference, document.pk))
    if output is None and entry.is_quick and document.length <= QUICK_CHARACTERS:
        [(_document, output)] = apply_model(entry, [document])
    return output


def fill_in(entry: Entry, documents: Sequence[Document], progress: Progress) -> None:
    """Store the outputs that are missing. Safe to run again."""
    if entry.has_only_runs:
        return
    layer, setup, missing, pins = entry.layer, setup_of(entry), [], dict[int, Pinned]()
    for batch in batches(documents):
        known = current(layer, batch, entry)
        if new := [document for document in batch if (entry.reference, document.pk) not in known]:
            missing += new
            # If gold or a label changes from here on, the output is void rather than wrongly current.
            pins |= pinned_by_gold(layer, new)
    for done, (document, output) in enumerate(apply_model(entry, missing, pins), 1):
        Prediction.objects.update_or_create(
            {"basis": _basis(setup, document, pins[document.pk]), "output": output},
            layer=layer,
            reference=entry.reference,
            document=document,
        )
        progress(done / len(missing), document.name)


def progress_of(attempt: Attempt) -> Progress:
    """A job's progress in the form that the library calls."""
    return lambda fraction, message, point=None, /: attempt.progress(fraction, message)


@transaction.atomic
def request_scores(member: Member, layer: Layer) -> Job:
    member.require(*OVERSEERS)
    require_gold(member, layer)
    title = phrase("Scoring the models of {layer}", layer=layer)
    return enqueue(member, title, score_job, slow=True, layer_id=layer.pk)


def score_job(attempt: Attempt, layer_id: int) -> None:
    """Run every model on the gold documents that it has not seen. One that fails holds up no other."""
    layer = Layer.objects.get(pk=layer_id)
    documents, entries = list(gold_documents(attempt.member, layer)), models_of(layer).values()
    faults = []
    for at, entry in enumerate(entries):
        progress = part_of(
            progress_of(attempt), at / len(entries), (at + 1) / len(entries), f"{entry.title}: "
        )
        try:
            fill_in(entry, [one for one in documents if not entry.has_seen(one)], progress)
        except SatzwerkError as error:
            faults.append(f"{entry.title}: {error}")
    if faults:
        raise Conflict(" ".join(faults))
    attempt.result["url"] = reverse("models", args=[layer.project_id], query={"layer": layer.pk})


@transaction.atomic
def request_outputs(member: Member, document: Document, layer: Layer, references: list[str]) -> Job:
    reveal_document(member, document)
    for entry in (find_model(layer, reference) for reference in references):
        if entry.has_only_runs and not any(
            run.sheets.filter(document=document).exists() for run in entry.runs
        ):
            raise Conflict(_("This run has no sheet for this document."), "not_run")
    slow = not all(find_model(layer, reference).is_quick for reference in references)
    title = phrase("Running models on {document}", document=document)
    return enqueue(
        member, title, output_job, slow, document_id=document.pk, layer_id=layer.pk, references=references
    )


def output_job(attempt: Attempt, document_id: int, layer_id: int, references: list[str]) -> None:
    document, layer = Document.objects.get(pk=document_id), Layer.objects.get(pk=layer_id)
    for reference in references:
        fill_in(find_model(layer, reference), [document], progress_of(attempt))
    attempt.result["url"] = reverse("evaluation", args=[document_id, layer_id], query={"model": references})
