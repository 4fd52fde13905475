"""What every sentence method implements."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.text.tokens import detokenise, tokenise
from segmenters.text.words import Ints, Words

THRESHOLD = 0.5


class Sentence(NamedTuple):
    """Offsets into the text as it was passed in, and how sure the model is that the sentence ends there."""

    start: int
    end: int
    confidence: float


class Candidates(NamedTuple):
    """The gaps that a method looked at, ascending, and its probability of a boundary at each."""

    gaps: Ints
    probabilities: NDArray[np.floating]

    def boundaries(self) -> list[int]:
        return self.gaps[self.probabilities >= THRESHOLD].tolist()

    def overruled(self, verdicts: Mapping[int, float]) -> "Candidates":
        """These candidates, with other probabilities at some gaps, which may be new ones."""
        judged = dict(zip(self.gaps.tolist(), self.probabilities.tolist(), strict=True)) | dict(verdicts)
        gaps = sorted(judged)
        return Candidates(np.array(gaps, dtype=np.int64), np.array([judged[gap] for gap in gaps]))


def certain(gaps: Sequence[int]) -> Candidates:
    """The candidates of a method that names its boundaries, sorted, and has no probabilities."""
    return Candidates(np.array(gaps, dtype=np.int64), np.ones(len(gaps)))


class Segmenter(ABC):
    @abstractmethod
    def candidates(self, words: Words) -> Candidates:
        """Judge the gaps of a text, which need not be normalised. Never a gap that `is_joiner`."""

    def for_language(self, language: str | None) -> "Segmenter":
        """This segmenter for texts in a language, such as "fr". Most methods have no use for it."""
        return self

    def segment(self, text: str | Sequence[str]) -> list[Sentence]:
        """The sentences of a text as offsets into it, or of a list of tokens as indices into that."""
        if not isinstance(text, str):
            return self._segment_tokens(text)
        words = Words(text)
        found = self.candidates(words)
        confidences = [*found.probabilities[found.probabilities >= THRESHOLD].tolist(), 1.0]
        spans = words.sentences(found.boundaries())
        return [Sentence(start, end, sure) for (start, end), sure in zip(spans, confidences, strict=False)]

    def strings(self, text: str | Sequence[str]) -> list[str]:
        """Each sentence as a string."""
        parts = (text[start:end] for start, end, _ in self.segment(text))
        return [part if isinstance(part, str) else detokenise(part)[0].strip() for part in parts]

    def token_lists(self, text: str | Sequence[str]) -> list[list[str]]:
        """Each sentence as its tokens: the given ones, or for a string those of `tokenise`."""
        parts = (text[start:end] for start, end, _ in self.segment(text))
        return [tokenise(part) if isinstance(part, str) else list(part) for part in parts]

    def _segment_tokens(self, tokens: Sequence[str]) -> list[Sentence]:
        text, starts = detokenise(tokens)
        found = self.segment(text)
        sentences, first = [], 0
        for sentence, following in pairwise(found):
            end = bisect_left(starts, following.start)
            # The caller's tokens are not cut: a boundary inside one, such as "z.B.", is none.
            if end > first and starts[end - 1] + len(tokens[end - 1]) <= following.start:
                sentences.append(Sentence(first, end, sentence.confidence))
                first = end
        return [*sentences, Sentence(first, len(tokens), 1.0)] if found else []
