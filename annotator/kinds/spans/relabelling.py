"""Merging or removing a label reaches into links, which name the labels of their ends."""

from collections.abc import Callable, Sequence

from annotator.kinds.marks import Detail, GoldMark, Marked, Ruled
from annotator.kinds.relabelling import Merge
from annotator.kinds.spans.places import REMOVED, is_void, mark_at, verdict
from annotator.kinds.spans.shapes import Row, keys_of, tidied
from segmenters.text.words import Words

_LABELS_AT = {1: (0,), 4: (0, 3), 5: (0, 1, 4)}  # by the length of a place's or a link's detail


def detail(merge: Merge, given: Detail) -> Detail:
    changed = [at for at in _LABELS_AT.get(len(given), ()) if given[at] == merge.label]
    if changed and merge.into is None:
        return (REMOVED, *given[1:])
    return tuple(merge.into if at in changed else one for at, one in enumerate(given))


def marks(merge: Merge, words: Callable[[], Words], rows: Sequence[Row]) -> list[Row]:
    changed = [
        row._replace(label=label, detail=detail(merge, row.detail))
        for row in rows
        for label in merge.labels([row.label])
    ]
    return changed if changed == list(rows) else tidied(words(), changed)


def places(
    merge: Merge, words: Callable[[], Words], ruled: Sequence[Ruled], gold: Sequence[GoldMark]
) -> list[Ruled]:
    """A rejected mark that becomes one with a mark of gold must not take that one away."""
    found = [Ruled(one.start, one.end, merge.labels(one.labels), detail(merge, one.detail)) for one in ruled]
    rejected = [at for at, one in enumerate(found) if not one.labels and not is_void(one)]
    if merge.into is None or not rejected:
        return found
    had, merged = set(keys_of(words(), gold)), marks(merge, words, [one.mark for one in gold])
    has: dict[object, Marked] = dict(zip(keys_of(words(), merged), merged, strict=True))
    for at in rejected:
        was, now = keys_of(words(), [mark_at(ruled[at]), mark_at(found[at])])
        if was not in had and now in has:
            found[at] = verdict(has[now], True)
    return found
