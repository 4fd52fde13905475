"""The routes from which the live evaluation reads its figures after each mark."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.access import own_sheet
from annotator.curation.access import overseen
from annotator.learning.evaluation import one_document
from annotator.learning.views.checking import compared


@extend_schema(exclude=True)  # these two serve a page, and are no promise to scripts
@api_view(["GET"])
def evaluation(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    entries = compared(request, layer)
    outputs = one_document.outputs_for(member, document, layer, entries)
    return Response(one_document.against_gold(document, layer, entries, outputs))


@extend_schema(exclude=True)
@api_view(["GET"])
def sheet_evaluation(request: Request, sheet_id: int) -> Response:
    return Response(one_document.against_own_sheet(own_sheet(request, sheet_id)))
