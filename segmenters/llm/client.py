"""From a question to a checked answer: the cache, the budget, and the ways in which servers hide a cut."""

import json
import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import jsonschema

from segmenters.errors import CannotGoOn
from segmenters.llm.settings import KEY_VARIABLE
from segmenters.llm.spending import CHARACTERS_A_TOKEN, Meter
from segmenters.llm.transport import Endpoint, Rejected, TooLong, post
from segmenters.method import Settings
from segmenters.translation import gettext as _

_TRIES = 3  # for an answer that is empty, cut off or against the schema
_USUAL_ANSWER = 2000  # tokens, for the budget where the server sets the limit


class Question(NamedTuple):
    instructions: str
    text: str
    schema: dict[str, Any]

    @property
    def characters(self) -> int:
        return len(self.instructions) + len(self.text)


@dataclass(frozen=True)
class Access:
    endpoint: Endpoint
    cache: Path | None
    meter: Meter


_given = ContextVar[Access | None]("access", default=None)


@contextmanager
def through(access: Access) -> Iterator[None]:
    """A model that is loaded meanwhile uses this, in place of its settings and the environment's key."""
    token = _given.set(access)
    try:
        yield
    finally:
        _given.reset(token)


def _access(settings: Settings) -> Access:
    endpoint = Endpoint(
        settings["url"], os.environ.get(KEY_VARIABLE, "").strip(), settings["parallel"], settings["timeout"]
    )
    return Access(endpoint, Path(settings["cache"]) if settings["cache"] else None, Meter(settings["budget"]))


def _tokens(reply: dict[str, Any], key: str) -> int:
    count = reply["usage"].get(key) if isinstance(reply.get("usage"), dict) else 0
    return count if isinstance(count, int) and count > 0 else 0


def _most(question: Question, body: dict[str, Any]) -> int:
    return question.characters // CHARACTERS_A_TOKEN + body.get("max_tokens", _USUAL_ANSWER)


def _checked(reply: dict[str, Any], schema: dict[str, Any]) -> Any:
    """The answer, or what is wrong with it."""
    try:
        choice = reply["choices"][0]
        content = choice["message"].get("content") or ""
        if choice.get("finish_reason") == "length" or not content.strip():
            return TooLong(_("The answer was empty or cut off."))
        answer = json.loads(content)
        jsonschema.Draft202012Validator(schema).validate(answer)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError, jsonschema.ValidationError):
        return Rejected(_("The answer does not have the form that was asked for."))
    return answer


class Client:
    def __init__(self, settings: Settings) -> None:
        access = _given.get() or _access(settings)
        self.endpoint, self.meter, self._cache, self._settings = (
            access.endpoint,
            access.meter,
            access.cache,
            settings,
        )
        self._slots = threading.Semaphore(self.endpoint.parallel)
        self._probing = threading.Lock()
        self._read_whole, self._tokens_a_character = 0.0, 0.0  # of the longest prompt known to be uncut

    def ask(self, question: Question, can_shorten: bool) -> Any:
        """The answer, which fits the question's schema. If the caller can shorten it, TooLong is kept too."""
        if not self.endpoint.url or not self._settings["model"]:
            raise CannotGoOn(_("A language model needs the settings url and model."))
        body = self._body(question)
        name = sha256(json.dumps([self.endpoint.url.rstrip("/"), body]).encode()).hexdigest()
        kept = self._kept(name)
        if kept is None:
            try:
                kept = {"answer": self._answer(question, body)}
            except TooLong as error:
                if not can_shorten:
                    raise
                kept = {"too_long": str(error)}
            self._keep(name, kept)
        if "too_long" in kept:
            raise TooLong(kept["too_long"])
        return kept["answer"]

    def _body(self, question: Question) -> dict[str, Any]:
        settings = self._settings
        return {
            "model": settings["model"],
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.text},
            ],
            "temperature": float(settings["temperature"]),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "sheet", "strict": True, "schema": question.schema},
            },
        } | ({"max_tokens": settings["max_tokens"]} if settings["max_tokens"] else {})

    def _kept(self, name: str) -> dict[str, Any] | None:
        with suppress(FileNotFoundError, ValueError):
            return json.loads((self._cache / name[:2] / f"{name}.json").read_bytes()) if self._cache else None
        return None

    def _keep(self, name: str, kept: dict[str, Any]) -> None:
        if self._cache:
            (folder := self._cache / name[:2]).mkdir(parents=True, exist_ok=True)
            (draft := folder / f".{uuid.uuid4().hex}").write_text(json.dumps(kept))
            draft.replace(folder / f"{name}.json")

    def _post(self, question: Question, body: dict[str, Any]) -> dict[str, Any]:
        started = time.monotonic()
        reply = post(self.endpoint, body)
        self.meter.add(
            requests=1,
            characters=len(question.text),
            tokens=_tokens(reply, "prompt_tokens") + _tokens(reply, "completion_tokens")
            or _most(question, body),
            milliseconds=int(1000 * (time.monotonic() - started)),
        )
        return reply

    def _answer(self, question: Question, body: dict[str, Any]) -> Any:
        # With room for the check, so that no answer is paid for and then lost to the budget.
        most = _most(question, body) + question.characters // CHARACTERS_A_TOKEN
        for tries_left in reversed(range(_TRIES)):
            with self._slots, self.meter.reserving(most):
                reply = self._post(question, body)
                answer = _checked(reply, question.schema)
                if tries_left and isinstance(answer, Exception):
                    continue
                self._refuse_if_cut(question, _tokens(reply, "prompt_tokens"))
                break
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _refuse_if_cut(self, question: Question, read: int) -> None:
        """Ollama cuts a long prompt to its context, or to half of that, and reports only what is left.

        So a count that is higher than any before, or low for its text, is checked: a cut prompt's count stays
        the same when the prompt grows.
        """
        with self._probing:
            thin = read < 0.75 * self._tokens_a_character * question.characters
            if not read or (read < self._read_whole and not thin):
                return
            padding = "Read on. " * (
                10 + question.characters // 90
            )  # in front, where no cache takes it off the count
            longer = question._replace(instructions=padding + question.instructions)
            try:
                more = _tokens(self._post(longer, self._body(longer) | {"max_tokens": 1}), "prompt_tokens")
            except TooLong:  # this server says so when a prompt is too long
                self._read_whole, self._tokens_a_character = float("inf"), 0
                return
            except Rejected:  # as by models that take no limit on their answer
                more = 0
            if abs(more - read) <= 2:
                raise TooLong(_("The server cut the prompt to {count} tokens.").format(count=read))
            self._read_whole = max(self._read_whole, read, more - 2)
            self._tokens_a_character = read / question.characters
