"""The one form in which texts are stored: no byte order mark, LF line ends, NFC."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator

# NFC never joins or reorders across a following ASCII character, so these stretches change on their own.
_CHANGEABLE = re.compile(r"\A\ufeff+|\r\n?|[^\r\x80-\U0010ffff]?[\x80-\U0010ffff]+")


def _clusters(stretch: str) -> Iterator[str]:
    """Pieces that normalise independently, so that an offset between two of them moves exactly."""
    piece = ""
    for char in stretch:
        if piece and not unicodedata.combining(unicodedata.normalize("NFD", char)[0]):
            apart = unicodedata.normalize("NFC", piece) + unicodedata.normalize("NFC", char)
            if apart == unicodedata.normalize("NFC", piece + char):
                yield piece
                piece = ""
        piece += char
    yield piece


def _changes(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _CHANGEABLE.finditer(text):
        start, stretch = match.start(), match.group()
        if stretch[0] == "\r":
            yield start, match.end(), "\n"
        elif start == 0 and stretch[0] == "\ufeff":
            yield start, match.end(), ""
        elif not unicodedata.is_normalized("NFC", stretch):
            for piece in _clusters(stretch):
                yield start, start + len(piece), unicodedata.normalize("NFC", piece)
                start += len(piece)


def normalise(text: str) -> tuple[str, Callable[[int], int]]:
    """The stored form of a text, and a function that moves an offset of the original into it."""
    if "\r" not in text and not text.startswith("\ufeff") and unicodedata.is_normalized("NFC", text):
        return text, lambda offset: offset
    parts: list[str] = []
    old_starts, old_ends, new_starts, new_ends = [0], [0], [0], [0]
    for start, end, replacement in _changes(text):
        parts += [text[old_ends[-1] : start], replacement]
        new_starts.append(new_ends[-1] + start - old_ends[-1])
        new_ends.append(new_starts[-1] + len(replacement))
        old_starts.append(start)
        old_ends.append(end)
    parts.append(text[old_ends[-1] :])

    def move(offset: int) -> int:
        change = bisect_right(old_starts, offset) - 1
        if offset == old_starts[change]:
            return new_starts[change]
        return new_ends[change] + max(0, offset - old_ends[change])

    return "".join(parts), move
