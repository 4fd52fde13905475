"""The server's log. It holds no secret link, and knows people only by their account's id."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from annotator.core.faults import fault_behind

SLOW_SECONDS = 2

logger = logging.getLogger("annotator.requests")


def _describe(request: HttpRequest) -> str:
    match = request.resolver_match
    secret = match and "token" in match.kwargs
    return f"{request.method} {'/' + match.route if match and secret else ascii(request.path)[1:-1]}"


class RequestLogMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = self.get_response(request)
        seconds = time.monotonic() - started
        level = logging.WARNING if seconds > SLOW_SECONDS else logging.DEBUG
        if logger.isEnabledFor(level):
            logger.log(
                level, "%s answered %s in %.0f ms", _describe(request), response.status_code, seconds * 1000
            )
        return response


class FailureFilter(logging.Filter):
    """Rewords Django's line on a failed request. A full disk or a lost database needs no traceback."""

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            error = record.exc_info[1] if record.exc_info else None
            record.msg, record.args = (
                "%s failed: %r",
                (_describe(request), error or getattr(record, "status_code", "")),
            )
            if fault_behind(error):
                record.exc_info = None
        return True
