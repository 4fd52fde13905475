"""Labels on words and sentences. Ranges here count words, as (first, one past the last)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import TypeVar

from segmenters.text.words import Span, Words

Label = TypeVar("Label", bound=Hashable)


def merged(ranges: Iterable[Span]) -> list[Span]:
    """Sorted ranges, with those that touch or overlap joined and empty ones left out."""
    runs: list[Span] = []
    for first, last in sorted(ranges):
        if runs and first <= runs[-1][1]:
            runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
        elif first < last:
            runs.append((first, last))
    return runs


def passages(words: Words, spans: Iterable[tuple[int, int, Label]]) -> dict[Label, list[Span]]:
    """For each label, the maximal runs of words that carry it."""
    spans = list(spans)
    ranges: dict[Label, list[Span]] = defaultdict(list)
    for (_, _, label), inside in zip(spans, words.inside(span[:2] for span in spans), strict=True):
        ranges[label].append(inside)
    return {label: runs for label, found in ranges.items() if (runs := merged(found))}


def overlapping(words: Words, spans: Iterable[tuple[int, int, Label]]) -> bool:
    """Whether some word carries two labels."""
    runs = sorted(run for found in passages(words, spans).values() for run in found)
    return any(following[0] < run[1] for run, following in pairwise(runs))


def sentence_ranges(words: Words, boundaries: Iterable[int]) -> list[Span]:
    """The words of each sentence, given stored boundaries."""
    return list(pairwise([0, *words.gaps(boundaries), len(words)]))


def carriers(sentences: Sequence[Span], runs: Sequence[Span]) -> list[int]:
    """The indices of the sentences that have more than half of their words in these sorted, disjoint runs."""
    found: list[int] = []
    partly: dict[int, int] = defaultdict(int)  # words covered, of the sentences at the two ends of a run
    for first, last in runs:
        low = bisect_right(sentences, first, key=itemgetter(1))
        high = bisect_left(sentences, last, key=itemgetter(0)) - 1
        found += range(low + 1, high)
        for index in {low, high} if low <= high else ():
            partly[index] += min(last, sentences[index][1]) - max(first, sentences[index][0])
    found += [at for at, count in partly.items() if 2 * count > sentences[at][1] - sentences[at][0]]
    return sorted(found)


def sentence_labels(
    sentences: Sequence[Span], runs: Mapping[Label, Sequence[Span]]
) -> list[frozenset[Label]]:
    """The labels that each sentence carries, given each label's passages."""
    carried: list[frozenset[Label]] = [frozenset()] * len(sentences)
    for label, found in runs.items():
        alone = frozenset([label])
        for index in carriers(sentences, found):
            carried[index] = carried[index] | alone if carried[index] else alone
    return carried
