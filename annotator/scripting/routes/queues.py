"""What an annotator has to do: sheets, pools and notices."""

from django.db.models import Q
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.annotation import models, pool
from annotator.annotation.access import own_sheet
from annotator.annotation.blindness import glance, held_back
from annotator.annotation.notices import notices_for
from annotator.core.web.api import PageQuery, described, page_shape, paged
from annotator.projects.models import Role
from annotator.scripting.routes.base import member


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


class Taken(serializers.Serializer):
    sheets = Sheet(many=True, help_text="One for each layer. None if no document is left for you.")


class Take(APIView):
    @described("sheets_take", {200: Taken})
    def post(self, request: Request, project_id: int) -> Response:
        """Take the next document of a pool. Until you finish it or give it back, you get the same again."""
        asking = member(request, project_id, Role.ANNOTATOR)
        held = asking.project.rounds.filter(sheets__in=pool.held_by(asking))
        round_ = held.first() or pool.pools_for(asking).first()
        return Response(Taken({"sheets": pool.take(asking, round_) if round_ else []}).data)


class GiveBack(APIView):
    @described("sheets_give_back", {204: None})
    def post(self, request: Request, sheet_id: int) -> Response:
        """Return the document of your unfinished sheet to its pool."""
        sheet = own_sheet(request, sheet_id, saving=True)
        pool.give_back(sheet.member, sheet)
        return Response(status=204)


class Notice(serializers.ModelSerializer):
    class Meta:
        model = models.Notice
        fields = ["id", "text", "is_read", "created_at"]


class Notices(APIView):
    @described("members_list_notices", {200: page_shape(Notice)}, query=PageQuery)
    def get(self, request: Request, project_id: int) -> Response:
        """Your notices, the newest first."""
        return paged(request, notices_for(member(request, project_id)), Notice)
