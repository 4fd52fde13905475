"""What the readers of other annotation tools share: UTF-16 offsets, and spans as labels or sentence ends."""

import re
from bisect import bisect_left
from collections import Counter
from typing import Any

from annotator.formats.checks import MAX_NAME, FormatError, clean_name, whole
from annotator.formats.options import Options
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Span
from segmenters.translation import gettext as _

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_NAME_KEYS = ("name", "title", "filename", "file_name", "document")


class Utf16:
    """Converts between code points and the units that Java and JavaScript count."""

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _ASTRAL.finditer(text)]
        self._units = [at + before for before, at in enumerate(self._points)]
        self.length = len(text) + len(self._points)

    def units(self, offset: int) -> int:
        return offset + bisect_left(self._points, offset)

    def span(self, start: Any, end: Any) -> Span:
        start, end = whole(start, _("a span's start")), whole(end, _("a span's end"))
        if not 0 <= start <= end <= self.length:
            raise FormatError(
                _(
                    "the span [{start}, {end}] lies outside the text, which has {length} characters; "
                    "export the study again without editing its texts"
                ).format(start=start, end=end, length=self.length)
            )
        return start - bisect_left(self._units, start), end - bisect_left(self._units, end)


def as_marks(layers: dict[str, list[LabelSpan]], options: Options) -> dict[str, Any]:
    """One author's spans under the keys of the corpus format."""
    if options.spans_are_sentence_ends:
        # From the text's start, so that a mark on a full stop is not dropped for holding no word.
        ends = {end for spans in layers.values() for _, end, _ in spans}
        return {"sentences": [[0, end] for end in sorted(ends)]}
    return {"labels": {layer: [list(span) for span in spans] for layer, spans in layers.items()}}


def with_distinct_names(numbered: list[tuple[Any, Record]]) -> list[Record]:
    """Documents that share a name, such as the paragraphs of one file, get their numbers added."""
    uses = Counter(record.name for _, record in numbered)
    for number, record in numbered:
        if uses[record.name] > 1:
            record.name = clean_name(
                f"{record.name[: MAX_NAME - 20]}-{number}", _("a document's name and id")
            )
    return [record for _, record in numbered]


def name_and_meta(fields: dict[str, Any], fallback: str) -> dict[str, Any]:
    """These tools number their documents, and keep a name only if one was uploaded with the text."""
    key = next((key for key in _NAME_KEYS if isinstance(fields.get(key), str) and fields[key].strip()), None)
    return {
        "name": fields[key] if key else fallback,
        "meta": {other: value for other, value in fields.items() if other != key},
    }
