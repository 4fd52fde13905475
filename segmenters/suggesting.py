"""A model's boundaries for a document, with what the document's own markup already settles."""

from collections.abc import Mapping

import numpy as np

from segmenters.base import Candidates, Segmenter
from segmenters.record import Record
from segmenters.words import Words


def overruled(found: Candidates, words: Words, settled: Mapping[int, bool]) -> Candidates:
    """The candidates, with certainty at each stored offset where the markup says yes or no."""
    if not settled:
        return found
    judged = dict(zip(found.gaps.tolist(), found.probabilities.tolist(), strict=True))
    for answer in (False, True):
        gaps = words.gaps(offset for offset, is_boundary in settled.items() if is_boundary == answer)
        judged |= dict.fromkeys(gaps, float(answer))
    gaps = sorted(judged)
    return Candidates(np.array(gaps, dtype=np.int64), np.array([judged[gap] for gap in gaps]))


def suggest(segmenter: Segmenter, record: Record) -> list[int]:
    """The stored boundaries that a model gives a document. Its marks play no part."""
    words = Words(record.text)
    found = overruled(segmenter.candidates(words), words, getattr(record, "settled", {}))
    return words.offsets(found.boundaries())
