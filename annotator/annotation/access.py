"""Finding a sheet for the person who asks. Someone else's sheet does not exist for an annotator."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.annotation.models import Sheet
from annotator.projects.models import Role


def own_sheet(request: HttpRequest, sheet_id: int) -> Sheet:
    sheets = Sheet.objects.select_related("member", "document", "layer")
    sheet = get_object_or_404(sheets, pk=sheet_id, member__user=request.user)
    sheet.member.require(Role.ANNOTATOR)
    return sheet
