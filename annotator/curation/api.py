"""The routes of adjudication. Each answers with the case as it then stands."""

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.web.api import described, validated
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


class CaseState(serializers.Serializer):
    revision = serializers.IntegerField()
    ready = serializers.BooleanField()
    final = serializers.BooleanField()
    annotators = serializers.ListField(child=serializers.CharField())
    places = serializers.ListField(
        help_text="[start, end, each annotator's labels, gold's labels or null, provenance, decision id]"
    )
    disputes = serializers.ListField(
        child=serializers.DictField(), help_text="Each has `open`, and `places` as indices into that list."
    )
    comments = serializers.ListField(child=serializers.DictField())


@described("gold_read", {200: CaseState})
@api_view(["GET"])
def case(request: Request, document_id: int, layer_id: int) -> Response:
    """The sheets compared, and gold. Reading it locks your own finished sheets on the document."""
    member, document, layer = overseen(request, document_id, layer_id)
    return Response(case_state(member, load_case(gold_of(document, layer))))


@described("gold_decide", {200: CaseState}, DecisionInput)
@api_view(["POST"])
def decide(request: Request, document_id: int, layer_id: int) -> Response:
    """Set gold at these places. For a boundary, `labels` is [0] to set it and [] to reject it."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(DecisionInput, request)
    data["places"] = [(place["start"], place["end"], place["labels"]) for place in data["places"]]
    return Response(case_state(member, services.decide(member, document, layer, **data)))


@described("gold_accept_majority", {200: CaseState}, RevisionInput)
@api_view(["POST"])
def accept_majority(request: Request, document_id: int, layer_id: int) -> Response:
    """Settle every open dispute that has a majority and is not under discussion."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(RevisionInput, request)
    return Response(case_state(member, services.accept_majority(member, document, layer, **data)))


@described("gold_undo", {200: CaseState})
@api_view(["POST"])
def undo(request: Request, document_id: int, layer_id: int) -> Response:
    """Take back your last decision."""
    member, document, layer = overseen(request, document_id, layer_id)
    return Response(case_state(member, services.undo(member, document, layer)))


@described("gold_comment", {200: CaseState}, CommentInput)
@api_view(["POST"])
def comment(request: Request, document_id: int, layer_id: int) -> Response:
    """Add to the experts' discussion of a place."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(CommentInput, request)
    return Response(case_state(member, services.comment(member, document, layer, **data)))
