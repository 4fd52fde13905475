"""The network in numpy. layers.py is the same network in torch, and a test holds the two together."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from segmenters.base import Candidates, Segmenter
from segmenters.sentences.languages import code_of
from segmenters.sentences.network.features import TRAIT_ROWS, WINDOW, WORDS_BEFORE, Features, blocks
from segmenters.sentences.network.lexicon import ARRAYS, Lexicon, Weights
from segmenters.sentences.network.measures import OUTLINE, PLAIN_STOP, Floats
from segmenters.sentences.network.sums import edges_of, summing, summing_each
from segmenters.text.words import Ints, Words

WEIGHTS_FILE = "weights.safetensors"
SUMMARY_BEFORE = 2  # the context layer before which each candidate learns of its whole period
# By edition, how many candidates away each context layer looks, to both sides.
DILATIONS = {1: (1, 2, 4, 8, 1), 2: (1, 2, 3, 1)}
OUTLINE_DILATIONS = (1, 2)

_ROWS = 256  # candidates encoded at a time, so that their inputs stay in the processor's cache
_blas_lock = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, further BLAS threads only spin. The limit is process-wide, hence the lock."""
    with _blas_lock, _blas().limit(limits=1):
        yield


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


class Network(Segmenter):
    def __init__(self, weights: Weights) -> None:
        self._lexicon = Lexicon(weights)
        self._language: str | None = None
        self._weights: dict[str, Floats] = {
            name: np.ascontiguousarray(array.T if name.endswith(".weight") else array, dtype=np.float32)
            for name, array in weights.items()
            if name not in ARRAYS
        }
        words = self._weights["words"]
        if self._lexicon.edition > 1:
            words = words + self._weights["kinds"][self._lexicon.kinds]
        self._table = np.concatenate([self._weights["traits"], words])
        # The sparse product checks no index.
        if len(self._table) != TRAIT_ROWS + len(self._lexicon.keys):
            raise ValueError("the embeddings do not fit the vocabulary")

    def for_language(self, language: str | None) -> "Network":
        if not self._lexicon.languages:
            return self
        told = copy(self)
        told._language = code_of(language)
        return told

    def candidates(self, words: Words) -> Candidates:
        gaps, logits = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.float32)]
        for features, own in blocks(words, self._lexicon.edition):
            gaps.append(features.gaps[own])
            with one_thread():
                logits.append(self.logits(features)[own])
        return Candidates(np.concatenate(gaps), 0.5 + 0.5 * np.tanh(0.5 * np.concatenate(logits)))

    def logits(self, features: Features) -> Floats:
        states, edition = self._encode(features), self._lexicon.edition
        # A period is all between two plain full stops, such as a list and its frame.
        periods = np.append(0, np.cumsum(features.measures[:-1, PLAIN_STOP] > 0))
        for layer, reach in enumerate(DILATIONS[edition]):
            if layer == SUMMARY_BEFORE:
                states += self._summaries("summary", states, periods)
                if edition > 1 and len(rows := np.flatnonzero(features.measures[:, OUTLINE])):
                    states[rows] = self._outline(states[rows], periods[rows])
            states += self._context(f"context.{layer}", states, reach)
        return self._dense("output", states)[:, 0]

    def _outline(self, states: Floats, periods: Ints) -> Floats:
        """Headings, paragraphs and items see each other, however many candidates lie between them."""
        states += self._summaries("outline_summary", states, periods)
        for layer, reach in enumerate(OUTLINE_DILATIONS):
            states += self._context(f"outline.{layer}", states, reach)
        return states

    def _context(self, name: str, states: Floats, reach: int) -> Floats:
        size = states.shape[1]
        from_before, own, from_after = states @ self._weights[f"{name}.weight"].reshape(3, size, size)
        own[reach:] += from_before[:-reach]
        own[:-reach] += from_after[reach:]
        own += self._weights[f"{name}.bias"]
        return _relu(own)

    def _summaries(self, name: str, states: Floats, periods: Ints) -> Floats:
        edges = edges_of(periods)
        sizes = edges[1:] - edges[:-1]
        means = summing(np.arange(len(states)), edges, len(states)) @ states
        means /= sizes[:, None].astype(np.float32)
        inputs = np.concatenate([states[edges[:-1]], means, states[edges[1:] - 1]], axis=1)
        return _relu(self._dense(name, inputs)).repeat(sizes, axis=0)

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _encode(self, features: Features) -> Floats:
        """One vector a candidate, from its own surroundings alone."""
        following, words = features.following, self._lexicon.rows(features.keys)
        measures = self._lexicon.measures(features, words, self._language)
        picked = np.stack([words + TRAIT_ROWS, *features.traits], axis=1)
        vectors = summing_each(picked, len(self._table)) @ self._table
        # The words since the last candidate tell, for one, whether a list item has a verb.
        edges = np.append(WORDS_BEFORE, following)
        stretches = summing(np.arange(len(vectors)), edges, len(vectors)) @ np.maximum(vectors, 0)
        stretches /= np.sqrt(edges[1:] - edges[:-1], dtype=np.float32)[:, None]
        states = []
        for first in range(0, len(following), _ROWS):
            rows = slice(first, first + _ROWS)
            window = vectors.take(following[rows, None] + WINDOW, axis=0)
            letters = self._weights["letters"].take(features.letters[rows], axis=0)
            parts = (window, letters, stretches[rows], measures[rows])
            inputs = np.concatenate([part.reshape(len(window), -1) for part in parts], axis=1)
            states.append(self._dense("state", _relu(self._dense("hidden", inputs))))
        return np.concatenate(states)
