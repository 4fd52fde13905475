"""The pieces of a text that labels are compared on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotator.kinds.marks import AnyMark, labelled
from segmenters.text.passages import carriers, merged, passages, sentence_labels
from segmenters.text.words import Span, Words


@dataclass
class Units:
    """Consecutive stretches that cover a text: as a rule its sentences."""

    words: Words
    gaps: list[int]

    def __post_init__(self) -> None:
        self.ranges: list[Span] = list(pairwise([0, *self.gaps, len(self.words)]))  # in words

    @classmethod
    def of(cls, words: Words, boundaries: Sequence[int] | None, marks: Iterable[AnyMark] = ()) -> "Units":
        """The sentences. A text without any is cut wherever one of the marks starts or ends."""
        if boundaries is not None:
            return cls(words, words.gaps(boundaries))
        edges = {edge for inside in words.inside(mark[:2] for mark in marks) for edge in inside}
        return cls(words, sorted(edges - {0, len(words)}))

    def spans(self) -> list[Span]:
        return self.words.sentences(self.gaps)

    def within(self, scope: Iterable[Span] | None) -> list[int]:
        """The indices of the units in these spans. None is everything."""
        if scope is None:
            return list(range(len(self.ranges)))
        return self.within_words(merged(self.words.inside(scope)))

    def within_words(self, runs: Sequence[Span]) -> list[int]:
        return carriers(self.ranges, runs)

    def labels(self, marks: Iterable[AnyMark]) -> list[frozenset[int]]:
        return sentence_labels(self.ranges, passages(self.words, labelled(marks)))
