"""Whether the server works, for a monitor; and what people are told when it does not."""

import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotator.core.faults import NO_DATABASE, Fault, fault_behind, fault_of
from annotator.core.models import SentForm
from annotator.core.web.api import error_body
from annotator.core.web.languages import thousands


def _present_fault() -> Fault | None:
    try:
        SentForm.objects.exists()
    except Error as error:
        return fault_behind(error) or NO_DATABASE
    folders = [settings.DATA_DIR] if connection.vendor == "sqlite" else []
    if isinstance(default_storage, FileSystemStorage):
        folders.append(Path(default_storage.location))
    return next(filter(None, map(fault_of, folders)), None)


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    fault = _present_fault()
    return JsonResponse({"status": fault.code if fault else "ok"}, status=503 if fault else 200)


def _refusal(request: HttpRequest, status: int, code: str, message: object) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse(error_body(code, str(message)), status=status)
    return HttpResponse(render_to_string("refused.html", {"reason": message}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        message = _(
            "An upload may have {count} files at most. Pack them into a zip, or upload them in parts."
        )
        message = message.format(count=thousands(settings.DATA_UPLOAD_MAX_NUMBER_FILES))
    elif isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        message = _("The form holds more than the server takes at once. Send less of it.")
    else:
        message = _("The request is not valid.")
    return _refusal(request, 400, "invalid", message)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception. It must not need the database."""
    if fault := fault_behind(sys.exception()):
        return _refusal(request, fault.status, fault.code, fault.message)
    if request.path_info.startswith("/api/"):
        return _refusal(request, 500, "server_error", _("Something went wrong on the server"))
    return HttpResponse(render_to_string("500.html"), status=500)
