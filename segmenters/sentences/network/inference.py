"""The network in numpy. layers.py is the same network in torch, and a test holds the two together."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from segmenters.base import Candidates, Segmenter
from segmenters.sentences.network.features import WINDOW, WORDS_BEFORE, Features, blocks, word_rows
from segmenters.sentences.network.measures import PLAIN_STOP, Floats
from segmenters.text.words import Words

Weights = Mapping[str, NDArray[Any]]

WEIGHTS_FILE = "weights.safetensors"
SUMMARY_BEFORE = 2  # the context layer before which each candidate learns of its whole period
DILATIONS = (1, 2, 4, 8, 1)  # how many candidates away each context layer looks, to both sides

_ROWS = 256  # candidates encoded at a time, so that their inputs stay in the processor's cache
_blas_lock = threading.Lock()
_blas = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, further BLAS threads only spin. The limit is process-wide, hence the lock."""
    with _blas_lock, _blas().limit(limits=1, user_api="blas"):
        yield


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


class Network(Segmenter):
    def __init__(self, weights: Weights) -> None:
        self._vocabulary = weights["vocabulary"]
        self._weights: dict[str, Floats] = {
            name: np.ascontiguousarray(array.T if name.endswith(".weight") else array, dtype=np.float32)
            for name, array in weights.items()
            if name != "vocabulary"
        }

    def candidates(self, words: Words) -> Candidates:
        gaps, logits = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.float32)]
        for features, own in blocks(words):
            gaps.append(features.gaps[own])
            with one_thread():
                logits.append(self.logits(features)[own])
        return Candidates(np.concatenate(gaps), 0.5 + 0.5 * np.tanh(0.5 * np.concatenate(logits)))

    def logits(self, features: Features) -> Floats:
        states = self._encode(features)
        size = states.shape[1]
        for layer, reach in enumerate(DILATIONS):
            if layer == SUMMARY_BEFORE:
                states += self._summaries(states, features)
            seen = np.zeros((len(states), 3, size), dtype=np.float32)
            seen[reach:, 0], seen[:, 1], seen[:-reach, 2] = states[:-reach], states, states[reach:]
            states += _relu(self._dense(f"context.{layer}", seen.reshape(len(states), -1)))
        return self._dense("output", states)[:, 0]

    def _summaries(self, states: Floats, features: Features) -> Floats:
        """For each candidate, its period: all between two plain full stops, such as a list and its frame."""
        firsts = np.flatnonzero(np.append(True, features.measures[:-1, PLAIN_STOP]))
        sizes = np.diff(firsts, append=len(states))
        means = np.add.reduceat(states, firsts) / sizes[:, None].astype(np.float32)
        inputs = np.concatenate([states[firsts], means, states[firsts + sizes - 1]], axis=1)
        return _relu(self._dense("summary", inputs)).repeat(sizes, axis=0)

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _encode(self, features: Features) -> Floats:
        """One vector a candidate, from its own surroundings alone."""
        weights, following = self._weights, features.following
        vectors = weights["words"].take(word_rows(features.keys, self._vocabulary), axis=0)
        for trait in features.traits:
            vectors += weights["traits"].take(trait, axis=0)
        # The words since the last candidate tell, for one, whether a list item has a verb.
        edges = np.append(WORDS_BEFORE, following)
        stretches = np.add.reduceat(_relu(vectors.copy()), edges)[:-1]
        stretches /= np.sqrt(edges[1:] - edges[:-1], dtype=np.float32)[:, None]
        states = []
        for first in range(0, len(following), _ROWS):
            rows = slice(first, first + _ROWS)
            window = vectors.take(following[rows, None] + WINDOW, axis=0)
            letters = weights["letters"].take(features.letters[rows], axis=0)
            parts = (window, letters, stretches[rows], features.measures[rows])
            inputs = np.concatenate([part.reshape(len(window), -1) for part in parts], axis=1)
            states.append(self._dense("state", _relu(self._dense("hidden", inputs))))
        return np.concatenate(states)
