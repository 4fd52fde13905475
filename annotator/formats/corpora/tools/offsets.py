"""Offsets as Java and JavaScript count them, and as Python does."""

import re
from bisect import bisect_left
from typing import Any

from annotator.formats.checks import FormatError, whole
from segmenters.text.words import Span
from segmenters.translation import gettext as _

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def span_within(length: int, start: Any, end: Any) -> Span:
    if type(start) is not int or type(end) is not int:
        start, end = whole(start, _("a span's start")), whole(end, _("a span's end"))
    if not 0 <= start <= end <= length:
        raise FormatError(
            _(
                "the span [{start}, {end}] lies outside the text, which has {length} characters; "
                "export the study again without editing its texts"
            ).format(start=start, end=end, length=length)
        )
    return start, end


def misquoted(start: int, end: int, quoted: str, found: str) -> FormatError:
    return FormatError(
        _(
            'the span [{start}, {end}] should read "{quoted}", but the text has "{found}" there; export '
            "the study again without editing its texts"
        ).format(start=start, end=end, quoted=quoted[:40], found=found[:40])
    )


class Utf16:
    """Converts between code points and the units that Java and JavaScript count."""

    def __init__(self, text: str) -> None:
        self._points = [match.start() for match in _ASTRAL.finditer(text)]
        self._units = [at + before for before, at in enumerate(self._points)]
        self.length = len(text) + len(self._points)

    def units(self, offset: int) -> int:
        return offset + bisect_left(self._points, offset)

    def span(self, start: Any, end: Any) -> Span:
        start, end = span_within(self.length, start, end)
        return start - bisect_left(self._units, start), end - bisect_left(self._units, end)
