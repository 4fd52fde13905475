"""Search across a project's texts. The index finds the documents, and a pattern the places in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from annotator.core.id_sets import among
from annotator.documents.fulltext import index
from annotator.documents.fulltext.queries import parse, pattern_for
from annotator.documents.models import Document, Source
from annotator.documents.texts import excerpt, sources_of
from annotator.projects.models import Project

HITS_SHOWN = 5  # a document
DOCUMENTS_SHOWN = 20  # a page


@dataclass
class Found:
    document: Document
    count: int
    hits: list[dict[str, Any]]


def ids_with(project: Project, query: str) -> set[int]:
    """They may include documents of other projects."""
    if not (sequences := parse(query)):
        return set()
    if sequences[0].terms:
        return set.intersection(*(index.documents_with(project.pk, sequence) for sequence in sequences))
    # Punctuation alone, which no index holds.
    pattern, texts = pattern_for(sequences), Source.objects.filter(document__project=project)
    return {pk for pk, text in texts.values_list("pk", "text").iterator(100) if pattern.search(text)}


def documents_with(project: Project, query: str) -> QuerySet[Document]:
    return project.documents.filter(pk__in=among(ids_with(project, query)))


def search(documents: QuerySet[Document], query: str, after: str = "") -> Iterator[Found]:
    """The hits in these documents, by name, from the one that follows `after`."""
    pattern, documents = pattern_for(parse(query)), documents.defer("meta")
    while batch := list(documents.filter(name__gt=after)[:DOCUMENTS_SHOWN]):
        sources, after = sources_of(batch), batch[-1].name
        for document in batch:
            text = sources[document.pk].text
            matches = pattern.finditer(text)
            if hits := [excerpt(text, *match.span()) for match in islice(matches, HITS_SHOWN)]:
                yield Found(document, len(hits) + sum(1 for _ in matches), hits)
