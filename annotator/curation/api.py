"""The routes of adjudication. Each answers with the case as it then stands."""

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import validated
from annotator.curation import services
from annotator.curation.access import overseen
from annotator.curation.case import load_case
from annotator.curation.queries import gold_of
from annotator.curation.state import case_state

MAX_TEXT = 5000


class SpanInput(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)


class PlaceInput(SpanInput):
    labels = serializers.ListField(child=serializers.IntegerField(), max_length=200)


class RevisionInput(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0)


class DecisionInput(RevisionInput):
    places = serializers.ListField(child=PlaceInput(), min_length=1, max_length=1000)
    reason = serializers.CharField(max_length=MAX_TEXT, allow_blank=True, default="")


class CommentInput(SpanInput):
    text = serializers.CharField(max_length=MAX_TEXT)


@api_view(["GET"])
def case(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    return Response(case_state(member, load_case(gold_of(document, layer))))


@api_view(["POST"])
def decide(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(DecisionInput, request)
    data["places"] = [(place["start"], place["end"], place["labels"]) for place in data["places"]]
    return Response(case_state(member, services.decide(member, document, layer, **data)))


@api_view(["POST"])
def accept_majority(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(RevisionInput, request)
    return Response(case_state(member, services.accept_majority(member, document, layer, **data)))


@api_view(["POST"])
def undo(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    return Response(case_state(member, services.undo(member, document, layer)))


@api_view(["POST"])
def comment(request: Request, document_id: int, layer_id: int) -> Response:
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(CommentInput, request)
    return Response(case_state(member, services.comment(member, document, layer, **data)))
