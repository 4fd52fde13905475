"""Rounds, their sheets, and suggestions from outside."""

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.annotation import models, rounds
from annotator.annotation.api import DetailField
from annotator.annotation.blindness import glance, held_back, reveal, reveal_pin
from annotator.annotation.state import pinned_sentences
from annotator.annotation.suggestions import store_suggestions
from annotator.core.web.api import PageQuery, described, page_shape, paged, validated, whole
from annotator.kinds.marks import Suggestion
from annotator.projects.models import Member, Role
from annotator.scripting.routes.base import Job, accepted, member
from annotator.study.opening import Plan, open_round


def _round(request: Request, project_id: int, round_id: int, *roles: Role) -> tuple[Member, models.Round]:
    asking = member(request, project_id, *roles)
    return asking, get_object_or_404(asking.project.rounds, pk=round_id)


class Round(serializers.ModelSerializer):
    class Meta:
        model = models.Round
        fields = ["id", "name", "layers", "annotators_each", "guidelines_version", "feedback_open"]


class PlanInput(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    layers = serializers.ListField(child=whole(), min_length=1, max_length=100)
    annotators = serializers.ListField(
        child=whole(), min_length=1, max_length=1000, help_text="Members' ids."
    )
    annotators_each = whole(min_value=1, max_value=50)
    guidelines_version = whole(min_value=1, required=False, help_text="The latest by default.")
    documents = serializers.ListField(
        child=whole(), max_length=20_000, required=False, help_text="All by default."
    )
    sample_size = whole(min_value=1, required=False)
    seed = whole(default=1)
    suggesters = serializers.DictField(
        child=serializers.CharField(max_length=200), required=False, help_text="A model for each layer's id."
    )
    share_without_suggestions = serializers.FloatField(min_value=0, max_value=1, default=0)
    segmenter = serializers.CharField(
        max_length=200, required=False, help_text="For labels, where gold has no sentences."
    )


class Rounds(APIView):
    @described("rounds_list", {200: page_shape(Round)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For managers."""
        return paged(
            request,
            member(request, project_id, Role.MANAGER).project.rounds.prefetch_related("layers"),
            Round,
        )

    @described("rounds_open", {201: Round, 202: Job}, PlanInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers. A job opens a label round, and its `result.round` is the round's id."""
        opened = open_round(member(request, project_id, Role.MANAGER), Plan(**validated(PlanInput, request)))
        return Response(Round(opened).data, 201) if isinstance(opened, models.Round) else accepted(opened)


class FeedbackInput(serializers.Serializer):
    open = serializers.BooleanField()


class Feedback(APIView):
    @described("rounds_set_feedback", {204: None}, FeedbackInput)
    def put(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: let annotators compare their sheets with gold, or stop that."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        rounds.set_feedback(manager, round_, validated(FeedbackInput, request)["open"])
        return Response(status=204)


class ReassignmentInput(serializers.Serializer):
    member = whole()
    to = serializers.ListField(child=whole(), min_length=1, max_length=1000)


class Reassignment(serializers.Serializer):
    moved = whole()
    left = whole(help_text="Sheets on documents that all the others have already.")


class Reassign(APIView):
    @described("rounds_reassign", {200: Reassignment}, ReassignmentInput)
    def post(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: give a member's unfinished sheets to others."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        data = validated(ReassignmentInput, request)
        leaver, *others = (
            get_object_or_404(manager.project.members, pk=pk) for pk in (data["member"], *set(data["to"]))
        )
        outcome = rounds.reassign(manager, round_, leaver, others)
        return Response({kind: len(sheets) for kind, sheets in outcome.items()})


class Pin(serializers.ModelSerializer):
    sentences = serializers.SerializerMethodField(help_text="[start, end, whether it is in scope]")

    class Meta:
        model = models.Pin
        fields = ["document", "layer", "sentences"]

    def get_sentences(self, pin: models.Pin) -> list[list[int | bool]]:
        return [] if pin.boundaries is None else [list(sentence) for sentence in pinned_sentences(pin, [])]


class Pins(APIView):
    @described("rounds_list_sentences", {200: page_shape(Pin)}, query=PageQuery)
    def get(self, request: Request, project_id: int, round_id: int) -> Response:
        """The sentences that a label round pinned. An annotator gets those of their own sheets."""
        asking, round_ = _round(request, project_id, round_id)
        own = round_.sheets.filter(member=asking, pin__isnull=False).exclude(held_back(asking))
        for sheet in own.select_related("layer"):
            reveal_pin(asking, sheet.document_id, sheet.layer)
        visible = Q(pk__in=own.values("pin"))
        if asking.oversees:
            visible |= Q(
                document__in=reveal(asking, round_.pins.values_list("document", flat=True)).documents
            )
        return paged(request, round_.pins.filter(visible).select_related("document").order_by("id"), Pin)


class SuggestedMark(serializers.Serializer):
    start = whole(default=0, help_text="Only for a label.")
    end = whole()
    label = whole(default=0, help_text="A label's id. Leave it out for a boundary.")  # type: ignore[assignment]
    confidence = serializers.FloatField(min_value=0, max_value=1, default=1)
    detail = DetailField()


class SuggestionsInput(serializers.Serializer):
    document = whole()
    layer = whole()
    model = serializers.CharField(max_length=200, help_text="Its name, for the report and the data card.")
    marks = SuggestedMark(many=True)


class Suggested(serializers.Serializer):
    sheets = whole(help_text="How many untouched sheets will start from these marks.")


class Suggestions(APIView):
    @described("rounds_suggest", {200: Suggested}, SuggestionsInput)
    def post(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: your own model's marks on one document, in a round that has no other model."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        data = validated(SuggestionsInput, request)
        document = get_object_or_404(manager.project.documents, pk=data["document"])
        layer = get_object_or_404(manager.project.layers, pk=data["layer"])
        marks = [Suggestion(**mark) for mark in data["marks"]]
        return Response({"sheets": store_suggestions(manager, round_, document, layer, data["model"], marks)})


class Sheet(serializers.ModelSerializer):
    state = serializers.CharField(help_text="waiting, begun, finished or withdrawn")

    class Meta:
        model = models.Sheet
        fields = ["id", "round", "document", "layer", "member", "state"]


class Sheets(APIView):
    @described("sheets_list", {200: page_shape(Sheet)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """Your sheets, without marks. Experts and managers also get those of others, unless blind."""
        asking = member(request, project_id)
        visible = Q(member=asking) & ~held_back(asking)
        if asking.oversees:
            visible |= Q(document__in=glance(asking).documents)
        return paged(request, models.Sheet.objects.filter(visible), Sheet)
