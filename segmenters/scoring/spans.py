"""Spans and links of two sheets, compared. Agreement, adjudication and the scoring of models share this.

The functions that match take `SpanKey`s or `LinkKey`s in any order. Equal keys on one side are one.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from segmenters.scoring.boundaries import Counts, Score
from segmenters.text.words import Words


class SpanKey(NamedTuple):
    """What a span is compared by: its first word, one past its last, and its label."""

    first: int
    last: int
    label: Any
    wordless: bool = False  # it touches no word, and `first` and `last` are its offsets


class LinkKey(NamedTuple):
    source: SpanKey
    target: SpanKey
    label: Any


Key = TypeVar("Key", SpanKey, LinkKey)
SpanPair = tuple[SpanKey, SpanKey]


def span_keys(words: Words, spans: Iterable[tuple[int, int, Hashable]]) -> list[SpanKey]:
    """The key of each (start, end, label), in the same order."""
    spans = list(spans)
    touched = words.touched(span[:2] for span in spans)
    return [
        SpanKey(first, last, label) if first < last and start < end else SpanKey(start, end, label, True)
        for (start, end, label), (first, last) in zip(spans, touched, strict=True)
    ]


def link_keys(spans: Sequence[SpanKey], links: Iterable[tuple[int, int, Hashable]]) -> list[LinkKey]:
    """The key of each (from, to, label), whose ends are places in `spans`."""
    return [LinkKey(spans[source], spans[target], label) for source, target, label in links]


def _grouped(
    left: Iterable[Key], right: Iterable[Key], by: Callable[[Key], Hashable]
) -> Iterator[tuple[list[Key], list[Key]]]:
    """The distinct keys of both sides that have the same `by`, where both sides have some."""
    groups: dict[Hashable, tuple[list[Key], list[Key]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((left, right)):
        for key in dict.fromkeys(keys):
            groups[by(key)][side].append(key)
    return (group for group in groups.values() if all(group))


def _family(key: SpanKey) -> Hashable:
    """Spans can agree only within a family. One without words has none to share, so it must be equal."""
    return key.wordless, key if key.wordless else key.label


def match_strictly(left: Iterable[Key], right: Iterable[Key]) -> list[Key]:
    """The spans or links that both sides have."""
    others = set(right)
    return [key for key in dict.fromkeys(left) if key in others]


def _match_overlapping(left: list[SpanKey], right: list[SpanKey]) -> Iterator[SpanPair]:
    """The span that ends first takes the partner that ends first, which never costs a later pair."""
    sides = (left, right)
    spans = [(key.first, key.last, side, at) for side in (0, 1) for at, key in enumerate(sides[side])]
    coming = sorted(spans, reverse=True)
    begun: tuple[list[tuple[int, int, int]], ...] = ([], [])  # a heap for each side, by end
    done = set()
    for _, last, side, at in sorted(spans, key=lambda span: (span[1], span[0])):
        if (side, at) in done:
            continue
        done.add((side, at))
        while coming and coming[-1][0] < last:
            start, end, its_side, place = coming.pop()
            heapq.heappush(begun[its_side], (end, start, place))
        while begun[1 - side]:
            partner = heapq.heappop(begun[1 - side])[2]
            if (1 - side, partner) not in done:
                done.add((1 - side, partner))
                yield (left[partner], right[at]) if side else (left[at], right[partner])
                break


def match_leniently(left: Iterable[SpanKey], right: Iterable[SpanKey]) -> list[SpanPair]:
    """A largest one-to-one matching of spans that have the same label and share a word.

    It may part two equal spans to make more pairs. `differences` never does.
    """
    pairs: list[SpanPair] = []
    for ours, theirs in _grouped(left, right, _family):
        pairs += [(ours[0], theirs[0])] if ours[0].wordless else _match_overlapping(ours, theirs)
    return pairs


def _partners(left: list[LinkKey], right: list[LinkKey]) -> Iterator[np.ndarray]:
    """For each link on the left, the places of those on the right that overlap it at both ends."""
    edges = np.array([(*link.source[:2], *link.target[:2]) for link in right])
    order = np.argsort(edges[:, 0], kind="stable")
    firsts, lasts, target_firsts, target_lasts = edges[order].T.copy()
    reach = np.maximum.accumulate(lasts)
    for source, target, _ in left:
        near = slice(reach.searchsorted(source.first, side="right"), firsts.searchsorted(source.last))
        fits = lasts[near] > source.first
        if not target.wordless:
            fits &= (target_firsts[near] < target.last) & (target_lasts[near] > target.first)
        yield order[near][fits]


def match_links_leniently(left: Iterable[LinkKey], right: Iterable[LinkKey]) -> list[tuple[LinkKey, LinkKey]]:
    """A largest one-to-one matching of links that have the same label and whose ends agree leniently."""
    from scipy.sparse import csgraph, csr_array  # slow to import, and few layers have links

    def plain(link: LinkKey) -> LinkKey:
        """In its family, a source without words agrees with every other, as if all lay on one word."""
        return link._replace(source=SpanKey(0, 1, None)) if link.source.wordless else link

    pairs = []
    for ours, theirs in _grouped(left, right, lambda k: (_family(k.source), _family(k.target), k.label)):
        rows = list(_partners([*map(plain, ours)], [*map(plain, theirs)]))
        columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        graph = csr_array(
            (np.ones(len(columns), np.bool_), columns.astype(np.int32), starts.astype(np.int32)),
            shape=(len(ours), len(theirs)),
        )
        matched = csgraph.maximum_bipartite_matching(graph, perm_type="column").tolist()
        pairs += [(link, theirs[at]) for link, at in zip(ours, matched, strict=True) if at >= 0]
    return pairs


def _score(found: set[Key], gold: set[Key], lenient: int) -> Score:
    strict = len(found & gold)
    counts = [Counts(right, len(found) - right, len(gold) - right) for right in (strict, lenient)]
    return Score(counts[0], counts[1], documents=1)


def compare_spans(found: Iterable[SpanKey], gold: Iterable[SpanKey]) -> Score:
    """The score of one document. Scores add up, and F1 is the same whichever side is called gold."""
    found, gold = set(found), set(gold)
    return _score(found, gold, len(match_leniently(found, gold)))


def compare_links(found: Iterable[LinkKey], gold: Iterable[LinkKey]) -> Score:
    found, gold = set(found), set(gold)
    return _score(found, gold, len(match_links_leniently(found, gold)))


def by_label(
    found: Iterable[Key], gold: Iterable[Key], compare: Callable[[list[Key], list[Key]], Score]
) -> dict[Any, Score]:
    """What `compare_spans` or `compare_links` gives for each label in use. The counts sum to the layer's."""
    sides: dict[Any, tuple[list[Key], list[Key]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((found, gold)):
        for key in keys:
            sides[key.label][side].append(key)
    return {label: compare(*keys) for label, keys in sides.items()}


@dataclass(frozen=True)
class Differences:
    """Every span of two sheets, each in one list. Pairs are (left, right)."""

    same: list[SpanKey]
    other_label: list[SpanPair]  # on the same words
    other_extent: list[SpanPair]  # the same label, and a shared word
    only_left: list[SpanKey]  # missed by the right side, or marked with another label and another extent
    only_right: list[SpanKey]

    @property
    def missed(self) -> int:
        return len(self.only_left) + len(self.only_right)


def differences(left: Iterable[SpanKey], right: Iterable[SpanKey]) -> Differences:
    """Pair equal spans, then those on the same words, then as many of the rest as agree leniently."""

    def rest(keys: Iterable[SpanKey], taken: Iterable[SpanKey]) -> list[SpanKey]:
        return sorted(set(keys) - set(taken), key=lambda key: (key.wordless, key[:2], str(key.label)))

    left, right = rest(left, ()), rest(right, ())
    same = match_strictly(left, right)
    left, right = rest(left, same), rest(right, same)
    other_label = [
        pair
        for ours, theirs in _grouped(left, right, lambda key: key._replace(label=None))
        for pair in zip(ours, theirs, strict=False)
    ]
    left, right = rest(left, (a for a, _ in other_label)), rest(right, (b for _, b in other_label))
    other_extent = match_leniently(left, right)
    left, right = rest(left, (a for a, _ in other_extent)), rest(right, (b for _, b in other_extent))
    return Differences(same, other_label, other_extent, left, right)
