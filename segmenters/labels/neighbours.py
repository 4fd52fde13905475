"""The default method's context layer: what a document's other sentences say about each one."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import softmax
from sklearn.preprocessing import normalize

from segmenters.labels.target import Flags, Floats
from segmenters.labels.tfidf import Matrix

_REACH = 3  # sentences on each side whose words count
_WORD_DECAY = 0.7
_BESIDE = 0.6
_SCORE_DECAY = 0.8
_CUT_SHARPNESS = 4


def windows(vectors: Matrix, lengths: Sequence[int]) -> Matrix:
    """Each sentence's vector blended with those of its neighbours in the same document."""
    bands = []
    for length in lengths:
        offsets = [offset for offset in range(-_REACH, _REACH + 1) if abs(offset) < length]
        weights = [_WORD_DECAY ** abs(offset) for offset in offsets]
        bands.append(sparse.diags(weights, offsets, shape=(length, length), dtype=np.float32))
    return normalize(sparse.block_diag(bands, format="csr") @ vectors)


def _step_back(lengths: Sequence[int]) -> Matrix:
    return sparse.block_diag([sparse.eye(length, k=-1, dtype=np.float32) for length in lengths], format="csr")


def with_previous(vectors: Matrix, lengths: Sequence[int]) -> Matrix:
    """Each sentence's vector, then that of the one before it in the same document."""
    both = [vectors, _step_back(lengths) @ vectors]
    return sparse.hstack(both, format="csr") if sparse.issparse(vectors) else np.hstack(both)


def side_by_side(vectors: Matrix, lengths: Sequence[int]) -> Matrix:
    """Each sentence's vector, then those of the one before and the one after it in the same document."""
    before = _step_back(lengths)
    return sparse.hstack(
        [vectors, *(_BESIDE * shift @ vectors for shift in (before, before.T))], format="csr"
    )


def edges(gold: Flags) -> Flags:
    """For one document and each label, where a passage starts, and then where one ends."""
    padded = np.pad(gold, ((1, 1), (0, 0)))
    return np.hstack([gold & ~padded[:-2], gold & ~padded[2:]])


def cuts(classes: Flags) -> Flags:
    """For one document: where each class starts, where it has just ended, and where any starts."""
    before = np.pad(classes, ((1, 0), (0, 0)))[:-1]
    starts = classes & ~before
    return np.column_stack([starts, before & ~classes, starts.any(axis=1)])


def previous(scores: Floats) -> Floats:
    return np.vstack([scores[:1], scores[:-1]])


def _before(scores: Floats) -> Floats:
    """The mean score of the sentences before each one, in which the nearest count most."""
    total, weight = (
        lfilter([1], [1, -_SCORE_DECAY], rows, axis=0) for rows in (scores, np.ones_like(scores))
    )
    return previous(total / weight)


def around(scores: Floats) -> Floats:
    return np.hstack([_before(scores), _before(scores[::-1])[::-1]])


def passed(cut_scores: Floats) -> Floats:
    """How likely it is that the one cut of each kind lies behind a sentence."""
    return softmax(_CUT_SHARPNESS * cut_scores, axis=0).cumsum(axis=0)


def behind_the_best(scores: Floats) -> Floats:
    """How far each score lies below its label's best in the document, as many labels come about once.

    The best counts as at least 0, or a document without the label would lend it to its likeliest sentence.
    """
    return scores - scores.max(axis=0).clip(min=0)


def places(length: int) -> Floats:
    """Each sentence's place: as a share of the document, and counted from both of its ends."""
    before = np.arange(length)
    share, distances = (before + 0.5) / length, np.column_stack([before, before[::-1]])
    return np.column_stack([share, share**2, np.log1p(distances), np.exp(-distances / 2)])
