"""Samples and findings."""

from typing import Any, get_args

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.annotation.blindness import glance
from annotator.core.web.api import PageQuery, described, page_shape, paged, validated, whole
from annotator.documents.filters import Filter
from annotator.findings import models
from annotator.findings import services as findings
from annotator.findings.estimates.gathering import report_on
from annotator.findings.estimates.outcomes import outcomes_of, title_of
from annotator.findings.estimates.question import Grouping, Question
from annotator.findings.forms import MAX_STARTS
from annotator.findings.output import methods, sentences, tables
from annotator.findings.samples import services as samples
from annotator.findings.samples.describing import description_of, frame_rows
from annotator.findings.samples.design import Design, Method
from annotator.projects.models import OVERSEERS, Member, Role
from annotator.scripting.routes.base import member


def _optional_id(**options: Any) -> serializers.IntegerField:
    return whole(min_value=1, allow_null=True, default=None, **options)


def _figure() -> serializers.FloatField:
    return serializers.FloatField(allow_null=True)


class SampleInput(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    size = whole(min_value=1)
    seed = whole(max_value=samples.MAX_SEED)
    filter = serializers.DictField(default=dict, help_text="As in a page's address, after `?filter=`.")
    method = serializers.ChoiceField(get_args(Method), default="simple")
    key = serializers.CharField(max_length=200, default="", help_text="Of the metadata, for `stratified`.")
    width = _optional_id(help_text="Joins the key's numbers or years into periods.")
    equal = serializers.BooleanField(default=False, help_text="Equally many from each stratum.")
    run = _optional_id(help_text="For `unsure` and `rare`.")
    outcome = serializers.CharField(max_length=200, default="", help_text="For `rare`.")


class Sample(serializers.Serializer):
    id = whole()
    name = serializers.CharField()
    seed = whole()
    frame_size = whole(help_text="How many documents it was drawn from.")
    documents = serializers.ListField(child=whole(), help_text="Those that were drawn, to open a round with.")
    draws = serializers.ListField(child=whole(), help_text="How many at first, and with each extension.")
    description = serializers.SerializerMethodField()

    def get_description(self, sample: models.Sample) -> str:
        return description_of(sample)


class Samples(APIView):
    @described("samples_list", {200: page_shape(Sample)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers, the latest first."""
        project = member(request, project_id, *OVERSEERS).project
        return paged(request, project.samples.defer("strata", "earlier"), Sample)

    @described("samples_draw", {201: Sample}, SampleInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers. Each sample of a project needs a seed of its own."""
        manager, given = member(request, project_id, Role.MANAGER), validated(SampleInput, request)
        design, wanted = Design(*(given[name] for name in Design._fields)), Filter.from_json(given["filter"])
        drawn = samples.draw_sample(manager, given["name"], given["size"], given["seed"], wanted, design)
        return Response(Sample(drawn).data, 201)


class OneSample(APIView):
    @described("samples_read", {200: Sample})
    def get(self, request: Request, project_id: int, sample_id: int) -> Response:
        """For experts and managers."""
        project = member(request, project_id, *OVERSEERS).project
        return Response(Sample(get_object_or_404(project.samples, pk=sample_id)).data)

    @described("samples_delete", {204: None})
    def delete(self, request: Request, project_id: int, sample_id: int) -> Response:
        """For managers, unless a saved finding rests on it."""
        manager = member(request, project_id, Role.MANAGER)
        samples.delete_sample(manager, get_object_or_404(manager.project.samples, pk=sample_id))
        return Response(status=204)


class FrameRow(serializers.Serializer):
    document = whole()
    name = serializers.CharField()
    stratum = serializers.CharField()
    chance = serializers.FloatField()
    drawn = serializers.BooleanField()


class SampleDocuments(APIView):
    @described("samples_documents", {200: page_shape(FrameRow)}, query=PageQuery)
    def get(self, request: Request, project_id: int, sample_id: int) -> Response:
        """For experts and managers: all documents that it was drawn from, each with its chance."""
        asking = member(request, project_id, *OVERSEERS)
        sample = get_object_or_404(asking.project.samples, pk=sample_id)
        return paged(request, frame_rows(glance(asking), sample), FrameRow)


class Extension(serializers.Serializer):
    more = whole(min_value=1)
    size_before = whole(help_text="How many it has now, so that a repeated request does not extend it twice.")
    take_in = serializers.BooleanField(default=False, help_text="Also draw from documents that came since.")


class ExtendSample(APIView):
    @described("samples_extend", {200: Sample}, Extension)
    def post(self, request: Request, project_id: int, sample_id: int) -> Response:
        """For managers."""
        manager = member(request, project_id, Role.MANAGER)
        sample = get_object_or_404(manager.project.samples, pk=sample_id)
        return Response(Sample(samples.extend_sample(manager, sample, **validated(Extension, request))).data)


class Outcome(serializers.Serializer):
    layer = whole()
    outcome = serializers.CharField()
    title = serializers.CharField()


class Outcomes(APIView):
    @described("findings_outcomes", {200: page_shape(Outcome)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers: what a finding can ask."""
        rows = [
            {"layer": layer.pk, "outcome": one.key, "title": title_of(one)}
            for layer in member(request, project_id, *OVERSEERS).project.layers.all()
            for one in outcomes_of(layer)
        ]
        return paged(request, rows, Outcome)


class GroupBy(serializers.Serializer):
    key = serializers.CharField(max_length=200, default="", help_text="Of the metadata.")
    field = _optional_id(help_text="Or the id of a field of a coding form.")
    width = _optional_id(help_text="Of a period.")
    starts = serializers.ListField(
        child=whole(), max_length=MAX_STARTS, default=list, help_text="Or the years in which periods begin."
    )


class Asked(serializers.Serializer):
    layer = whole()
    outcome = serializers.CharField(max_length=200)
    sample = _optional_id()
    run = _optional_id()
    by = serializers.ListField(child=GroupBy(), max_length=2, default=list)
    compare = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        min_length=2,
        max_length=2,
        allow_null=True,
        default=None,
        help_text="The `name`s of two groups. The first is subtracted from the second.",
    )


class FindingInput(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    question = Asked()


class Finding(FindingInput):
    id = whole()
    saved_at = serializers.DateTimeField()


class EstimateRow(serializers.Serializer):
    kind = serializers.CharField(help_text="whole, group, difference or trend")
    group = serializers.CharField(allow_null=True)
    name = serializers.CharField(allow_null=True)
    documents, coded = whole(), whole()
    waiting = whole(allow_null=True, help_text="Sampled and not coded.")
    value, low, high = _figure(), _figure(), _figure()
    gold_only, gold_low, gold_high, model_only = _figure(), _figure(), _figure(), _figure()
    reason = serializers.CharField(allow_null=True)


class AnsweredFinding(Finding):
    title = serializers.CharField()
    changed = serializers.BooleanField(allow_null=True, help_text="Whether its data has, since it was saved.")
    rows = EstimateRow(many=True)
    threats = serializers.ListField(child=serializers.CharField())
    remarks = serializers.ListField(child=serializers.CharField())
    methods = serializers.CharField()


def _answered(asking: Member, finding: models.Finding) -> dict[str, Any]:
    report = report_on(asking, finding.question)
    return Finding(finding).data | {
        "title": report.title,
        "changed": findings.has_changed(finding, report),
        "rows": tables.rows_of(report.answer),
        "threats": list(sentences.threats(report)),
        "remarks": list(sentences.remarks(report)),
        "methods": methods.as_text(report),
    }


class Findings(APIView):
    @described("findings_list", {200: page_shape(Finding)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers, the latest first."""
        return paged(request, member(request, project_id, *OVERSEERS).project.findings.all(), Finding)

    @described("findings_save", {201: AnsweredFinding}, FindingInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers. The same name and question again make today's data its saved state."""
        manager, given = member(request, project_id, Role.MANAGER), validated(FindingInput, request)
        asked = given["question"]
        by = tuple(Grouping(**one | {"starts": tuple(one["starts"])}) for one in asked["by"])
        question = Question(**asked | {"by": by, "compare": asked["compare"] and tuple(asked["compare"])})
        return Response(_answered(manager, findings.save_finding(manager, given["name"], question)), 201)


class OneFinding(APIView):
    @described("findings_read", {200: AnsweredFinding})
    def get(self, request: Request, project_id: int, finding_id: int) -> Response:
        """For experts and managers: the answer on today's data."""
        asking = member(request, project_id, *OVERSEERS)
        return Response(_answered(asking, get_object_or_404(asking.project.findings, pk=finding_id)))

    @described("findings_delete", {204: None})
    def delete(self, request: Request, project_id: int, finding_id: int) -> Response:
        """For managers."""
        manager = member(request, project_id, Role.MANAGER)
        findings.delete_finding(manager, get_object_or_404(manager.project.findings, pk=finding_id))
        return Response(status=204)
