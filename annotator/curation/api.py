"""The routes of adjudication. Each answers with the case as it then stands."""

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.api import DetailField
from annotator.core.web.api import described, validated
from annotator.curation import services
from annotator.curation.access import overseen
from annotator.curation.case import load_case
from annotator.curation.queries import gold_of
from annotator.curation.state import case_state
from annotator.documents.texts import corrected_meanwhile
from annotator.kinds.marks import Ruled

MAX_TEXT = 5000


class SpanInput(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    detail = DetailField()


class PlaceInput(SpanInput):
    labels = serializers.ListField(child=serializers.IntegerField(), max_length=200)


class RevisionInput(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0)
    reason = serializers.CharField(max_length=MAX_TEXT, allow_blank=True, default="")


class MajorityInput(RevisionInput):
    weighted = serializers.BooleanField(default=False, help_text="Take the `proposal` where it is sure.")


class UndoInput(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, required=False)


class DecisionInput(RevisionInput):
    places = serializers.ListField(child=PlaceInput(), min_length=1, max_length=1000)


class CommentInput(SpanInput):
    text_version = serializers.IntegerField(required=False, help_text="Refused if the text is newer.")
    text = serializers.CharField(max_length=MAX_TEXT)


class Revision(serializers.Serializer):
    revision = serializers.IntegerField()


class CaseState(Revision):
    text_version = serializers.IntegerField()
    ready = serializers.BooleanField()
    final = serializers.BooleanField(help_text="Final gold stands even while a later dispute is open.")
    awaits_confirmation = serializers.BooleanField(help_text="A lone sheet, where several were expected.")
    recalled = serializers.BooleanField(help_text="Gold rested on a sheet that was excluded or sent back.")
    scope_changed = serializers.BooleanField(help_text="Whether the pinned scope differs from today's gold.")
    annotators = serializers.ListField(child=serializers.CharField())
    places = serializers.ListField(
        help_text="[start, end, each annotator's labels, gold's labels or null, provenance, decision id, "
        "whether it is open], and then its detail if it has one"
    )
    disputes = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each has `open`, and `places` as indices into that list. An open one may have a "
        "`proposal` from votes weighted by competence, with `values`, `chance` and `is_sure`.",
    )
    comments = serializers.ListField(child=serializers.DictField())


@described("gold_read", {200: CaseState})
@api_view(["GET"])
def case(request: Request, document_id: int, layer_id: int) -> Response:
    """The sheets compared, and gold. Reading it locks your own finished sheets on the document."""
    member, document, layer = overseen(request, document_id, layer_id)
    return Response(case_state(member, load_case(gold_of(document, layer))))


@described("gold_revision", {200: Revision})
@api_view(["GET"])
def revision(request: Request, document_id: int, layer_id: int) -> Response:
    """It grows with every decision, comment and change of the sheets. Asking for it is cheap."""
    _member, document, layer = overseen(request, document_id, layer_id)
    found = layer.golds.filter(document=document).values_list("revision", flat=True).first()
    return Response({"revision": found or 0})


@described("gold_decide", {200: CaseState}, DecisionInput)
@api_view(["POST"])
def decide(request: Request, document_id: int, layer_id: int) -> Response:
    """Set gold at these places. For a boundary, `labels` is [0] to set it and [] to reject it."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(DecisionInput, request)
    data["places"] = [Ruled(**place) for place in data["places"]]
    return Response(case_state(member, services.decide(member, document, layer, **data)))


@described("gold_accept_majority", {200: CaseState}, MajorityInput)
@api_view(["POST"])
def accept_majority(request: Request, document_id: int, layer_id: int) -> Response:
    """Settle every open dispute that has a majority, is not under discussion, and has no gold yet."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(MajorityInput, request)
    return Response(case_state(member, services.accept_majority(member, document, layer, **data)))


@described("gold_confirm", {200: CaseState}, RevisionInput)
@api_view(["POST"])
def confirm(request: Request, document_id: int, layer_id: int) -> Response:
    """Keep gold as it stands: take a lone sheet, or turn down all that later sheets say against it."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(RevisionInput, request)
    return Response(case_state(member, services.confirm(member, document, layer, **data)))


@described("gold_undo", {200: CaseState}, UndoInput)
@api_view(["POST"])
def undo(request: Request, document_id: int, layer_id: int) -> Response:
    """Take back your last decision. With `revision`, only if nothing has happened there since."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(UndoInput, request)
    return Response(case_state(member, services.undo(member, document, layer, **data)))


@described("gold_comment", {200: CaseState}, CommentInput)
@api_view(["POST"])
def comment(request: Request, document_id: int, layer_id: int) -> Response:
    """Add to the experts' discussion of a place."""
    member, document, layer = overseen(request, document_id, layer_id)
    data = validated(CommentInput, request)
    if data.pop("text_version", document.text_version) != document.text_version:
        raise corrected_meanwhile()
    return Response(case_state(member, services.comment(member, document, layer, **data)))
