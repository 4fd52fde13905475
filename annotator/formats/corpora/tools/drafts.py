"""Another tool's document as its file has it. `settling` makes a record of it once all files are read."""

import zlib
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotator.formats.checks import MAX_NAME, Warn
from annotator.formats.losses import Losses, listed
from segmenters.text.words import Span
from segmenters.translation import gettext as _

GOLD = ""  # as an author
AS_LABELS, AS_SPANS = "labels", "spans"
_NAME_KEYS = ("name", "title", "filename", "file_name", "document")


class Layer(NamedTuple):
    name: str
    feature: str = ""  # of a UIMA type, whose name is then the first field
    kind: str = ""  # AS_LABELS or AS_SPANS, where the file leaves no doubt


ENTITY = Layer("entity", kind=AS_SPANS)


class Mark(NamedTuple):
    id: Hashable  # what links call it. An annotation with several values gives several marks of one id
    layer: Layer
    start: int  # in code points of the draft's text
    end: int
    label: str


@dataclass
class Work:
    """One author's marks on one document."""

    marks: list[Mark] = field(default_factory=list)
    links: list[tuple[Hashable, Hashable, str]] = field(default_factory=list)
    finished: set[Layer] = field(default_factory=set)  # where no mark means "none here"
    sentences: list[Span] = field(default_factory=list)
    own_sentences: bool = False  # rather than a splitter's


@dataclass
class Draft:
    name: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    authors: dict[str, Work] = field(default_factory=dict)


def text_number(text: str) -> str:
    """Without an id, only the text can tell that two people's lines are one document."""
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def id_of(entry: dict[str, Any]) -> str:
    """Empty if it has none. pandas writes 12 as 12.0, which would make another document of it."""
    return "" if entry.get("id") is None else str(entry["id"]).removesuffix(".0")


def named_draft(text: str, fields: dict[str, Any], fallback: str) -> Draft:
    """These tools number their documents, and keep a name only if one was uploaded with the text."""
    key = next((key for key in _NAME_KEYS if isinstance(fields.get(key), str) and fields[key].strip()), None)
    meta = {other: value for other, value in fields.items() if other != key}
    return Draft(fields[key] if key else fallback, text, meta)


def with_distinct_names(numbered: list[tuple[Any, Draft]]) -> list[Draft]:
    """Documents that share a name, such as the paragraphs of one file, get their numbers added."""
    uses = Counter(draft.name for _number, draft in numbered)
    for number, draft in numbered:
        if uses[draft.name] > 1:
            draft.name = f"{draft.name[: MAX_NAME - 20]}-{number}"
    return [draft for _number, draft in numbered]


class NotTaken(str):
    """A warning that keeps its counts, so that several can be told as one."""

    losses: Losses


def warn_of(losses: Losses, warn: Warn) -> None:
    if losses.total():
        warning = NotTaken(_("not taken: {things}").format(things=listed(losses)))
        warning.losses = losses
        warn(warning)


def summed(warnings: list[str]) -> list[str]:
    """With all that was not taken in one warning, and that first."""
    found: list[str] = []
    warn_of(sum((one.losses for one in warnings if isinstance(one, NotTaken)), Counter()), found.append)
    return [*map(str, found), *(one for one in warnings if not isinstance(one, NotTaken))]
