"""The network in numpy. layers.py is the same network in torch, and a test holds the two together."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache

import numpy as np
from threadpoolctl import LibController, ThreadpoolController

from segmenters.base import Candidates, Segmenter
from segmenters.sentences.languages import code_of
from segmenters.sentences.network import sieve
from segmenters.sentences.network.features import TRAIT_ROWS, WORDS_BEFORE, Block, Features, blocks
from segmenters.sentences.network.lexicon import ARRAYS, Lexicon, Weights
from segmenters.sentences.network.measures import PLAIN_STOP
from segmenters.sentences.network.structure import Flags
from segmenters.sentences.network.sums import edges_of, summing
from segmenters.sentences.network.symbols import Floats
from segmenters.text.words import Ints, Words

WEIGHTS_FILE = "weights.safetensors"
SUMMARY_BEFORE = 2  # the first edition's context layer before which each candidate learns of its period
# By edition, how many candidates away each context layer looks, to both sides.
DILATIONS = {1: (1, 2, 4, 8, 1), 2: (1, 2, 3, 1)}

_ROWS = 256  # candidates encoded at a time, so that their inputs stay in the processor's cache
_blas_lock = threading.Lock()


@cache
def _blas() -> list[LibController]:
    """Asked directly, since the controller's own `limit` takes longer than a short text."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, further BLAS threads only spin. The limit is process-wide, hence the lock."""
    with _blas_lock:
        before = [(library, threads) for library in _blas() if (threads := library.num_threads) != 1]
        for library, _threads in before:
            library.set_num_threads(1)
        try:
            yield
        finally:
            for library, threads in before:
                library.set_num_threads(threads)


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


def _stretches(vectors: Floats, following: Ints) -> Floats:
    """A sum of the words since the last candidate, which only the first edition reads."""
    edges = np.concatenate(([WORDS_BEFORE], following))
    sums = summing(np.arange(len(vectors), dtype=np.int32), edges, len(vectors)) @ np.maximum(vectors, 0)
    return sums / np.sqrt(edges[1:] - edges[:-1], dtype=np.float32)[:, None]


class Network(Segmenter):
    def __init__(self, weights: Weights) -> None:
        self._lexicon = Lexicon(weights)
        self._language: str | None = None
        self._weights: dict[str, Floats] = {
            name: np.ascontiguousarray(array.T if name.endswith(".weight") else array, dtype=np.float32)
            for name, array in weights.items()
            if name not in ARRAYS + sieve.ARRAYS
        }
        if len(weights["traits"]) != TRAIT_ROWS or len(weights["words"]) != len(self._lexicon.keys):
            raise ValueError("the embeddings do not fit the vocabulary")
        if self._lexicon.edition > 1:
            self._weights["words"] = self._weights["words"] + self._weights["kinds"][self._lexicon.kinds]
        self._sieve: sieve.Sieve | None = None
        self.segment("Eins. Zwei.")  # with no sieve to settle it, weights of the wrong shape fail now
        self._sieve = sieve.stored_in(weights)

    def for_language(self, language: str | None) -> "Network":
        if not self._lexicon.languages:
            return self
        told = copy(self)
        told._language = code_of(language)
        return told

    def candidates(self, words: Words) -> Candidates:
        gaps, logits = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.float32)]
        for block in blocks(words, self._lexicon.edition):
            own = block.own_candidates()
            gaps.append(block.gaps[own])
            with one_thread():
                logits.append(self._judge(block)[own])
        return Candidates(np.concatenate(gaps), 0.5 + 0.5 * np.tanh(0.5 * np.concatenate(logits)))

    def _judge(self, block: Block) -> Floats:
        lexicon = self._lexicon
        rows = lexicon.rows(block.keys)
        language = lexicon.language(rows, self._language)
        if self._sieve is None:
            return self.logits(lexicon.features(block, rows, language))
        first_look = self._sieve.logits(block, sieve.slots(block, lexicon.kinds.take(rows), language))
        logits = np.where(first_look > 0, np.float32(sieve.BOUNDARY), np.minimum(first_look, sieve.NONE))
        block, left = self._sieve.sift(block, first_look)
        if len(block.gaps):
            judged = self.logits(lexicon.features(block, rows, language))
            logits[left] = judged + self._sieve.say * (first_look[left] - judged)
        return logits

    def logits(self, features: Features) -> Floats:
        states, edition = self._encode(features), self._lexicon.edition
        for layer, reach in enumerate(DILATIONS[edition]):
            if edition == 1 and layer == SUMMARY_BEFORE:
                states += self._summaries(states, features.measures[:, PLAIN_STOP] > 0)
            states += self._context(f"context.{layer}", states, reach)
        return self._dense("output", states)[:, 0]

    def _context(self, name: str, states: Floats, reach: int) -> Floats:
        size = states.shape[1]
        from_before, own, from_after = states @ self._weights[f"{name}.weight"].reshape(3, size, size)
        own[reach:] += from_before[:-reach]
        own[:-reach] += from_after[reach:]
        own += self._weights[f"{name}.bias"]
        return _relu(own)

    def _summaries(self, states: Floats, stops: Flags) -> Floats:
        edges = edges_of(stops.cumsum() - stops)
        sizes = edges[1:] - edges[:-1]
        means = np.add.reduceat(states, edges[:-1])
        means /= sizes[:, None].astype(np.float32)
        inputs = np.concatenate([states[edges[:-1]], means, states[edges[1:] - 1]], axis=1)
        return _relu(self._dense("summary", inputs)).repeat(sizes, axis=0)

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _vectors(self, features: Features, at: Ints) -> Floats:
        vectors = self._weights["words"].take(features.words.take(at), axis=0)
        for trait in features.traits.take(at, axis=1):
            vectors += self._weights["traits"].take(trait, axis=0)
        return vectors

    def _encode(self, features: Features) -> Floats:
        """One vector a candidate, from its own surroundings alone."""
        measures, every = features.measures, None
        if self._lexicon.edition == 1:
            every = self._vectors(features, np.arange(len(features.words)))
            measures = np.concatenate((_stretches(every, features.following), measures), axis=1)
        states = []
        for first in range(0, len(features.following), _ROWS):
            rows = slice(first, first + _ROWS)
            seen = features.seen[rows]
            window = self._vectors(features, seen) if every is None else every.take(seen, axis=0)
            letters = self._weights["letters"].take(features.letters[rows], axis=0)
            parts = (window, letters, measures[rows])
            inputs = np.concatenate([part.reshape(len(window), -1) for part in parts], axis=1)
            states.append(self._dense("state", _relu(self._dense("hidden", inputs))))
        return np.concatenate(states)
