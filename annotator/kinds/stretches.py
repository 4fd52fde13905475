"""Arithmetic on stretches of text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from segmenters.text.passages import merged
from segmenters.text.words import Span, Words


def intersection(left: Sequence[Span], right: Sequence[Span]) -> list[Span]:
    """What two lists of sorted, disjoint spans share."""
    shared = []
    for start, end in left:
        first = bisect_right(right, start, key=lambda span: span[1])
        last = bisect_left(right, end, key=lambda span: span[0])
        shared += [(max(start, other[0]), min(end, other[1])) for other in right[first:last]]
    return shared


def remainders(words: Words, span: Span, removed: Span) -> list[Span]:
    """What stays of a span once another is cut out: no white space at the cuts, and nothing wordless."""
    if span[1] <= removed[0] or removed[1] <= span[0]:
        return [span]
    before = words.text[span[0] : max(span[0], removed[0])].rstrip()
    after = words.text[removed[1] : span[1]].lstrip()
    pieces = [(span[0], span[0] + len(before)), (span[1] - len(after), span[1])]
    return [piece for piece, (first, last) in zip(pieces, words.inside(pieces), strict=True) if first < last]


def joined(spans: Sequence[Span], indices: Iterable[int]) -> list[Span]:
    """The spans at these ascending indices, with neighbours joined."""
    runs: list[Span] = []
    previous = None
    for index in indices:
        start = runs.pop()[0] if previous == index - 1 else spans[index][0]
        runs.append((start, spans[index][1]))
        previous = index
    return runs


def within(span: Span, scope: Sequence[Span] | None) -> list[Span]:
    """The parts of a span that lie in a scope. None is everything."""
    return [span] if scope is None else intersection([span], scope)


def touching(spans: Sequence[Span], others: Sequence[Span]) -> list[bool]:
    """For each span, whether it shares a place with any of the others. A boundary is a span without width."""
    runs = merged((start, max(end, start + 1)) for start, end in others)
    return [
        bisect_right(runs, start, key=lambda run: run[1])
        < bisect_left(runs, max(end, start + 1), key=lambda r: r[0])
        for start, end in spans
    ]


def words_within(words: Words, scope: Sequence[Span] | None) -> int | None:
    return None if scope is None else sum(last - first for first, last in words.inside(scope))
