"""Finding a sheet for the person who asks. Someone else's sheet does not exist for an annotator."""

from django.http import Http404, HttpRequest

from annotator.annotation.models import Sheet
from annotator.core.fast_queries import fetch
from annotator.projects.models import Role


def own_sheet(request: HttpRequest, sheet_id: int) -> Sheet:
    sheet = fetch(Sheet, "member", "document", "layer", pk=sheet_id) if sheet_id < 2**63 else None
    if sheet is None or sheet.member.user_id is None or sheet.member.user_id != request.user.pk:
        raise Http404
    sheet.member.require(Role.ANNOTATOR)
    return sheet
