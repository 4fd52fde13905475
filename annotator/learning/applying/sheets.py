"""Storing and reading a run's sheets. Its callers see to roles and blindness."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

import msgspec
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from annotator.core.id_sets import among, insert_rows
from annotator.documents.models import Document
from annotator.documents.texts import sources_of, words_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Suggestion
from annotator.kinds.outputs import Output
from annotator.kinds.summaries import Summary
from annotator.learning.models import Run, RunSheet, RunSummary
from segmenters.text.words import Words

State = RunSummary.State

NOTHING_IN_SCOPE = "out"  # an entry of a summary


class Result(NamedTuple):
    """What is to be stored for one document, encoded before any lock is taken."""

    document: Document
    state: str
    output: str = ""
    summary: str = "{}"
    scope_version: int = 0
    error: str = ""


def basis_of(run: Run, layer: LayerDefinition) -> int:
    """Changes when a summary would count otherwise. Read the run before the layer's labels."""
    rules = [
        (pk, sorted(label.parts), label.question.when)
        for pk, label in sorted(layer.labels.items())
        if label.parts or label.question.when
    ]
    return zlib.crc32(msgspec.json.encode([len(run.merges), rules])) >> 1


def encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()


def lock_documents(ids: RawSQL) -> dict[int, str]:
    """Their checksums. A correction takes the same lock, so it comes before or finds these sheets."""
    documents = Document.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    return dict(documents.values_list("pk", "checksum"))


def hold(run: Run) -> bool:
    """Keeps the run from being removed until the transaction ends. False if it is gone."""
    lock = " FOR KEY SHARE" if connection.vendor == "postgresql" else ""  # batches need not wait for others
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {Run._meta.db_table} WHERE id = %s{lock}", [run.pk])
        return cursor.fetchone() is not None


def forget(run: Run, ids: Sequence[int]) -> None:
    run.sheets.filter(document__in=among(ids)).delete()
    run.summaries.filter(document__in=among(ids)).delete()


def write(run: Run, basis: int, results: Sequence[Result]) -> None:
    """Call with the documents locked. Each summary gets a new id, which is its sheet's version."""
    forget(run, [one.document.pk for one in results])
    insert_rows(
        RunSheet._meta.db_table,
        ["run_id", "document_id", "output"],
        [(run.pk, one.document.pk, one.output) for one in results if one.output],
    )
    insert_rows(
        RunSummary._meta.db_table,
        ["run_id", "document_id", "state", "basis", "scope_version", "error", "numbers"],
        [
            (run.pk, one.document.pk, str(one.state), basis, one.scope_version, one.error, one.summary)
            for one in results
        ],
    )


def _surest(marks: Iterable[Suggestion]) -> list[Suggestion]:
    return sorted({one.mark: one for one in sorted(marks, key=lambda one: one.confidence)}.values())


def as_of_today(run: Run, words: Callable[[], Words], output: Output) -> Output:
    """A sheet stays as it was stored, and the labels that were merged or removed since are followed here."""
    relabelled = run.layer.plugin.relabelling.marks
    for merge in run.merges:
        marks = _surest(relabelled(merge, words, output.marks))
        made = {one.mark for one in marks}
        rejected = [one for one in _surest(relabelled(merge, words, output.rejected)) if one.mark not in made]
        output = output._replace(marks=marks, rejected=rejected, labels=merge.labels(output.labels))
    return output


def outputs_of(run: Run, documents: Sequence[Document]) -> dict[int, Output]:
    """By document id, for those of one batch that have a sheet for the text as the caller knows it."""
    by_id = {document.pk: document for document in documents}
    rows = run.sheets.filter(document__in=by_id).values_list("document", "document__checksum", "output")
    return {
        pk: as_of_today(run, cache(partial(words_of, by_id[pk])), output)
        for pk, checksum, output in rows
        if checksum == by_id[pk].checksum
    }


def labels_known(run: Run) -> set[int]:
    """Those that its model decides on. Of any other label, a run says nothing."""
    output = run.sheets.order_by("-id").values_list("output", flat=True).first()
    labels = output.labels if output else []
    for merge in run.merges:
        labels = merge.labels(labels)
    return set(labels)


def summary_of(run: Run, layer: LayerDefinition, words: Words, output: Output) -> Summary:
    summary = run.layer.plugin.summaries.summarise(layer, words, output)
    return summary | {NOTHING_IN_SCOPE: 1} if output.pinned.scope == [] else summary


def miscounted(run: Run, basis: int) -> QuerySet[RunSummary]:
    return run.summaries.exclude(state=State.FAILED).exclude(basis=basis)


def recounted(run: Run, layer: LayerDefinition, documents: Sequence[Document]) -> dict[int, Summary]:
    outputs, sources = outputs_of(run, documents), sources_of(documents)
    return {
        pk: summary_of(run, layer, Words(sources[pk].text), outputs[pk]) for pk in outputs if pk in sources
    }
