"""A number for each document, from a run or from gold. Both are counted by the same function."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from django.db import connection
from django.db.models import Count, Max, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _
from msgspec.structs import astuple

from annotator.annotation.blindness import Sight
from annotator.core.errors import Conflict
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of, words_of
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import BOUNDARY, Pinned, Suggestion
from annotator.kinds.outputs import Output
from annotator.kinds.summaries import DOUBT, Quantity, Summary
from annotator.learning.applying.running import pinned_by_gold
from annotator.learning.applying.sheets import State, basis_of, labels_known, miscounted, recounted
from annotator.learning.models import Run, RunSummary
from annotator.projects.models import OVERSEERS, Layer
from segmenters.labels.target import boundaries_of

RECOUNTED_AT_ONCE = 2_000_000  # characters that a page may count again after labels have changed


def runs_for_findings(layer: Layer) -> QuerySet[Run]:
    return layer.runs.filter(for_findings=True)


def version_of(run: Run) -> str:
    """Another one whenever any of its numbers may have changed."""
    found = run.summaries.aggregate(count=Count("pk"), last=Max("pk"))
    return f"{found['count']}-{found['last']}-{basis_of(run, run.layer.definition())}"


def trained_on(run: Run) -> set[int]:
    """The documents whose sheet is by a model that learnt from them. No estimate may use it."""
    return set(run.summaries.filter(state=State.SEEN).values_list("document", flat=True))


def known_labels(run: Run) -> set[int]:
    """With the derived ones. Of a label that the model was not trained on, all its numbers are zero."""
    decided = labels_known(run)
    return {pk for pk, label in run.layer.definition().labels.items() if decided & {pk, *label.parts}}


def knows(run: Run, label: int) -> bool:
    return label == BOUNDARY or label in known_labels(run)


def _outdated(run: Run, layer: LayerDefinition, rows: QuerySet[RunSummary]) -> Iterator[tuple[int, Summary]]:
    documents, characters = [], 0
    for document in Document.objects.filter(pk__in=rows.values("document")).iterator():
        documents.append(document)
        if (characters := characters + document.length) > RECOUNTED_AT_ONCE:
            message = _("The labels have changed since “{run}” was counted. Bring it up to date under Runs.")
            raise Conflict(message.format(run=run), "outdated")
    for batch in batches(documents):
        yield from recounted(run, layer, batch).items()


def entries(sight: Sight, run: Run, *names: str) -> Iterator[tuple[int, tuple[float, ...]]]:
    """These entries of each document's summary, after its id. A document without a sheet is left out."""
    sight.member.require(*OVERSEERS)
    run.refresh_from_db(fields=["merges"])
    layer = run.layer.definition()
    basis = basis_of(run, layer)
    # Decodes these and skips the rest, which is several times as fast as building each summary.
    keys = {f"entry_{at}": name or "-" for at, name in enumerate(names)}
    shape = msgspec.defstruct("Entries", [(key, float, 0.0) for key in keys], rename=keys, gc=False)
    decode: Any = msgspec.json.Decoder(shape).decode
    rows, outdated = run.summaries.exclude(state=State.FAILED), False
    columns = rows.values_list("document", "basis", Cast("numbers", TextField()))
    with connection.cursor() as cursor:
        cursor.execute(*columns.query.sql_with_params())
        while some := cursor.fetchmany(5_000):
            for pk, own_basis, written in some:
                if own_basis != basis:
                    outdated = True
                elif pk not in sight.hidden:
                    yield pk, astuple(decode(written))
    if outdated:
        for pk, summary in _outdated(run, layer, sight.of(miscounted(run, basis))):
            yield pk, tuple(summary.get(name, 0.0) for name in names)


def numbers(sight: Sight, run: Run, quantity: Quantity) -> dict[int, float | None]:
    """By document id. None where it is undefined; a document on which the model failed is left out."""
    return {pk: quantity.value(*pair) for pk, pair in entries(sight, run, quantity.entry, quantity.among)}


def doubts(sight: Sight, run: Run) -> dict[int, float]:
    """How unsure the model is of each document, from 0 to 1."""
    return {pk: doubt for pk, (doubt,) in entries(sight, run, DOUBT)}


def with_sentences(layer: Layer, documents: Sequence[Document], pins: dict[int, Pinned]) -> dict[int, Pinned]:
    """The default segmenter finds them where the layer needs sentences and there are none."""
    lacking = [one for one in documents if layer.plugin.needs_sentences and pins[one.pk].boundaries is None]
    sources, found = sources_of(lacking), dict(pins)
    for document in lacking:
        record = bare_record(document, sources[document.pk])
        found[document.pk] = pins[document.pk]._replace(boundaries=boundaries_of(record))
    return found


def gold_summaries(sight: Sight, layer: Layer, documents: Iterable[int]) -> dict[int, Summary]:
    """By id, for those of the documents whose gold is final."""
    sight.member.require(*OVERSEERS)
    wanted, definition, found = set(documents), layer.definition(), {}
    coded = sight.documents.filter(pk__in=layer.golds.filter(final=True).values("document"))
    for batch in batches(one for one in coded.iterator() if one.pk in wanted):
        pins, golds = with_sentences(layer, batch, pinned_by_gold(layer, batch)), final_marks(layer, batch)
        for document in (one for one in batch if one.pk in golds):
            marks = [Suggestion(*mark[:3], 1.0, mark.detail) for mark in golds[document.pk]]
            output = Output(marks, [], [], pins[document.pk])
            found[document.pk] = layer.plugin.summaries.summarise(definition, words_of(document), output)
    return found


def gold_numbers(
    sight: Sight, layer: Layer, documents: Iterable[int], quantity: Quantity
) -> dict[int, float | None]:
    return {pk: quantity.of(summary) for pk, summary in gold_summaries(sight, layer, documents).items()}
