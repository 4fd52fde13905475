"""What final gold says of each document, in numbers."""

import hashlib
from collections import defaultdict
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import Max

from annotator.annotation.blindness import Sight
from annotator.curation.models import Gold
from annotator.curation.sentence_counts import documents_with_empty_scope
from annotator.findings.models import GoldSummary
from annotator.kinds.summaries import Summary
from annotator.learning.applying.summaries import gold_summaries
from annotator.projects.models import OVERSEERS, Layer


def _bases(sight: Sight, layer: Layer) -> dict[int, str]:
    """Sentences and scope come from other layers' gold and from pins, so those count too."""
    coded = sight.of(layer.golds.filter(final=True)).values("document")
    labels = [(pk, sorted(one.parts), one.question) for pk, one in sorted(layer.definition().labels.items())]
    rules = repr([labels, layer.scope and sorted(layer.scope.stands_for())])
    pins = dict(layer.pins.order_by().values_list("document").annotate(last=Max("pk")))
    golds = Gold.objects.filter(document__in=coded).order_by("pk")
    parts = defaultdict(list)
    for document, *state in golds.values_list("document", "pk", "revision", "document__checksum"):
        parts[document].append(state)
    return {
        pk: hashlib.sha256(f"{rules} {pins.get(pk)} {state}".encode()).hexdigest()
        for pk, state in parts.items()
    }


def coded_documents(sight: Sight, layer: Layer) -> dict[int, Summary]:
    """One with nothing in the layer's scope is never dealt, and counts as coded with nothing."""
    sight.member.require(*OVERSEERS)
    bases = _bases(sight, layer)  # first: numbers that change meanwhile are then kept under a void basis
    kept = layer.gold_summaries.values_list("document", "basis", "numbers")
    found = {pk: numbers for pk, basis, numbers in kept if bases.get(pk) == basis}
    if lacking := bases.keys() - found.keys():
        fresh = gold_summaries(sight, layer, lacking)
        rows = [
            GoldSummary(document_id=pk, layer=layer, basis=bases[pk], numbers=fresh[pk])
            for pk in sorted(fresh)
        ]
        with suppress(IntegrityError), transaction.atomic():  # a document was deleted meanwhile
            GoldSummary.objects.bulk_create(
                rows,
                500,
                False,
                True,
                update_fields=["basis", "numbers"],
                unique_fields=["layer", "document"],
            )
        found |= fresh
    return {pk: {} for pk in documents_with_empty_scope(layer) - sight.hidden} | found


def settled(sight: Sight, layer: Layer) -> set[int]:
    """The ids of `coded_documents`, without reading their gold."""
    final = layer.golds.filter(final=True).values_list("document", flat=True)
    return {*final, *documents_with_empty_scope(layer)} - sight.hidden
