from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.access import own_sheet
from annotator.annotation.state import sheet_state
from annotator.api import validated
from annotator.study import finishing


class FinishInput(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, required=False)


@api_view(["POST"])
def finish(request: Request, sheet_id: int) -> Response:
    sheet = own_sheet(request, sheet_id)
    return Response(
        sheet_state(sheet.member, finishing.finish(sheet.member, sheet, **validated(FinishInput, request)))
    )


@api_view(["POST"])
def reopen(request: Request, sheet_id: int) -> Response:
    sheet = own_sheet(request, sheet_id)
    return Response(sheet_state(sheet.member, finishing.reopen(sheet.member, sheet)))
