"""Training a small method on a run's sheets, so that it covers a large corpus in the larger model's place."""

from dataclasses import replace

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.documents.models import Document
from annotator.learning.applying.showing import records_of
from annotator.learning.catalogue.entries import TAUGHT_BY, Entry, models_of
from annotator.learning.models import Run, RunSummary
from annotator.projects.models import Layer
from segmenters.store.folders import Card
from segmenters.text.record import Record

MOST_DOCUMENTS = 2000


def teachers_of(layer: Layer) -> dict[int, Run]:
    """The runs of language models and of uploaded ones, which cannot read more texts for nothing."""
    return {run.pk: run for entry in models_of(layer).values() for run in entry.runs if run.sheets.exists()}


def teacher(layer: Layer, run_id: int) -> Run:
    if run := teachers_of(layer).get(run_id):
        return run
    raise Refused(_("This run has no sheets to learn from. Choose another one."))


def lessons(run: Run, documents: QuerySet[Document]) -> list[Record]:
    """Drawn without regard to gold, so that the new model treats coded and uncoded documents alike."""
    read = run.summaries.filter(state=RunSummary.State.DONE).values("document")
    drawn = documents.filter(pk__in=read).order_by("fingerprint")[:MOST_DOCUMENTS]
    return list(records_of(run, drawn, with_scope=True))


def marked(card: Card, run: Run, start: Entry | None) -> Card:
    """It has seen no gold but what its teacher had, and the model that it started from."""
    source = models_of(run.layer)[run.reference or run.key]
    texts = sorted({*source.card.texts, *(start.card.texts if start else ())})
    return replace(card, texts=texts, data=card.data | {TAUGHT_BY: source.title})
