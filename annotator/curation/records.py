"""Final gold as the plain records that methods learn from and formats write."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotator.curation.models import Gold
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of
from annotator.projects.models import Label, Project
from segmenters.text.passages import merged
from segmenters.text.record import SENTENCES, Record


class Namer:
    """Gives marks their labels' names, and adds the derived labels."""

    def __init__(self, project: Project) -> None:
        labels = Label.objects.filter(layer__project=project).prefetch_related("any_of")
        self.names = {label.pk: label.name for label in labels}
        self.derived = {label.name: label.stands_for() for label in labels if label.derived}

    def __call__(self, marks: Iterable[Sequence[Any]]) -> list[Any]:
        """Sorted. Whatever follows the label in a mark, such as its provenance, stays with it."""
        named = {}
        parts = defaultdict(list)
        for start, end, label, *rest in marks:
            named[start, end, self.names[label]] = rest
            for name, stored in self.derived.items():
                if label in stored:
                    parts[name, *rest].append((start, end))
        for (name, *rest), spans in parts.items():
            named |= {(*span, name): rest for span in merged(spans)}
        return [(*span, *named[span]) for span in sorted(named)]


def gold_batches(named: Namer, documents: Iterable[Document]) -> Iterator[dict[int, Record]]:
    """Records by document id, a few at a time. Ordered by name in the same way on every database."""
    for batch in batches(sorted(documents, key=lambda document: document.name)):
        sources = sources_of(batch)
        found = {document.pk: bare_record(document, sources[document.pk]) for document in batch}
        golds = Gold.objects.filter(document__in=batch, final=True).order_by("layer_id")
        for document, layer, marks in golds.values_list("document", "layer__name", "marks"):
            if layer == SENTENCES:
                found[document].boundaries = [mark[1] for mark in marks]
            else:
                marks = named(marks)
                found[document].labels[layer] = [mark[:3] for mark in marks]
            found[document].provenance[layer] = [mark[3] for mark in marks]
        yield found


def gold_records(project: Project, documents: Iterable[Document]) -> Iterator[Record]:
    for found in gold_batches(Namer(project), documents):
        yield from found.values()
