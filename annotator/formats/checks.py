"""What every importer checks before it hands over a record."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import regex

from segmenters.errors import SatzwerkError
from segmenters.text.normalise import normalise
from segmenters.text.words import WORD, Span
from segmenters.translation import gettext as _
from segmenters.translation import thousands

Warn = Callable[[str], None]

MAX_BYTES = 200 * 1024**2
MAX_CHARACTERS = 50_000_000
MAX_NAME = 200
MAX_NESTING = 20
MAX_LABELS = 200  # of a layer
MAX_LAYERS, MAX_ANNOTATORS = 100, 500  # of a project
MAX_COMBINING = 100  # marks on one letter. Putting them in order takes time that grows with the square
_JSON_START = re.compile(r"[^\s\ufeff]")  # files that were joined have a byte order mark in the middle
_PILED_MARKS = regex.compile(rf"(?<!\p{{M}})\p{{M}}{{{MAX_COMBINING + 1}}}")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class FormatError(SatzwerkError):
    """A file that cannot be read as it is."""


class NoDocument(FormatError):
    """A file that is not meant as a document. In a zip or folder it is skipped."""


class Remark(str):
    """Among a file's warnings, one that only says what was done."""


@contextmanager
def place(where: str) -> Iterator[None]:
    """Says where in a file a fault lies."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{where}: {error}") from None


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FormatError(
            _("the file is larger than {limit} MB; split it").format(limit=MAX_BYTES // 1024**2)
        )


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise FormatError(
            _("the text has more than {limit} characters; split it").format(limit=thousands(MAX_CHARACTERS))
        )


def decode(data: bytes, encoding: str = "") -> str:
    """`encoding` is that of a file which is not Unicode."""
    from charset_normalizer import from_bytes

    # Left to judge by content, the library takes German Windows-1252 for other code pages, and UTF-8
    # with many symbols for Windows-1252. With next to no sample, the first encoding that fits wins.
    found = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", encoding or "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise FormatError(
            _(
                "this is not text in UTF-8, UTF-16 or {encoding}; choose its encoding, or save it as UTF-8"
            ).format(encoding=encoding or "Windows-1252")
        )
    return check_marks(str(found))


def lines_of(source: str) -> Iterator[str]:
    """With their line ends. Not splitlines(): a text may hold U+2028 or a form feed as it is."""
    return (line.group() for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", source))


def json_values(source: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value of a text that holds one or several, with the line on which it starts."""

    def refuse(constant: str) -> None:
        raise FormatError(
            _("line {line}: {constant} is not a JSON value; write null instead").format(
                line=line, constant=constant
            )
        )

    source = source.replace("\r\n", "\n").replace("\r", "\n")
    decoder = json.JSONDecoder(parse_constant=refuse)
    line, start, end = 1, 0, 0
    while following := _JSON_START.search(source, end):
        line += source.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = decoder.raw_decode(source, start)
        except json.JSONDecodeError as error:
            message = _("line {line}, column {column}: not valid JSON ({cause})")
            if error.lineno > line:
                message = _(
                    "line {line}, column {column}: not valid JSON in the entry that begins on line "
                    "{first} ({cause})"
                )
            raise FormatError(
                message.format(line=error.lineno, column=error.colno, first=line, cause=error.msg)
            ) from None
        except (RecursionError, ValueError):
            raise FormatError(
                _("line {line}: the JSON is nested too deeply or holds a huge number").format(line=line)
            ) from None
        yield line, value


def parse_json(source: str) -> Any:
    values = list(islice(json_values(source), 2))
    if len(values) != 1:
        raise FormatError(
            _("line {line}: more follows the JSON").format(line=values[1][0])
            if values
            else _("the file is empty")
        )
    return values[0][1]


def expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        messages = {
            str: _("{what} must be a string"),
            list: _("{what} must be a list"),
            dict: _("{what} must be an object"),
            int: _("{what} must be a whole number"),
        }
        raise FormatError(messages[kind].format(what=what))
    return value


def whole(value: Any, what: str) -> int:
    """Tables and pandas write 12 as 12.0."""
    return expect(int(value) if isinstance(value, float) and value.is_integer() else value, int, what)


def optional(entry: dict[str, Any], key: str, kind: type) -> Any:
    """The value of a key, or an empty one where it is missing or null."""
    return kind() if entry.get(key) is None else expect(entry[key], kind, f'"{key}"')


def storable(value: str, what: str) -> str:
    if found := _UNSTORABLE.search(value):
        code = f"U+{ord(found.group()):04X}"
        raise FormatError(
            _(
                "{what} holds {code} at offset {offset}, which is not text; remove it, or save the file "
                "as UTF-8"
            ).format(what=what, code=code, offset=found.start())
        )
    return check_marks(value, what)


def check_marks(value: str, what: str = "") -> str:
    """Comes before any normalising."""
    if len(value) > MAX_COMBINING and (found := _PILED_MARKS.search(value)):
        raise FormatError(
            _(
                "{what} has more than {limit} combining marks on one letter, at offset {offset}; remove them"
            ).format(what=what or _("the text"), limit=MAX_COMBINING, offset=found.start())
        )
    return value


def printable(message: str) -> str:
    """A message may quote a file, and must still be stored."""
    return type(message)(_UNSTORABLE.sub("\ufffd", message)) if _UNSTORABLE.search(message) else message


def clean_name(value: Any, what: str) -> str:
    name = unicodedata.normalize("NFC", storable(expect(value, str, what), what)).strip()
    if not name or len(name) > MAX_NAME:
        raise FormatError(_("{what} must have 1 to {limit} characters").format(what=what, limit=MAX_NAME))
    return name


def clean_meta(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise FormatError(_('"meta" is nested more than {limit} levels deep').format(limit=MAX_NESTING))
    if isinstance(value, str):
        storable(value, '"meta"')
    elif value in (float("inf"), float("-inf")):
        raise FormatError(_('"meta" holds a number that is too large'))
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            clean_meta(item, depth + 1)
    return value


class SourceText:
    """A text as the file has it, whose offsets are checked and moved into the normalised text."""

    def __init__(self, original: str) -> None:
        check_length(len(original))
        if not WORD.search(storable(original, _("the text"))):
            raise FormatError(_("the text holds no word; leave this document out"))
        self.length = len(original)
        self.text, self._move = normalise(original)

    def span(self, start: Any, end: Any, what: str) -> Span:
        if type(start) is not int or type(end) is not int:  # spares most spans two translations
            start, end = (
                whole(start, _("the start of {what}").format(what=what)),
                whole(end, _("the end of {what}").format(what=what)),
            )
        if start > end:
            raise FormatError(
                _("{what} [{start}, {end}] ends before it starts").format(what=what, start=start, end=end)
            )
        if start < 0 or end > self.length:
            raise FormatError(
                _(
                    "{what} [{start}, {end}] lies outside the text, which has {length} characters; count "
                    "offsets in Unicode code points of this very text"
                ).format(what=what, start=start, end=end, length=self.length)
            )
        return self._move(start), self._move(end)
