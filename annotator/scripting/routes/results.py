"""Agreement, the state of gold, jobs, exports and releases."""

import json
from dataclasses import asdict

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.agreement.report import MAX_TOLERANCE, Report
from annotator.agreement.services import report_for
from annotator.annotation.blindness import reveal
from annotator.core.web.api import PageQuery, described, page_shape, paged, queried, validated, whole
from annotator.curation import models as curation
from annotator.curation.services import declare_ready
from annotator.curation.worklist import visible_golds
from annotator.documents.models import Document
from annotator.exchange.exports import downloads
from annotator.exchange.exports.records import left_out
from annotator.exchange.releases import changes as release_changes
from annotator.exchange.releases import services as releases
from annotator.formats.writing import FORMATS
from annotator.jobs.services import cancel
from annotator.projects.models import OVERSEERS, Role
from annotator.scripting.routes.base import Job, accepted, member
from segmenters.scoring.alignment import DEFAULT_TOLERANCE

FILE = {(200, "*/*"): OpenApiTypes.BINARY}


class AgreementQuery(PageQuery):
    layer = whole()
    tolerance = whole(max_value=MAX_TOLERANCE, default=DEFAULT_TOLERANCE)


class AgreementRow(serializers.Serializer):
    layer = serializers.CharField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    measure = serializers.CharField()
    round = serializers.CharField(allow_null=True)
    pair = serializers.ListField(child=serializers.CharField(), allow_null=True)
    document = serializers.CharField(allow_null=True)
    group = serializers.CharField(allow_null=True)
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    documents = whole()
    reason = serializers.CharField(allow_null=True)
    tolerance = serializers.IntegerField(allow_null=True, help_text="In words, for boundaries.")
    covers = serializers.CharField(help_text="The sheets that the figure rests on, and what it leaves out.")


class Agreement(APIView):
    @described("agreement_list", {200: page_shape(AgreementRow), 202: Job}, query=AgreementQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers. For a large study the answer is a job: ask again when it is done."""
        asking, query = member(request, project_id, *OVERSEERS), queried(AgreementQuery, request)
        report = report_for(
            asking, get_object_or_404(asking.project.layers, pk=query["layer"]), query["tolerance"]
        )
        if not isinstance(report, Report):
            return accepted(report)
        return paged(request, list(report.rows()), AgreementRow)


class Gold(serializers.ModelSerializer):
    class Meta:
        model = curation.Gold
        fields = ["document", "layer", "ready", "final", "awaits_confirmation", "disputes", "open_disputes"]


class Golds(APIView):
    @described("gold_list", {200: page_shape(Gold)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers: how far each document's gold is."""
        return paged(request, visible_golds(reveal(member(request, project_id, *OVERSEERS))), Gold)


class Ready(APIView):
    @described("gold_declare_ready", {204: None})
    def post(self, request: Request, document_id: int, layer_id: int) -> Response:
        """For managers: let adjudication begin without the unfinished sheets."""
        document = get_object_or_404(Document, pk=document_id)
        manager = member(request, document.project_id, Role.MANAGER)
        declare_ready(manager, document, get_object_or_404(manager.project.layers, pk=layer_id))
        return Response(status=204)


class Jobs(APIView):
    @described("jobs_list", {200: page_shape(Job)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers, the latest first."""
        asking = member(request, project_id, *OVERSEERS)
        return paged(request, asking.project.jobs.all(), Job, member=asking)


class OneJob(APIView):
    @described("jobs_read", {200: Job})
    def get(self, request: Request, project_id: int, job_id: int) -> Response:
        """For experts and managers."""
        asking = member(request, project_id, *OVERSEERS)
        job = get_object_or_404(asking.project.jobs, pk=job_id)
        return Response(Job(job, context={"member": asking}).data)


class CancelJob(APIView):
    @described("jobs_cancel", {204: None})
    def post(self, request: Request, project_id: int, job_id: int) -> Response:
        """For managers, and for whoever started the job."""
        asking = member(request, project_id, *OVERSEERS)
        cancel(asking, get_object_or_404(asking.project.jobs, pk=job_id))
        return Response(status=204)


class ExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="jsonl")
    annotators = serializers.BooleanField(default=False)
    real_names = serializers.BooleanField(default=False)
    all = serializers.BooleanField(
        source="everything", default=False, help_text="Add the documents without gold."
    )


class Export(APIView):
    @described("export_download", FILE, query=ExportQuery)
    def get(self, request: Request, project_id: int) -> FileResponse:
        """For experts and managers: final gold, and on request the finished sheets.

        The header `Satzwerk-Left-Out` has a JSON list of sentences on what the file lacks.
        """
        asking, query = member(request, project_id, *OVERSEERS), queried(ExportQuery, request)
        counted: list[str] = []
        response = downloads.export(asking, **query, warn=counted.append)
        response["Satzwerk-Left-Out"] = json.dumps([*counted, *left_out(asking, query["format"])])
        return response


class Release(serializers.Serializer):
    id = whole()
    name = serializers.CharField()
    size = serializers.IntegerField()
    sha256 = serializers.CharField()
    created_at = serializers.DateTimeField()


class ReleaseInput(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    description = serializers.CharField(max_length=releases.MAX_DESCRIPTION, allow_blank=True, default="")
    seed = whole(max_value=releases.MAX_SEED, default=1)


class Releases(APIView):
    @described("releases_list", {200: page_shape(Release)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """For experts and managers, the latest first."""
        return paged(request, member(request, project_id, *OVERSEERS).project.releases.all(), Release)

    @described("releases_make", {202: Job}, ReleaseInput)
    def post(self, request: Request, project_id: int) -> Response:
        """For managers. The job's `result.release` is the release's id."""
        manager = member(request, project_id, Role.MANAGER)
        return accepted(releases.request_release(manager, **validated(ReleaseInput, request)))


class ReleaseZip(APIView):
    @described("releases_download", FILE)
    def get(self, request: Request, project_id: int, release_id: int) -> FileResponse:
        """For experts and managers."""
        asking = member(request, project_id, *OVERSEERS)
        return downloads.release(asking, get_object_or_404(asking.project.releases, pk=release_id))


class ReleaseChanges(serializers.Serializer):
    added = serializers.ListField(child=serializers.CharField())
    removed = serializers.ListField(child=serializers.CharField())
    gold = serializers.ListField(
        child=serializers.DictField(), help_text="By document and layer, `marks_added` and `marks_removed`."
    )
    moved = serializers.ListField(child=serializers.CharField(), help_text="Into another part of the split.")
    otherwise_changed = serializers.ListField(child=serializers.CharField())
    unchanged = whole()
    scheme_changed = serializers.BooleanField()
    guidelines = serializers.ListField(child=whole(), help_text="The latest version in each.")


class Comparison(APIView):
    @described("releases_compare", {200: ReleaseChanges})
    def get(self, request: Request, project_id: int, release_id: int, later_id: int) -> Response:
        """For experts and managers: what changed from the first release to the second."""
        asking = member(request, project_id, *OVERSEERS)
        old, new = (get_object_or_404(asking.project.releases, pk=pk) for pk in (release_id, later_id))
        return Response(asdict(release_changes.compare(asking, old, new)))
