"""The network in numpy. layers.py is the same network in torch, and a test holds the two together."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import numpy as tensors

from segmenters.method import Files
from segmenters.sentences.network.inference import one_thread
from segmenters.spans.network.features import TRAITS, VECTOR_SCALE, spelling
from segmenters.spans.tagger import FoundSpan, Tagger
from segmenters.spans.tagging.chain import Floats, Likely, likely_spans
from segmenters.spans.tagging.examples import as_found
from segmenters.spans.tagging.tokens import Tokens
from segmenters.text.words import Ints

Weights = Mapping[str, NDArray[Any]]

WEIGHTS_FILE = "weights.safetensors"
DILATIONS = (1, 2, 4, 8, 1)  # how many tokens away each layer looks, to both sides

_REACH = sum(DILATIONS)
_ROWS = 1024  # tokens at a time, so that their states stay in the processor's cache
_BRACKETS = dict.fromkeys("([<", 1) | dict.fromkeys(")]>", -1)
_EPSILON = 1e-5  # of torch's batch normalisation


@dataclass
class Lexicon:
    """The words that have a vector."""

    words: list[str]
    vectors: NDArray[np.int8]

    @classmethod
    def read(cls, files: Files) -> "Lexicon":
        return cls(json.loads(files["words.json"]), tensors.load(files["vectors.safetensors"])["vectors"])

    def files(self) -> Files:
        return {
            "words.json": json.dumps(self.words, separators=(",", ":")).encode(),
            "vectors.safetensors": tensors.save({"vectors": self.vectors}),
        }

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def look_up(self, tokens: Sequence[str]) -> tuple[Ints, Ints]:
        """For each token, the row of its vector and those of its traits."""
        spelt, rows = [*map(spelling, tokens)], self._rows
        traits = np.array([traits for _, traits in spelt], np.int64).reshape(-1, TRAITS)
        return np.array([rows.get(word, 0) for word, _ in spelt], np.int64), traits

    def scaled(self, rows: Ints) -> Floats:
        return self.vectors.take(rows, axis=0) * np.float32(1 / VECTOR_SCALE)


class Network:
    def __init__(self, lexicon: Lexicon, weights: Weights) -> None:
        self.lexicon = lexicon
        self.weights = weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self.layers = []
        for number in range(len(DILATIONS)):
            gain, shift, mean, variance = (
                weights[f"norms.{number}.{name}"]
                for name in ("weight", "bias", "running_mean", "running_var")
            )
            gain = gain / np.sqrt(variance + _EPSILON)
            self.layers.append(((weights[f"context.{number}.weight"].T * gain).copy(), shift - mean * gain))

    def _embed(self, vocabulary: list[str]) -> Floats:
        rows, traits = self.lexicon.look_up(vocabulary)
        states = self.lexicon.scaled(rows) @ self.weights["vectors.weight"].T + self.weights["vectors.bias"]
        for trait in traits.T:
            states += self.weights["traits"].take(trait, axis=0)
        return states

    def scores(self, tokens: Tokens) -> Floats:
        """A row for each token, a column for each tag."""
        weights, types = self.weights, self._embed(tokens.vocabulary)
        scores = np.empty((len(tokens), len(weights["output.bias"])), np.float32)
        for first in range(0, len(tokens), _ROWS):
            before = min(first, _REACH)
            rows = slice(first - before, first + _ROWS + _REACH)
            states = types.take(tokens.ids[rows], axis=0) + weights["gaps"].take(tokens.gaps[rows], axis=0)
            seen = np.empty((len(states), 3, states.shape[1]), np.float32)
            for (weight, bias), reach in zip(self.layers, DILATIONS, strict=True):
                seen[:reach, 0] = seen[-reach:, 2] = 0
                seen[reach:, 0], seen[:, 1], seen[:-reach, 2] = states[:-reach], states, states[reach:]
                change = seen.reshape(len(states), -1) @ weight
                change += bias
                states += np.maximum(change, 0, out=change)
            np.matmul(states[before : before + _ROWS], weights["output.weight"].T, out=scores[first:][:_ROWS])
        scores += weights["output.bias"]
        return scores


def _with_paired_brackets(tokens: Tokens, spans: list[Likely]) -> Iterator[Likely]:
    """The network sees too few tokens to tell whether a bracket at a span's end was opened in the span."""
    steps = np.array([_BRACKETS.get(token, 0) for token in tokens.vocabulary], np.int64)[tokens.ids]
    depths, starts = np.append(0, steps.cumsum()), {span.first for span in spans}
    for span in spans:
        still_open, last = depths[span.last] - depths[span.first], span.last
        if still_open > 0 and last < len(steps) and steps[last] < 0 and last not in starts:
            last += 1
        elif still_open < 0 and steps[last - 1] < 0 and last - span.first > 2:  # but "b)" stays
            last -= 1
        yield span._replace(last=last)


class NetworkTagger(Tagger):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self.network = Network(Lexicon.read(files), tensors.load(files[WEIGHTS_FILE]))

    def find(self, text: str) -> list[FoundSpan]:
        tokens = Tokens(text)
        with one_thread():
            found = likely_spans(self.network.scores(tokens))
        return as_found(tokens, _with_paired_brackets(tokens, found), self.labels)
