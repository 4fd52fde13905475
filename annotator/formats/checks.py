"""What every importer checks before it hands over a record."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from segmenters.errors import SatzwerkError
from segmenters.normalise import normalise
from segmenters.words import WORD, Span

Warn = Callable[[str], None]

MAX_CHARACTERS = 20_000_000
MAX_NAME = 200
MAX_NESTING = 20
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class FormatError(SatzwerkError):
    """A file that cannot be read as it is."""


def parse_json(source: str, first_line: int = 1) -> Any:
    def refuse(constant: str) -> None:
        raise FormatError(f"line {first_line}: {constant} is not a JSON value; write null instead")

    try:
        return json.loads(source, parse_constant=refuse)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise FormatError(f"line {line}, column {error.colno}: not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise FormatError(f"line {first_line}: the JSON is nested too deeply or holds a huge number") from None


def expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        names = {str: "a string", list: "a list", dict: "an object", int: "a whole number"}
        raise FormatError(f"{what} must be {names[kind]}")
    return value


def storable(value: str, what: str) -> str:
    if found := _UNSTORABLE.search(value):
        code = f"U+{ord(found.group()):04X}"
        raise FormatError(f"{what} holds {code} at offset {found.start()}, which is not text; remove it")
    return value


def clean_name(value: Any, what: str) -> str:
    name = unicodedata.normalize("NFC", storable(expect(value, str, what), what)).strip()
    if not name or len(name) > MAX_NAME:
        raise FormatError(f"{what} must have 1 to {MAX_NAME} characters")
    return name


def clean_meta(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise FormatError(f'"meta" is nested more than {MAX_NESTING} levels deep')
    if isinstance(value, str):
        storable(value, '"meta"')
    elif value in (float("inf"), float("-inf")):
        raise FormatError('"meta" holds a number that is too large')
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            clean_meta(item, depth + 1)
    return value


class SourceText:
    """A text as the file has it, whose offsets are checked and moved into the normalised text."""

    def __init__(self, original: str) -> None:
        if len(original) > MAX_CHARACTERS:
            raise FormatError(f"the text has more than {MAX_CHARACTERS:,} characters; split it")
        if not WORD.search(storable(original, "the text")):
            raise FormatError("the text holds no word")
        self.length = len(original)
        self.text, self._move = normalise(original)

    def span(self, start: Any, end: Any, what: str) -> Span:
        start, end = (int(at) if isinstance(at, float) and at.is_integer() else at for at in (start, end))
        expect(start, int, f"the start of {what}")
        expect(end, int, f"the end of {what}")
        if start > end:
            raise FormatError(f"{what} [{start}, {end}] ends before it starts")
        if start < 0 or end > self.length:
            raise FormatError(
                f"{what} [{start}, {end}] lies outside the text, which has {self.length} characters; "
                "offsets count Unicode code points"
            )
        return self._move(start), self._move(end)
