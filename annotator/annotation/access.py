"""Finding a sheet for the person who asks. Someone else's sheet does not exist for an annotator."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from annotator.annotation.models import Sheet
from annotator.core.fast_queries import fetch
from annotator.projects.models import Role


def _with_its_setting(sheet_id: int) -> QuerySet[Sheet]:
    return Sheet.objects.select_related("member", "document", "layer").filter(pk=sheet_id)


def own_sheet(request: HttpRequest, sheet_id: int) -> Sheet:
    sheet = fetch(_with_its_setting, sheet_id) if sheet_id < 2**63 else None
    if sheet is None or sheet.member.user_id is None or sheet.member.user_id != request.user.pk:
        raise Http404
    sheet.member.require(Role.ANNOTATOR)
    return sheet
