"""Finding a document and a layer for someone who may see everyone's marks on it."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.annotation.blindness import reveal_document
from annotator.documents.models import Document
from annotator.projects.access import member_of
from annotator.projects.models import Layer, Member


def overseen(request: HttpRequest, document_id: int, layer_id: int) -> tuple[Member, Document, Layer]:
    document = get_object_or_404(Document, pk=document_id)
    member = member_of(request, document.project_id)
    layer = get_object_or_404(member.project.layers, pk=layer_id)
    reveal_document(member, document)
    return member, document, layer
