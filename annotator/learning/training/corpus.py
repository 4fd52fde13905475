"""The documents that a person may train and score on, and the sentences that labels rest on."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal
from annotator.core.errors import Conflict
from annotator.curation.queries import final_marks
from annotator.curation.records import gold_records
from annotator.documents.models import Document
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer, Member
from segmenters.text.record import Record
from segmenters.text.words import Span


class Ground(NamedTuple):
    """What a label model is asked about. None: the default segmenter's sentences; no limit."""

    boundaries: list[int] | None = None
    scope: list[Span] | None = None


def visible_documents(member: Member) -> QuerySet[Document]:
    return reveal(member).documents


def gold_documents(member: Member, layer: Layer) -> QuerySet[Document]:
    return visible_documents(member).filter(pk__in=layer.golds.filter(final=True).values("document"))


def require_gold(member: Member, layer: Layer) -> list[Document]:
    if documents := list(gold_documents(member, layer)):
        return documents
    message = _("There is no final gold in “{layer}” yet. Annotate and adjudicate some documents first.")
    raise Conflict(message.format(layer=layer), "no_gold")


def grounds(layer: Layer, documents: Sequence[Document]) -> dict[int, Ground]:
    """Gold's sentences, else those that people last labelled; and the scope by gold."""
    if not layer.has_labels:
        return {document.pk: Ground() for document in documents}
    pins = layer.pins.filter(document__in=documents, boundaries__isnull=False).order_by("id")
    boundaries = dict(pins.values_list("document", "boundaries"))
    for pk, marks in final_marks(sentence_layer(layer.project), documents).items():
        boundaries[pk] = [mark[1] for mark in marks]
    scopes = {}
    if layer.scope:
        wanted = layer.scope.stands_for()
        for pk, marks in final_marks(layer.scope.layer, documents).items():
            scopes[pk] = [mark[:2] for mark in marks if mark[2] in wanted]
    return {one.pk: Ground(boundaries.get(one.pk), scopes.get(one.pk)) for one in documents}


def records_for(layer: Layer, documents: Sequence[Document]) -> list[Record]:
    records = list(gold_records(layer.project, documents))
    if layer.has_labels:
        found, ids = grounds(layer, documents), {document.name: document.pk for document in documents}
        for record in records:
            record.boundaries = found[ids[record.name]].boundaries
    return records


def held_out(documents: Iterable[Document], share: float) -> set[str]:
    """The fingerprints of the texts to keep out of training.

    Their order is as good as random, and the same for every training, so that models can be compared.
    """
    fingerprints = sorted({document.fingerprint for document in documents})
    return set(fingerprints[: min(math.ceil(round(share * len(fingerprints), 9)), len(fingerprints) - 1)])
