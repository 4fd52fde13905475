from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.access import own_sheet
from annotator.annotation.api import SheetState
from annotator.annotation.state import sheet_state
from annotator.core.web.api import described, validated
from annotator.study import finishing


class FinishInput(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, required=False)


@described("sheets_finish", {200: SheetState}, FinishInput)
@api_view(["POST"])
def finish(request: Request, sheet_id: int) -> Response:
    """Finish your sheet. With `revision`, only if it has not changed since."""
    sheet = own_sheet(request, sheet_id)
    return Response(
        sheet_state(sheet.member, finishing.finish(sheet.member, sheet, **validated(FinishInput, request)))
    )


@described("sheets_reopen", {200: SheetState})
@api_view(["POST"])
def reopen(request: Request, sheet_id: int) -> Response:
    """Reopen your sheet, which is possible until adjudication starts."""
    sheet = own_sheet(request, sheet_id)
    return Response(sheet_state(sheet.member, finishing.reopen(sheet.member, sheet)))
