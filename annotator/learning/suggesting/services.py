"""Computing a round's suggestions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.annotation.models import OPEN, Round, Sheet, Suggestions, Vacancy
from annotator.core.database import locked
from annotator.core.id_sets import among
from annotator.core.phrases import nphrase, phrase
from annotator.documents.models import Document, Source
from annotator.documents.texts import words_of
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds.marks import Pinned, Suggestion
from annotator.kinds.outputs import Output
from annotator.learning.applying.running import apply_model, still_fits
from annotator.learning.catalogue.entries import MARKUP, find_model, markup_names, models_of, suggesters
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log


def _documents_of(sheets: QuerySet[Sheet], vacancies: QuerySet[Vacancy]) -> QuerySet[Document]:
    return Document.objects.filter(
        Q(pk__in=sheets.values("document")) | Q(pk__in=vacancies.values("document"))
    )


def _keep_gold_hidden(manager: Member, round_: Round, layer: Layer) -> None:
    """On a document whose gold it has learnt, a model would suggest that gold, mark for mark."""
    if entry := models_of(layer).get(round_.suggesters.get(str(layer.pk), "")):
        untouched = round_.sheets.filter(layer=layer, with_suggestions=True, revision=0)
        pooled = round_.vacancies.filter(layer=layer, with_suggestions=True)
        if learnt := entry.learnt_from(_documents_of(untouched, pooled)):
            for rows in (untouched, pooled):
                rows.filter(document__in=among(one.pk for one in learnt)).update(with_suggestions=False)
            text = nphrase(
                "dealt {count} document of {round} without suggestions, as {model} was trained on it",
                "dealt {count} documents of {round} without suggestions, as {model} was trained on them",
                len(learnt),
                round=round_,
                model=entry.title,
            )
            log(manager, text)


def request_suggestions(manager: Member, round_: Round, added: int = 0) -> list[Job]:
    """`added` tells this job from one that is running, and that would miss documents which came since."""
    manager.require(Role.MANAGER)
    layers = [layer for layer in round_.layers.all() if str(layer.pk) in round_.suggesters]
    for layer in layers:
        _keep_gold_hidden(manager, round_, layer)
    return [
        enqueue(
            manager,
            phrase("Suggestions for {round}, {layer}", round=round_, layer=layer),
            suggest_job,
            round_id=round_.pk,
            layer_id=layer.pk,
            slow=False,
            **({"added": added} if added else {}),
        )
        for layer in layers
    ]


def _from_markup(
    layer: Layer, documents: Sequence[Document], pins: Mapping[int, Pinned]
) -> Iterator[tuple[Document, Output]]:
    definition = layer.definition()
    ids = {name: label.id for name, label in definition.by_name().items() if not label.parts}
    for document in documents:
        implied = Source.objects.values_list("suggested", flat=True).get(pk=document.pk)
        spans: list[Any] = next((implied[name] for name in markup_names(layer) if name in implied), [])
        marks = [Suggestion(start, end, ids[name], 1.0) for start, end, name in spans if name in ids]
        pinned = pins.get(document.pk, Pinned())
        marks = layer.plugin.editing.checked_suggestions(definition, words_of(document), pinned, marks)
        yield document, Output(marks, [], list(ids.values()), pinned)


@transaction.atomic
def _store(round_: Round, layer: Layer, document: Document, model: str, output: Output) -> bool:
    """A merge or a correction takes the document's lock too: it finds these marks, or has come before."""
    if locked(document).checksum != document.checksum or not still_fits(layer, output):
        return False
    given = {"model": model, "marks": output.marks, "doubts": layer.plugin.learning.doubts(output)}
    Suggestions.objects.get_or_create(given, round=round_, document=document, layer=layer)
    return True


@transaction.atomic
def _deal_the_rest_unaided(
    manager: Member, round_: Round, layer: Layer, model: str, documents: Sequence[Document]
) -> None:
    """An uploaded model has sheets for some documents only, and nobody is to wait for the others."""
    suggested = set(round_.suggestions.filter(layer=layer).values_list("document", flat=True))
    lacking = [document.pk for document in documents if document.pk not in suggested]
    if round_.sheets.filter(layer=layer, document__in=among(lacking)).update(with_suggestions=False):
        text = nphrase(
            "dealt {count} document of {round} without suggestions, as {model} has no marks for it",
            "dealt {count} documents of {round} without suggestions, as {model} has no marks for them",
            len(lacking),
            round=round_,
            model=model,
        )
        log(manager, text)


def _suggest_the_rest(attempt: Attempt, round_: Round, layer: Layer) -> bool:
    reference = round_.suggesters[str(layer.pk)]
    title = suggesters(layer).get(reference, reference)
    waiting = round_.sheets.filter(layer=layer, with_suggestions=True, state__in=OPEN)
    pooled = round_.vacancies.filter(layer=layer, with_suggestions=True)
    served = round_.suggestions.filter(layer=layer).values("document")
    turns = dict(pooled.values_list("document", "turn"))
    # In the order in which people come to them: by name in a queue, and by turn in a pool.
    checks = Document.objects.filter(pk__in=round_.check_documents.values("pk"))
    wanted = (_documents_of(waiting, pooled) | checks).exclude(pk__in=served)
    documents = sorted(wanted, key=lambda one: turns.get(one.pk, 0))
    pins = {pin.document_id: pin.pinned for pin in round_.pins.filter(layer=layer)}
    if reference == MARKUP:
        outputs = _from_markup(layer, documents, pins)
    else:
        outputs = apply_model(find_model(layer, reference), documents, pins)
    for done, (document, output) in enumerate(outputs, 1):
        if not _store(round_, layer, document, title, output):
            return False
        attempt.progress(done / len(documents), document.name)
    _deal_the_rest_unaided(attempt.member, round_, layer, title, documents)
    return True


def suggest_job(attempt: Attempt, round_id: int, layer_id: int, added: int = 0) -> None:
    """Safe to run again: it only fills in what is missing, and never touches a person's sheet."""
    while not _suggest_the_rest(attempt, Round.objects.get(pk=round_id), Layer.objects.get(pk=layer_id)):
        pass  # a label or a text changed meanwhile, so the rest starts from them as they now are
