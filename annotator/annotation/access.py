"""Finding a sheet for the person who asks. Someone else's sheet does not exist for an annotator."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_pin
from annotator.annotation.models import Sheet
from annotator.annotation.queries import awaiting_pass
from annotator.core.fast_queries import fetch
from annotator.projects.models import Role


def own_sheet(request: HttpRequest, sheet_id: int, saving: bool = False) -> Sheet:
    """Saving goes on in a sheet that is begun, even if it is held back by now: no mark may be lost."""
    sheet = fetch(Sheet, "member", "document", "layer", pk=sheet_id) if sheet_id < 2**63 else None
    if sheet is None or sheet.member.user_id is None or sheet.member.user_id != request.user.pk:
        raise Http404
    sheet.member.require(Role.ANNOTATOR)
    if sheet.state == Sheet.State.WAITING:
        practice = awaiting_pass(sheet.member).get(sheet.layer_id)
        if practice and not sheet.round.is_practice:
            raise PermissionDenied(_("Pass the practice round “{round}” first.").format(round=practice))
    if sheet.pin_id and not (saving and sheet.state == Sheet.State.BEGUN):
        reveal_pin(sheet.member, sheet.document_id, sheet.layer)
    return sheet
