"""Rounds, their people, and suggestions from outside."""

from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.annotation import handover, models, rounds
from annotator.annotation.api import DetailField
from annotator.annotation.blindness import glance, held_back, reveal, reveal_pin
from annotator.annotation.state import pinned_sentences
from annotator.annotation.suggestions import store_suggestions
from annotator.core.web.api import PageQuery, described, page_shape, paged, queried, validated, whole
from annotator.kinds.marks import Suggestion
from annotator.projects.models import Member, Role
from annotator.scripting.routes.base import Job, accepted, member
from annotator.study.opening import Plan, extension_of, open_round
from annotator.study.rounds import ending, progress
from annotator.study.rounds.preview import preview


def _round(request: Request, project_id: int, round_id: int, *roles: Role) -> tuple[Member, models.Round]:
    asking = member(request, project_id, *roles)
    return asking, get_object_or_404(asking.project.rounds, pk=round_id)


class Round(serializers.ModelSerializer):
    class Meta:
        model = models.Round
        fields = ["id", "name", "layers", "annotators_each", "guidelines_version", "feedback_open"]
        fields += ["double_share", "is_pool", "deadline", "closed_at"]


class ChoiceInput(serializers.Serializer):
    documents = serializers.ListField(
        child=whole(), max_length=20_000, required=False, help_text="All by default."
    )
    filter = serializers.DictField(required=False, help_text="As in the address of the page Documents.")
    only_new = serializers.BooleanField(required=False, help_text="Only those that no round has had.")
    sample_size = whole(min_value=1, required=False)
    seed = whole(default=1)
    strata = serializers.CharField(
        max_length=200, required=False, help_text="A key of the metadata, to sample and deal evenly over."
    )


class PlanInput(ChoiceInput):
    name = serializers.CharField(max_length=200)
    practice = serializers.BooleanField(
        default=False, help_text="Everyone gets the same documents with gold."
    )
    pass_mark = serializers.FloatField(min_value=0, max_value=1, required=False, help_text="For practice.")
    checks_each = whole(max_value=100, default=0, help_text="Check documents for each person.")
    layers = serializers.ListField(child=whole(), min_length=1, max_length=100)
    annotators = serializers.ListField(
        child=whole(), min_length=1, max_length=1000, help_text="Members' ids."
    )
    annotators_each = whole(min_value=1, max_value=50)
    guidelines_version = whole(min_value=1, required=False, help_text="The latest by default.")
    suggesters = serializers.DictField(
        child=serializers.CharField(max_length=200), required=False, help_text="A model for each layer's id."
    )
    share_without_suggestions = serializers.FloatField(min_value=0, max_value=1, default=0)
    segmenter = serializers.CharField(
        max_length=200, required=False, help_text="For labels, where gold has no sentences."
    )
    shares = serializers.DictField(
        child=serializers.FloatField(),
        required=False,
        help_text="A weight for each member's id; 1 by default.",
    )
    double_share = serializers.FloatField(
        min_value=0.01, max_value=1, default=1, help_text="Of the documents. The others get one annotator."
    )
    pool = serializers.BooleanField(default=False, help_text="Annotators take documents one by one.")
    return_after_days = whole(
        min_value=1, max_value=365, required=False, help_text="To the pool; 7 by default."
    )
    deadline = serializers.DateField(required=False, allow_null=True)


def _plan(request: Request) -> Plan:
    data = validated(PlanInput, request)
    return Plan(**{**data, "deadline": data["deadline"].isoformat() if data.get("deadline") else None})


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
        opened = open_round(member(request, project_id, Role.MANAGER), _plan(request))
        return Response(Round(opened).data, 201) if isinstance(opened, models.Round) else accepted(opened)


class Portion(serializers.Serializer):
    member = whole(source="member.pk")
    documents = serializers.FloatField(help_text="In a pool, what their share comes to.")
    words = serializers.FloatField()
    hours = serializers.FloatField(allow_null=True, help_text="Null until the class has a measured pace.")


class Dealing(serializers.Serializer):
    documents = whole()
    alone = whole(help_text="Documents with one annotator, where only part are double-coded.")
    sheets = whole()
    portions = Portion(many=True)


class Preview(APIView):
    @described("rounds_preview", {200: Dealing}, PlanInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers: who would get how much. Nothing is dealt."""
        return Response(Dealing(preview(member(request, project_id, Role.MANAGER), _plan(request))).data)


class SettingsInput(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    deadline = serializers.DateField(required=False, allow_null=True)


class DeletionQuery(serializers.Serializer):
    name = serializers.CharField(help_text="The round's name, to confirm.")


class OneRound(APIView):
    @described("rounds_change", {200: Round}, SettingsInput)
    def put(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: rename it, or set its deadline. What you leave out stays."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        data = {"name": round_.name, "deadline": round_.deadline, **validated(SettingsInput, request)}
        return Response(Round(rounds.change_round(manager, round_, **data)).data)

    @described("rounds_delete", {202: Job, 204: None}, query=DeletionQuery)
    def delete(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: delete it with all its sheets. Final gold stays as it is."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        job = ending.delete_round(manager, round_, queried(DeletionQuery, request)["name"])
        return accepted(job) if job else Response(status=204)


class Close(APIView):
    @described("rounds_close", {202: Job, 204: None})
    def post(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: withdraw its unfinished sheets, and lock the finished ones."""
        job = ending.close_round(*_round(request, project_id, round_id, Role.MANAGER))
        return accepted(job) if job else Response(status=204)


class Documents(APIView):
    @described("rounds_add_documents", {200: Round, 202: Job}, ChoiceInput)
    def post(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: deal further documents on the round's terms. For labels, a job does it."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        added = open_round(manager, extension_of(round_, **validated(ChoiceInput, request)))
        return Response(Round(added).data) if isinstance(added, models.Round) else accepted(added)


class Standing(serializers.Serializer):
    member = whole(source="member.pk")
    takes_part = serializers.BooleanField()
    total = whole(help_text="Sheets.")
    finished = whole()
    words = whole(help_text="In a pool, what their share comes to.")
    words_finished = whole()
    words_behind = whole(help_text="Of an even pace up to the deadline.")


class NewcomerInput(serializers.Serializer):
    member = whole()
    share = serializers.FloatField(min_value=0.01, max_value=10_000, default=1)


class TakenOver(serializers.Serializer):
    documents = whole(help_text="Taken over from the others, who had not opened them.")


class People(APIView):
    @described("rounds_list_people", {200: page_shape(Standing)}, query=PageQuery)
    def get(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: how far each person has come."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        return paged(request, progress.by_person(glance(manager), round_), Standing)

    @described("rounds_add_person", {200: TakenOver}, NewcomerInput)
    def post(self, request: Request, project_id: int, round_id: int) -> Response:
        """For managers: add a late joiner."""
        manager, round_ = _round(request, project_id, round_id, Role.MANAGER)
        data = validated(NewcomerInput, request)
        newcomer = get_object_or_404(manager.project.members, pk=data["member"])
        return Response({"documents": handover.add_person(manager, round_, newcomer, data["share"])})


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
        outcome = handover.reassign(manager, round_, leaver, others)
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
