"""Final gold as the plain records that methods learn from and formats write."""

from collections.abc import Iterable, Iterator

from annotator.curation.models import Gold
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of
from annotator.kinds import kind_of
from annotator.kinds.definition import LayerDefinition
from annotator.projects.models import Project
from segmenters.text.record import Record

Definitions = dict[int, LayerDefinition]


def definitions_of(project: Project) -> Definitions:
    return {layer.pk: layer.definition() for layer in project.layers.all()}


def gold_batches(layers: Definitions, documents: Iterable[Document]) -> Iterator[dict[int, Record]]:
    """Records by document id, a few at a time. Ordered by name in the same way on every database."""
    for batch in batches(sorted(documents, key=lambda document: document.name)):
        sources = sources_of(batch)
        found = {document.pk: bare_record(document, sources[document.pk]) for document in batch}
        golds = Gold.objects.filter(document__in=batch, layer__in=layers, final=True).order_by("layer_id")
        for document, layer, marks in golds.values_list("document", "layer", "marks"):
            kind_of(layers[layer].stored_kind).records.write_gold(layers[layer], found[document], marks)
        yield found
