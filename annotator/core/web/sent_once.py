"""A form acts once, however often a double click or a reload sends it.

Django masks the CSRF token anew for each page that it renders. So the token, the address and what was filled
in tell one sending from any other, and no form needs a field of its own. The first request to store that
fingerprint is carried out. A repeat, in whichever process, waits for the first one's answer and gets it too.
"""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.db import Error, IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotator.core.faults import DISK_FULL, READ_ONLY, fault_behind
from annotator.core.models import SentForm

REMEMBERED_FOR = timedelta(days=1)
PATIENCE = timedelta(seconds=30)
POLL_SECONDS = 0.05
MASKED_TOKEN_LENGTH = 64  # a script that sends the cookie's value as it is sends half as much

Browser = tuple[str, ...]


class Answer(msgspec.Struct):
    status: int
    headers: dict[str, str]
    cookies: list[str]  # a browser that clicked again never got the first answer's, which may sign it in
    content: bytes
    browsers: list[Browser]  # the sender's cookies before and after: nobody else may have this answer


@dataclass(frozen=True)
class Sending:
    fingerprint: str
    cipher: Fernet  # an answer can hold a new token or a session's key, which the database must not give away


def _sending(request: HttpRequest) -> Sending | None:
    """None for what no browser's form sent. A page's scripts use one token for many requests."""
    if request.method != "POST" or "HX-Request" in request.headers or "X-CSRFToken" in request.headers:
        return None
    if settings.CSRF_COOKIE_NAME not in request.COOKIES:  # it will be refused unread
        return None
    if len(request.POST.get("csrfmiddlewaretoken", "")) != MASKED_TOKEN_LENGTH:
        return None
    digest = hashlib.sha256(json.dumps([request.get_full_path(), list(request.POST.lists())]).encode())
    for field, files in request.FILES.lists():
        for file in files:
            digest.update(json.dumps([field, file.name, file.size]).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    secret = salted_hmac("satzwerk.sent_once", digest.digest(), algorithm="sha512").digest()
    return Sending(secret[:32].hex(), Fernet(base64.urlsafe_b64encode(secret[32:])))


def _browser(cookies: dict[str, str]) -> Browser:
    return tuple(cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME))


def _wait_for_turn(sending: Sending) -> SentForm | None:
    """None if this request is the one to act. Otherwise the earlier sending, answered or given up on."""
    while True:
        if (earlier := SentForm.objects.filter(pk=sending.fingerprint).first()) is None:
            with suppress(IntegrityError), transaction.atomic():
                SentForm.objects.create(pk=sending.fingerprint)
                return None
        elif earlier.answer is not None or timezone.now() - earlier.sent_at > PATIENCE:
            return earlier
        time.sleep(POLL_SECONDS)


def _keep(sending: Sending, request: HttpRequest, response: HttpResponseBase) -> None:
    row = SentForm.objects.filter(pk=sending.fingerprint)
    if not isinstance(response, HttpResponse) or response.status_code >= 400:
        row.delete()  # a download or a failure, which one may well ask for again
        return
    after = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
    answer = Answer(
        response.status_code,
        dict(response.headers),
        [cookie.OutputString() for cookie in response.cookies.values()],
        response.content,
        [_browser(request.COOKIES), _browser(after)],
    )
    row.update(answer=sending.cipher.encrypt(msgspec.msgpack.encode(answer)))


def _repeat(sending: Sending, request: HttpRequest, earlier: SentForm) -> HttpResponse:
    if earlier.answer is not None:
        answer = msgspec.msgpack.decode(sending.cipher.decrypt(bytes(earlier.answer)), type=Answer)
        if _browser(request.COOKIES) in answer.browsers:
            response = HttpResponse(answer.content, status=answer.status, headers=answer.headers)
            for cookie in answer.cookies:
                response.cookies.load(cookie)
            return response
    reason = _("This form was sent before, so it is not carried out again. Look at what came of it first.")
    return render(request, "refused.html", {"reason": reason}, status=409)


def forget_old_forms() -> None:
    SentForm.objects.filter(sent_at__lt=timezone.now() - REMEMBERED_FOR).delete()


class SentOnceMiddleware:
    """Stands before the session and the CSRF check, since signing in changes the cookies of both."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if sending := getattr(request, "first_sending", None):
            with suppress(Error):  # the form has acted, so its sender gets the answer; a repeat is refused
                _keep(sending, request, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_arguments: Any) -> HttpResponse | None:
        try:
            if getattr(view, "csrf_exempt", False) or (sending := _sending(request)) is None:
                return None
            if earlier := _wait_for_turn(sending):
                return _repeat(sending, request, earlier)
            request.first_sending = sending  # type: ignore[attr-defined]
        except UnreadablePostError:
            pass  # the CSRF check refuses it
        except Error as error:
            if fault_behind(error) not in (DISK_FULL, READ_ONLY):  # what needs no write must still work
                raise
        return None
