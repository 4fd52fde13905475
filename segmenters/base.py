"""What every sentence method implements."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmenters.words import Ints, Words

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


class Segmenter(ABC):
    @abstractmethod
    def candidates(self, words: Words) -> Candidates:
        """Judge the gaps of a text, which need not be normalised. Never a gap that `is_joiner`."""

    def segment(self, text: str) -> list[Sentence]:
        words = Words(text)
        found = self.candidates(words)
        confidences = [*found.probabilities[found.probabilities >= THRESHOLD].tolist(), 1.0]
        spans = words.sentences(found.boundaries())
        return [Sentence(start, end, sure) for (start, end), sure in zip(spans, confidences, strict=False)]
