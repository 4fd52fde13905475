"""Models, and their runs."""

from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.annotation.blindness import glance
from annotator.core.web.api import PageQuery, described, page_shape, paged, queried, validated, whole
from annotator.core.web.pages import download
from annotator.documents.filters import Filter
from annotator.formats.writing import FORMATS
from annotator.learning import models
from annotator.learning.applying import runs
from annotator.learning.applying.showing import EXPORT_FORMATS, export_run, runs_of
from annotator.learning.catalogue.entries import models_of
from annotator.projects.models import OVERSEERS, Role
from annotator.scripting.routes.base import Job, accepted, member
from annotator.scripting.routes.results import FILE


class Model(serializers.Serializer):
    layer = whole(source="layer.pk")
    reference = serializers.CharField()
    title = serializers.CharField()
    method = serializers.CharField()


class Models(APIView):
    @described("models_list", {200: page_shape(Model)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers."""
        layers = member(request, project_id, *OVERSEERS).project.layers.all()
        return paged(request, [entry for layer in layers for entry in models_of(layer).values()], Model)


class Run(serializers.Serializer):
    id = whole()
    layer = whole()
    title = serializers.CharField()
    model = serializers.CharField(allow_null=True, help_text="Its reference. Null if the run was uploaded.")
    filter = serializers.DictField()
    scope = serializers.IntegerField(allow_null=True, help_text="The run that gives its scope.")
    for_findings = serializers.BooleanField()
    folds = whole(help_text="How many fold models read in its model's place.")
    job = serializers.IntegerField(allow_null=True, help_text="Its latest job.")
    read = whole(help_text="The documents that have a sheet.")
    seen = whole(help_text="Of those, the ones that its model was trained on.")
    failed = whole()
    unread = whole()

    def to_representation(self, run: models.Run) -> dict[str, Any]:
        own = {"id": run.pk, "layer": run.layer_id, "title": run.title, "model": run.reference or None}
        own |= {"filter": run.documents.to_json(), "scope": run.scope_id, "job": run.job_id}
        own |= {"for_findings": run.for_findings, "folds": run.folds}
        return super().to_representation(own | asdict(runs.standing_of(self.context["sight"], run)))


class RunInput(serializers.Serializer):
    layer = whole()
    model = serializers.CharField(max_length=200, help_text="Its reference.")
    filter = serializers.DictField(default=dict, help_text="As in the address of a filtered page.")
    scope = whole(required=False, help_text="The run that gives the scope. Without it, gold does.")
    for_findings = serializers.BooleanField(default=True)
    budget = whole(required=False, help_text="The tokens that a language model may spend from now on.")


class Runs(APIView):
    @described("runs_list", {200: page_shape(Run)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers, the latest first."""
        asking = member(request, project_id, *OVERSEERS)
        return paged(request, runs_of(asking), Run, sight=glance(asking))

    @described("runs_start", {202: Run}, RunInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers. Where the same run exists already, that one is brought up to date."""
        manager, given = member(request, project_id, Role.MANAGER), validated(RunInput, request)
        layer = get_object_or_404(manager.project.layers, pk=given["layer"])
        scope = get_object_or_404(runs_of(manager), pk=given["scope"]) if "scope" in given else None
        wanted = Filter.from_json(given["filter"])
        run = runs.start_run(
            manager, layer, given["model"], wanted, scope, given["for_findings"], given.get("budget")
        )
        return Response(Run(run, context={"sight": glance(manager)}).data, 202)


class OneRun(APIView):
    @described("runs_read", {200: Run})
    def get(self, request: Request, project_id: int, run_id: int) -> Response:
        """For experts and managers."""
        asking = member(request, project_id, *OVERSEERS)
        return Response(
            Run(get_object_or_404(runs_of(asking), pk=run_id), context={"sight": glance(asking)}).data
        )

    @described("runs_remove", {204: None})
    def delete(self, request: Request, project_id: int, run_id: int) -> Response:
        """For managers."""
        manager = member(request, project_id, Role.MANAGER)
        runs.remove_run(manager, get_object_or_404(runs_of(manager), pk=run_id))
        return Response(status=204)


class UpdateRun(APIView):
    @described("runs_update", {202: Job})
    def post(self, request: Request, project_id: int, run_id: int) -> Response:
        """For managers: read new and corrected documents, and those on which the model failed."""
        manager = member(request, project_id, Role.MANAGER)
        return accepted(runs.update_run(manager, get_object_or_404(runs_of(manager), pk=run_id)))


class RunExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(EXPORT_FORMATS, default="jsonl")


class RunExport(APIView):
    @described("runs_download", FILE, query=RunExportQuery)
    def get(self, request: Request, project_id: int, run_id: int) -> StreamingHttpResponse:
        """For experts and managers. The model's marks stand where gold's would."""
        asking, chosen = (
            member(request, project_id, *OVERSEERS),
            FORMATS[queried(RunExportQuery, request)["format"]],
        )
        run = get_object_or_404(runs_of(asking), pk=run_id)
        return download(export_run(asking, run, chosen.name), run.key, chosen.suffix, chosen.media_type)
