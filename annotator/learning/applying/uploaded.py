"""Marks that a model made elsewhere. They are a run, and never reach gold or the annotators' agreement."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict
from annotator.core.id_sets import among
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.documents.texts import corrected_meanwhile, words_of
from annotator.formats.checks import clean_name
from annotator.kinds.marks import AnyMark, Pinned, Suggestion
from annotator.kinds.outputs import Output
from annotator.learning.applying import sheets
from annotator.learning.applying.running import pinned_by_gold
from annotator.learning.applying.scopes import all_have_sentences
from annotator.learning.applying.summaries import with_sentences
from annotator.learning.catalogue.entries import models_of
from annotator.learning.models import Run
from annotator.projects.models import Layer, Member
from annotator.projects.services import log, manage

Given = tuple[Document, Sequence[AnyMark], list[int] | None]  # with the file's sentences, if it has any


@transaction.atomic
def uploaded_run(manager: Member, layer: Layer, name: str) -> Run:
    """The run of that name, so that a model's marks can come in several uploads."""
    manage(manager)
    name = clean_name(name, _("A model's name"))
    if run := layer.runs.filter(reference="", title=name).first():
        return run
    if name in {entry.title for entry in models_of(layer).values()}:
        message = _("“{layer}” already has a model called “{name}”. Choose another name.")
        raise Conflict(message.format(layer=layer, name=name))
    log(manager, phrase("uploaded marks of the model {model} to {layer}", model=name, layer=layer))
    gold_sentences = all_have_sentences(layer, layer.project.documents.all())
    return layer.runs.create(title=name, gold_sentences=gold_sentences, member_id=manager.pk)


def _suggestion(mark: AnyMark) -> Suggestion:
    return mark if isinstance(mark, Suggestion) else Suggestion(*mark[:3], 1.0, mark.detail)


@transaction.atomic
def add_sheets(manager: Member, run: Run, given: Sequence[Given]) -> int:
    """For one batch of documents. No marks mean "none here". Returns how many sheets were replaced."""
    manage(manager)
    run, documents = Run.objects.get(pk=run.pk, reference=""), [one[0] for one in given]
    checksums = sheets.lock_documents(among(one.pk for one in documents))
    if any(checksums.get(one.pk) != one.checksum for one in documents):
        raise corrected_meanwhile()
    layer, definition = run.layer, run.layer.definition()
    # A finding needs all documents to be counted alike, so none gets what only the coded ones have.
    by_gold = pinned_by_gold(layer, documents)
    pins = {pk: Pinned(pin.boundaries if run.gold_sentences else None) for pk, pin in by_gold.items()}
    if layer.plugin.needs_sentences:
        pins |= {document.pk: Pinned(cuts) for document, _marks, cuts in given if cuts is not None}
    pins = with_sentences(layer, documents, pins)
    labels, results = sorted(pk for pk, label in definition.labels.items() if not label.parts), []
    for document, marks, _cuts in given:
        words, pinned = words_of(document), pins[document.pk]
        kept = layer.plugin.editing.checked_suggestions(definition, words, pinned, [*map(_suggestion, marks)])
        output = Output(kept, [], labels, pinned, exhaustive=False)  # nobody knows what else it weighed
        summary = layer.plugin.summaries.summarise(definition, words, output)
        results.append(
            sheets.Result(document, sheets.State.DONE, sheets.encoded(output), sheets.encoded(summary))
        )
    replaced = run.sheets.filter(document__in=documents).count()
    sheets.write(run, sheets.basis_of(run, definition), results)
    return replaced
