"""Moving offsets from a text into its corrected form."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from segmenters.text.differences import Difference, differences
from segmenters.text.words import Span, Words, cut_in


def _moved(found: Sequence[Difference], offset: int, is_end: bool) -> int:
    """An offset among words that are gone gives way, so that a span shrinks to what is left of it."""
    at = bisect_left(found, offset, key=attrgetter("start"))
    if not is_end and at < len(found) and found[at].end == offset:
        return found[at].new_end  # what was put in just before a span stays outside it
    if at == 0:
        return offset
    last = found[at - 1]
    if offset >= last.end:
        return offset - last.end + last.new_end
    if last.letters is not None:
        return last.new_start + _moved(last.letters, offset - last.start, is_end)
    return last.new_start if is_end else last.new_end


@dataclass(frozen=True)
class Moves:
    """It holds nothing of the earlier text, so it can be kept where a name had to go."""

    differences: list[Difference]
    boundaries: dict[int, int | None]  # those at or in a difference; None where there is no such gap now

    def start(self, offset: int) -> int:
        return _moved(self.differences, offset, is_end=False)

    def touches(self, span: Span) -> bool:
        at = bisect_left(self.differences, span[1], key=attrgetter("start"))
        return at > 0 and self.differences[at - 1].end > span[0]

    def span(self, span: Span) -> Span | None:
        """None if its words are gone."""
        start, end = self.start(span[0]), _moved(self.differences, span[1], is_end=True)
        return (start, end) if start < end else None

    def near(self, span: Span) -> Span:
        """For a note or a line of history, which stays where its words were."""
        if span[0] == span[1] and (boundary := self.boundary(span[0])) is not None:
            return boundary, boundary
        return self.span(span) or (at := _moved(self.differences, span[0], is_end=True), at)

    def boundary(self, offset: int) -> int | None:
        return self.boundaries.get(offset, _moved(self.differences, offset, is_end=True))

    def all_boundaries(self, offsets: Iterable[int]) -> list[int]:
        return sorted({moved for offset in offsets if (moved := self.boundary(offset)) is not None})


def moves_between(old: Words, new: Words) -> Moves:
    found = differences(old.text, new.text)
    boundaries: dict[int, int | None] = {}
    for one in found:
        [(first, last)] = old.inside([(one.start, one.end + 1)])
        for gap in range(max(first, 1), min(last + 1, len(old))):
            boundaries[int(old.ends[gap - 1])] = _boundary(found, old, new, gap)
    return Moves(found, boundaries)


def _boundary(found: list[Difference], old: Words, new: Words, gap: int) -> int | None:
    """It follows the sentence's last sign, so that a word put in before the full stop stays inside."""
    end, following = (int(old.ends[gap - 1]) + at for at in cut_in(old.gap_text(gap)))
    earliest, latest = _moved(found, end, is_end=True), _moved(found, following, is_end=False)
    last = found[max(bisect_left(found, end, key=attrgetter("start")) - 1, 0)]
    if last.start < end and following < last.end and last.letters is None:
        # Among words that are gone, only the gaps at the two edges are left.
        before, after = old.text[last.start : end], old.text[following : last.end]
        if before.strip() and after.strip():
            return None
    if not (moved := new.boundaries([earliest])) or moved[0] > latest:
        return None  # the text's edge, or the middle of a word
    return moved[0]
