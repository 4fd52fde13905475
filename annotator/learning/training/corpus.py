"""The documents that a person may train and score on, and their gold as records."""

import math
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal
from annotator.core.database import locked
from annotator.core.errors import Conflict
from annotator.curation.records import Definitions, definitions_of, gold_batches
from annotator.documents.models import Document
from annotator.learning.applying.running import pinned_by_gold
from annotator.projects.layers import scheme_of
from annotator.projects.models import Layer, Member, Project
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme


def visible_documents(member: Member) -> QuerySet[Document]:
    return reveal(member).documents


def gold_documents(member: Member, layer: Layer) -> QuerySet[Document]:
    return visible_documents(member).filter(pk__in=layer.golds.filter(final=True).values("document"))


def require_gold(member: Member, layer: Layer) -> list[Document]:
    if documents := list(gold_documents(member, layer)):
        return documents
    message = _("There is no final gold in “{layer}” yet. Annotate and adjudicate some documents first.")
    raise Conflict(message.format(layer=layer), "no_gold")


@transaction.atomic
def snapshot(project: Project) -> tuple[Scheme, Definitions]:
    """The labels as the library and as the kinds take them. A renaming waits, so the two agree."""
    locked(project)
    layers = definitions_of(project)
    for layer in layers.values():
        layer.labels  # noqa: B018 - read now, inside the lock
    return scheme_of(project), layers


def records_for(layer: Layer, layers: Definitions, documents: Sequence[Document]) -> list[Record]:
    """With the gold of all layers, under the names of a `snapshot`."""
    by_id, records = {document.pk: document for document in documents}, list[Record]()
    for found in gold_batches(layers, documents):
        if layer.plugin.needs_sentences:
            for pk, pinned in pinned_by_gold(layer, [by_id[pk] for pk in found]).items():
                found[pk].boundaries = pinned.boundaries
        records += found.values()
    return records


def held_out(documents: Iterable[Document], share: float) -> set[str]:
    """The fingerprints of the texts to keep out of training.

    Their order is as good as random, and the same for every training, so that models can be compared.
    """
    fingerprints = sorted({document.fingerprint for document in documents})
    return set(fingerprints[: min(math.ceil(round(share * len(fingerprints), 9)), len(fingerprints) - 1)])
