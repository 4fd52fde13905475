"""Matching boundaries and passages, for agreement, adjudication and the scoring of models."""

from collections.abc import Sequence

from segmenters.text.words import Span

DEFAULT_TOLERANCE = 2


def match_spans(left: Sequence[Span], right: Sequence[Span], tolerance: int = 0) -> list[tuple[int, int]]:
    """A largest one-to-one matching, as pairs of indices, of spans that overlap or nearly do.

    Each side is sorted and does not overlap itself. Then a span's partners are consecutive, and
    pairing the earliest two that fit never costs a later pair.
    """
    pairs = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i][1] + tolerance <= right[j][0]:
            i += 1
        elif right[j][1] + tolerance <= left[i][0]:
            j += 1
        else:
            pairs.append((i, j))
            i += 1
            j += 1
    return pairs


def match_gaps(left: Sequence[int], right: Sequence[int], tolerance: int = 0) -> list[tuple[int, int]]:
    """A largest one-to-one matching, as pairs, of sorted gaps at most `tolerance` words apart."""
    pairs = match_spans([(gap, gap + 1) for gap in left], [(gap, gap + 1) for gap in right], tolerance)
    return [(left[i], right[j]) for i, j in pairs]
