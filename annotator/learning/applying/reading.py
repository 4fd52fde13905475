"""A run's job. It cuts the unread documents into batches, and each batch stores its own sheets."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.core.database import atomic_in_turn
from annotator.core.faults import fault_behind
from annotator.core.id_sets import among
from annotator.curation.filtering import matching
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of
from annotator.jobs.services import Attempt
from annotator.jobs.sharing import Part, Tick, share
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Pinned
from annotator.kinds.outputs import Output, Predictor
from annotator.learning.applying import folds, scopes, sheets
from annotator.learning.applying.sheets import Result, State, encoded
from annotator.learning.catalogue.entries import Entry
from annotator.learning.models import Run
from annotator.learning.prompting.metering import read_side_by_side
from segmenters.errors import CannotGoOn, SatzwerkError
from segmenters.text.record import Record
from segmenters.text.words import Words

SECONDS_UNSTORED = 5  # the most work that a kill can cost, but for the document in hand
_WORTH_KEEPING = 0.05  # of a rejected mark. With all of them, a run would be several times its texts

logger = logging.getLogger(__name__)


def _run(run_id: int) -> Run:
    return Run.objects.select_related("layer__scope__layer", "scope__layer").get(pk=run_id)


@lru_cache(maxsize=1)
def _loaded(run_id: int, reader: int, job_began: str) -> tuple[Entry, Predictor | None]:
    """A process loads a model once for all the batches that it gets of a job."""
    entry = folds.readers_of(_run(run_id))[reader]
    return entry, None if entry.is_prompted else entry.load()  # `read_side_by_side` connects that


def _slimmed(run: Run, words: Words, output: Output) -> Output:
    """A ranking shows each label's likeliest place, however unlikely it is."""
    by_label = defaultdict(list)
    for one in output.rejected:
        by_label[one.label].append(one)
    best = {run.layer.plugin.summaries.likeliest(words, places) for places in by_label.values()}
    kept = [one for one in output.rejected if one.confidence >= _WORTH_KEEPING or one in best]
    return output._replace(rejected=kept)


def _read(
    run: Run, layer: LayerDefinition, predict: Predictor, record: Record, pinned: Pinned
) -> dict[str, str]:
    """What a `Result` holds of the model's work. One document's failure is no reason to stop."""
    if scopes.lacks_scope(run, pinned):
        message = _("Nothing says which part of this document is in the layer's scope.")
        return {"state": State.FAILED, "error": message}
    words = Words(record.text)
    try:
        output = sheets.as_of_today(run, lambda: words, predict(record, pinned))
    except CannotGoOn:
        raise
    except SatzwerkError as error:
        return {"state": State.FAILED, "error": str(error)}
    except Exception as error:
        if fault_behind(error):
            raise
        logger.exception("Run %s failed on a document", run.pk)
        message = _("The model failed unexpectedly ({error}). The server's log has the details.")
        return {"state": State.FAILED, "error": message.format(error=type(error).__name__)}
    summary = sheets.summary_of(run, layer, words, output)
    return {"output": encoded(_slimmed(run, words, output)), "summary": encoded(summary)}


def _store(run: Run, basis: int, results: Sequence[Result]) -> None:
    """But for the documents that were corrected or deleted meanwhile, or that another worker has stored."""
    ids = among(one.document.pk for one in results)
    with atomic_in_turn():
        checksums = sheets.lock_documents(ids)
        if not sheets.hold(run):
            return
        stored = run.summaries.filter(document__in=ids).exclude(state=State.FAILED)
        versions = dict(stored.values_list("document", "scope_version"))
        new = [one for one in results if versions.get(one.document.pk) != one.scope_version]
        sheets.write(
            run, basis, [one for one in new if checksums.get(one.document.pk) == one.document.checksum]
        )


def read_batch(tick: Tick, run_id: int, reader: int, job_began: str, documents: list[int]) -> None:
    tick()
    run = _run(run_id)
    layer = run.layer.definition()
    basis = sheets.basis_of(run, layer)
    batch: list[Any] = list(scopes.unread(run, Document.objects.filter(pk__in=among(documents))).order_by())
    if not batch:
        return
    entry, predict = _loaded(run_id, reader, job_began)
    sources, pins = sources_of(batch), scopes.pins_for(run, batch)
    results: list[Result] = []
    due = time.monotonic() + SECONDS_UNSTORED
    batch = [one for one in batch if one.pk in sources]

    def read(predict: Predictor, document: Any) -> Result:
        found = _read(run, layer, predict, bare_record(document, sources[document.pk]), pins[document.pk])
        found.setdefault("state", State.SEEN if entry.has_seen(document) else State.DONE)
        return Result(document, scope_version=document.scope_version, **found)

    coming = (read(predict, one) for one in batch) if predict else read_side_by_side(run, entry, read, batch)
    try:
        with closing(coming):
            for result in coming:
                tick()
                results.append(result)
                if time.monotonic() > due:
                    _store(run, basis, results)
                    results, due = [], time.monotonic() + SECONDS_UNSTORED
    except CannotGoOn:
        _store(run, basis, results)
        raise
    _store(run, basis, results)


def recount_batch(tick: Tick, run_id: int, documents: list[int]) -> None:
    """After a change to the labels. No model is needed."""
    tick()
    run = _run(run_id)
    layer, batch = run.layer.definition(), list(Document.objects.filter(pk__in=among(documents)))
    basis = sheets.basis_of(run, layer)
    rows = list(sheets.miscounted(run, basis).filter(document__in=batch).only("document"))
    summaries = sheets.recounted(run, layer, batch)
    rows = [row for row in rows if row.document_id in summaries]
    for row in rows:
        row.numbers, row.basis = summaries[row.document_id], basis
    with atomic_in_turn():  # a row that was replaced meanwhile has another id
        run.summaries.bulk_update(rows, ["numbers", "basis"])


def _parts(
    run: Run, readers: Sequence[Entry], documents: QuerySet[Document], began: datetime
) -> Iterator[Part]:
    """One reader's after another's, so that a process seldom changes its model."""
    dealt = defaultdict(list)
    for document in documents.only("length", "fingerprint", "former_fingerprints").order_by("pk").iterator():
        dealt[folds.reader_for(readers, document)].append((document.pk, document.length))
    for reader, sizes in sorted(dealt.items()):
        for batch in batches(Document(pk=pk, length=length) for pk, length in sizes):
            ids = [one.pk for one in batch]
            yield {"run_id": run.pk, "reader": reader, "job_began": str(began), "documents": ids}


def _read_the_unread(attempt: Attempt, run: Run) -> None:
    if run.scope_labels != (today := scopes.scope_labels(run.layer)):
        with transaction.atomic():
            run.sheets.all().delete()
            run.summaries.all().delete()
            run.scope_labels = today
            run.save(update_fields=["scope_labels"])
    documents = scopes.unread(run, matching(glance(attempt.member), run.documents))
    if not documents.exists():
        return
    folds.prepare(attempt, run)
    readers = folds.readers_of(run)
    parts = list(_parts(run, readers, documents, attempt.job.created_at))
    total = sum(len(part["documents"]) for part in parts)
    last = run.summaries.aggregate(last=Max("pk"))["last"] or 0

    def report() -> None:
        done = min(total, run.summaries.filter(pk__gt=last).count())
        message = _("{run}: {done} of {total} documents")
        attempt.progress(done / total, message.format(run=run, done=done, total=total))

    if readers[0].is_prompted:  # one batch at a time, since they share a budget and an endpoint's limit
        for part in parts:
            share(attempt, read_batch, [part], report)
    elif parts:
        share(attempt, read_batch, parts, report, alone=folds.is_heavy(readers[0]))


def _recount(attempt: Attempt, run: Run) -> None:
    rows = sheets.miscounted(run, sheets.basis_of(run, run.layer.definition()))
    documents = Document.objects.filter(pk__in=rows.values("document")).only("length").order_by("pk")
    parts = [
        {"run_id": run.pk, "documents": [one.pk for one in batch]} for batch in batches(documents.iterator())
    ]
    total = max(1, rows.count())

    def report() -> None:
        attempt.progress(max(0, 1 - rows.count() / total), _("Counting again, as the labels have changed"))

    share(attempt, recount_batch, parts, report)


def bring_up_to_date(attempt: Attempt, run_id: int) -> Run:
    """Safe to run again: it does only what is missing. The run that gives its scope comes first."""
    run = _run(run_id)
    if not run.uploaded:
        if (outer := scopes.scope_run(run)) and folds.can_read(outer):
            bring_up_to_date(attempt, outer.pk)
        if folds.can_read(run):
            _read_the_unread(attempt, run)
    _recount(attempt, run := _run(run_id))
    return run


def run_job(attempt: Attempt, run_id: int) -> None:
    run = bring_up_to_date(attempt, run_id)
    attempt.result["url"] = reverse("run", args=[run.layer.project_id, run.pk])
