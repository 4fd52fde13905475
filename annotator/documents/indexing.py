"""Making new documents findable."""

from collections.abc import Sequence

from annotator.documents.fulltext import index
from annotator.documents.metadata import add_values
from annotator.documents.models import Document
from annotator.projects.models import Project


def index_new(project: Project, texts: Sequence[tuple[Document, str]]) -> None:
    """Call in the transaction that saved the documents, with the project locked."""
    if texts:
        add_values(project, {document.pk: document.meta for document, _text in texts})
        index.add(project.pk, [(document.pk, text) for document, text in texts])
