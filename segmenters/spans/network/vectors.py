"""Word vectors from counts. They need no labels, and take seconds for millions of words."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from segmenters.spans.network.features import VECTOR_SCALE, spelling
from segmenters.spans.tagging.tokens import BLANK_LINE, LINE_BREAK, Tokens, shape
from segmenters.text.words import Ints

_NEIGHBOURS = (-2, -1, 1, 2)
_SURROUNDINGS = (*range(-8, 0), *range(1, 9))
_SIZES = {_NEIGHBOURS: 64, _SURROUNDINGS: 32}
_SPELLING = 0.5  # its weight beside the neighbours; it helps to place a rare word
_CONTEXTS = 8000  # the most frequent words, which are all that counts as company
_MOST_WORDS = 50_000


def _telling(counts: Any) -> Any:
    """Positive pointwise mutual information (Levy, Goldberg and Dagan 2015), each row of length 1."""
    table = sparse.coo_array(counts, dtype=np.float32)
    rows, columns = table.sum(axis=1), table.sum(axis=0) ** 0.75
    table.data = np.log(table.data * columns.sum() / (rows[table.row] * columns[table.col])).clip(min=0)
    return normalize(table.tocsr())


def _reduced(table: Any, size: int, seed: int) -> NDArray[np.floating]:
    left, weights, _ = randomized_svd(table, size, n_iter=3, random_state=seed)
    vectors = np.zeros((table.shape[0], size))
    vectors[:, : len(weights)] = left * np.sqrt(weights)
    return normalize(vectors) * np.sqrt(size)


def _stream(texts: Sequence[Tokens]) -> tuple[list[str], Ints]:
    """The known words, the most frequent first, and all texts as their numbers. A line break is a word."""
    forms = [[spelling(token)[0] for token in tokens.vocabulary] for tokens in texts]
    frequency: Counter[str] = Counter()
    for tokens, words in zip(texts, forms, strict=True):
        for word, times in zip(words, np.bincount(tokens.ids).tolist(), strict=True):
            frequency[word] += times
    known = ["", "\n", *(word for word, times in frequency.most_common(_MOST_WORDS) if times > 1)]
    rows, parts = {word: row for row, word in enumerate(known)}, []
    for tokens, words in zip(texts, forms, strict=True):
        numbers = np.array([rows.get(word, 0) for word in words], np.int32)[tokens.ids]
        parts.append(np.insert(numbers, np.flatnonzero(np.isin(tokens.gaps, (LINE_BREAK, BLANK_LINE))), 1))
    return known, np.concatenate(parts)


def _letters(word: str) -> list[str]:
    return (
        [f" {shape(word)}", *(f"{word[-n:].lower()} " for n in range(2, 9)), word[:4], word[-1:]]
        if word
        else []
    )


def word_vectors(texts: Sequence[Tokens], seed: int) -> tuple[list[str], NDArray[np.int8]]:
    """The words that occur twice or more, and a vector for each. Word 0 is "", for all the others."""
    known, stream = _stream(texts)

    def company(distance: int) -> sparse.csr_array:
        others = np.roll(stream, -distance)
        both = (stream > 0) & (others > 0) & (others < _CONTEXTS)
        pairs = (stream[both], others[both])
        return sparse.csr_array((np.ones(both.sum(), np.float32), pairs), shape=(len(known), _CONTEXTS))

    # Neighbours in their order tell what kind of word it is, and its surroundings what it is about.
    kind = _telling(sparse.hstack([*map(company, _NEIGHBOURS)]))
    topic = _telling(sum(map(company, _SURROUNDINGS)))
    spelt = _telling(
        FeatureHasher(1 << 15, input_type="string", alternate_sign=False).transform(map(_letters, known))
    )
    tables = sparse.hstack([kind, _SPELLING * spelt]).tocsr(), topic
    vectors = np.hstack([_reduced(*pair, seed) for pair in zip(tables, _SIZES.values(), strict=True)])
    return known, (vectors * VECTOR_SCALE).round().clip(-127, 127).astype(np.int8)
