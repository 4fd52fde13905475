"""The only module that sends anything to a language model. It follows no redirect and takes no proxy."""

import json
import re
import time
from dataclasses import dataclass, field
from typing import Any

import urllib3

from segmenters.errors import CannotGoOn, SatzwerkError
from segmenters.translation import gettext as _

TRIES = 5
FIRST_PAUSE = 0.5  # seconds; it doubles
LONGEST_PAUSE = 120
MAX_REPLY = 20_000_000  # bytes

# llama.cpp (as 400, 500 or inside a 200), vLLM, OpenAI and LM Studio all speak of the context.
_TOO_LONG = re.compile(
    r"context[ _](size|length|window)|maximum model length|prompt is too long", re.IGNORECASE
)


class TooLong(SatzwerkError):
    """The prompt or its answer does not fit the model. A shorter one may."""


class Rejected(SatzwerkError):
    """The server cannot answer this request, but perhaps others."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)
    parallel: int = 4
    timeout: float = 300


def _said(endpoint: Endpoint, reply: Any, data: bytes) -> str:
    """The server's own words, which may repeat the key."""
    error = reply.get("error", reply) if isinstance(reply, dict) else data[:2000].decode(errors="replace")
    parts = [error.get(key) for key in ("message", "type", "code")] if isinstance(error, dict) else [error]
    words = " ".join(part for part in parts if isinstance(part, str))
    words = words.replace(endpoint.key, "…") if endpoint.key else words
    return " ".join("".join(sign if sign.isprintable() else " " for sign in words[:400]).split())


def _send(endpoint: Endpoint, body: dict[str, Any]) -> tuple[urllib3.BaseHTTPResponse, bytes]:
    with urllib3.PoolManager(retries=False, timeout=endpoint.timeout) as pool:
        response = pool.request(
            "POST",
            f"{endpoint.url.rstrip('/')}/chat/completions",
            json=body,
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            redirect=False,
            preload_content=False,
        )
        with response:
            data = response.read(MAX_REPLY)
            if response.read(1):
                raise Rejected(_("The server's reply is larger than 20 MB."))
            return response, data


def _asked_pause(response: urllib3.BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or 0
    except urllib3.exceptions.InvalidHeader:
        return 0


def post(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    """A chat completion. It tries again where that can help. CannotGoOn says that no request would work."""
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise CannotGoOn(_("The key holds a character that no key has. Copy it again."))
    pause: float = 0
    for attempt in range(TRIES):
        time.sleep(pause)
        pause = FIRST_PAUSE * 2**attempt
        try:
            response, data = _send(endpoint, body)
        except (urllib3.exceptions.NewConnectionError, urllib3.exceptions.SSLError):
            fault: SatzwerkError = CannotGoOn(_("{url} cannot be reached.").format(url=endpoint.url))
            continue
        except urllib3.exceptions.HTTPError:
            fault = Rejected(_("The server gave no whole answer in time."))
            continue
        try:
            reply = json.loads(data)
        except (ValueError, RecursionError):
            reply = None
        status = response.status
        if status == 200 and isinstance(reply, dict) and reply.get("choices"):
            return reply
        words = _said(endpoint, reply, data)
        message = _("The server answered {status}: {words}").format(status=status, words=words)
        if 300 <= status < 400:
            raise CannotGoOn(_("{url} redirects elsewhere. Name the final address.").format(url=endpoint.url))
        if status == 413 or (status != 429 and _TOO_LONG.search(words)):
            raise TooLong(message)
        if status in (401, 402, 403, 404, 405):
            raise CannotGoOn(message)
        if status >= 400 and status not in (408, 409, 429) and status < 500:
            raise Rejected(message)
        fault, pause = (
            (CannotGoOn if status == 429 else Rejected)(message),
            max(pause, _asked_pause(response)),
        )
        if pause > LONGEST_PAUSE:
            raise CannotGoOn(message)
    raise fault
