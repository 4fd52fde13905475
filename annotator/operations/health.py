"""Whether the server works, for a monitor; and what people are told when it does not."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotator.core.faults import NO_DATABASE, fault_behind
from annotator.core.web.api import error_body


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        MigrationRecorder.Migration.objects.exists()
    except Error:
        return JsonResponse({"status": NO_DATABASE.code}, status=NO_DATABASE.status)
    return JsonResponse({"status": "ok"})


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception. It must not need the database."""
    fault = fault_behind(sys.exception())
    status = fault.status if fault else 500
    if request.path.startswith("/api/"):
        message = str(fault.message) if fault else _("Something went wrong on the server")
        return JsonResponse(error_body(fault.code if fault else "server_error", message), status=status)
    page = (
        render_to_string("refused.html", {"reason": fault.message}) if fault else render_to_string("500.html")
    )
    return HttpResponse(page, status=status)
