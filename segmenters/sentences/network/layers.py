"""The network in torch, for training."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from segmenters.sentences.network import sieve, symbols
from segmenters.sentences.network.features import LETTERS, TRAIT_ROWS, WORDS_SEEN
from segmenters.sentences.network.inference import DILATIONS, SUMMARY_BEFORE
from segmenters.sentences.network.lexicon import ARRAYS, KINDS, Lexicon, Weights
from segmenters.sentences.network.measures import LISTED, MEASURES, PLAIN_STOP
from segmenters.sentences.network.sums import edges_of, summing, summing_each
from segmenters.sentences.network.symbols import Floats
from segmenters.text.words import Ints

WORD_SIZE, LETTER_SIZE, HIDDEN_SIZE, STATE_SIZE = 24, 6, 96, 48
DROPOUT = 0.3
# Words are hidden at random, and some of those their kind too, so that unknown ones are judged by their form.
WORD_DROPOUT, KIND_DROPOUT = 0.3, 0.1
# The share of lists whose words are all hidden. Else it learns lists by heart, and ignores their measures.
LIST_DROPOUT = 0.5

_MASKS = 1 << 20  # drawing a new mask for each use would take a fifth of the time


class Batch(NamedTuple):
    """Runs of candidates from several texts, end to end."""

    words: NDArray[np.int32]
    traits: NDArray[np.int16]
    following: Ints
    seen: Ints
    stretches: Ints  # for each candidate, the number of words since the last
    letters: symbols.Bytes
    measures: Floats
    run: Ints  # for each candidate, the run that it belongs to
    labels: Tensor


class _Product(torch.autograd.Function):
    """A sparse matrix times a table. Unlike indexing, this has a quick and repeatable gradient on a CPU."""

    @staticmethod
    def forward(context: Any, matrix: csr_array, table: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ table.detach().numpy())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.matrix.T @ gradient.numpy())


def _rows(table: Tensor, index: NDArray[Any]) -> Tensor:
    """For each line of the index, those rows of the table side by side."""
    return _Product.apply(summing_each(index.reshape(-1, 1), len(table)), table).view(len(index), -1)


class Layers(nn.Module):
    def __init__(self, lexicon: Lexicon, hidden: int = HIDDEN_SIZE, state: int = STATE_SIZE) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.sieve: sieve.Sieve | None = None
        # Rows start at zero, so one that training never reaches says nothing.
        self.words = nn.Parameter(torch.zeros(len(lexicon.keys), WORD_SIZE))
        self.traits = nn.Parameter(torch.zeros(TRAIT_ROWS, WORD_SIZE))
        self.letters = nn.Parameter(torch.zeros(symbols.COUNT, LETTER_SIZE))
        measures = MEASURES[lexicon.edition] + 2 * len(lexicon.languages)
        vectors = WORDS_SEEN[lexicon.edition] + (lexicon.edition == 1)
        self.hidden = nn.Linear(vectors * WORD_SIZE + LETTERS * LETTER_SIZE + measures, hidden)
        self.state = nn.Linear(hidden, state)
        self.context = nn.ModuleList(nn.Linear(3 * state, state) for _ in DILATIONS[lexicon.edition])
        self.output = nn.Linear(state, 1)
        if lexicon.edition == 1:
            self.summary = nn.Linear(3 * state, state)
        else:
            self.kinds = nn.Parameter(torch.zeros(len(KINDS), WORD_SIZE))
        self._masks = torch.empty(0)

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        if len(self._masks) < 2 * values.numel():
            self._masks = (torch.rand(max(_MASKS, 3 * values.numel())) > DROPOUT) / (1 - DROPOUT)
        start = int(torch.randint(len(self._masks) - values.numel(), ()))
        return values * self._masks[start : start + values.numel()].view_as(values)

    def _vectors(self, batch: Batch, at: Ints) -> Tensor:
        words = batch.words[at]
        chance = torch.rand(len(at)).numpy() if self.training else np.ones(len(at))
        tables = [self.traits, self.words]
        picked = [*batch.traits[:, at], TRAIT_ROWS + words * (chance > WORD_DROPOUT)]
        if self.lexicon.edition > 1:
            kinds = self.lexicon.kinds[words * (chance > KIND_DROPOUT)].astype(np.int32)
            picked.append(TRAIT_ROWS + len(self.words) + kinds)
            tables.append(self.kinds)
        table = torch.cat(tables)
        return self._drop(_Product.apply(summing_each(np.stack(picked, axis=1), len(table)), table))

    def _stretches(self, batch: Batch) -> Tensor:
        ends = batch.stretches.cumsum()
        order = np.arange(ends[-1])
        vectors = self._vectors(batch, order + (batch.following - ends).repeat(batch.stretches))
        sums = _Product.apply(summing(order, np.append(0, ends), len(vectors)), vectors.relu())
        return sums / torch.from_numpy(batch.stretches)[:, None].sqrt()

    def _encode(self, batch: Batch) -> Tensor:
        seen = self._vectors(batch, batch.seen.ravel()).view(len(batch.run), -1)
        if self.training and self.lexicon.edition > 1:
            hidden = (torch.rand(batch.run[-1] + 1) < LIST_DROPOUT)[batch.run]
            seen = seen * (1 - hidden * torch.from_numpy(batch.measures[:, LISTED]))[:, None]
        parts = [
            seen,
            self._drop(_rows(self.letters, batch.letters)),
            *([self._stretches(batch)] if self.lexicon.edition == 1 else []),
            torch.from_numpy(batch.measures),
        ]
        return self.state(self._drop(self.hidden(torch.cat(parts, dim=1)).relu()))

    def _context(self, layer: nn.Module, states: Tensor, reach: int, run: Ints) -> Tensor:
        near = np.arange(len(run))[:, None] + (-reach, 0, reach)
        seen = np.pad(run, reach, constant_values=-1)[near + reach] == run[:, None]
        inputs = _Product.apply(summing(near[seen], np.append(0, seen.cumsum()), len(run)), states)
        return states + self._drop(layer(inputs.view(len(run), -1)).relu())

    def _summaries(self, states: Tensor, batch: Batch) -> Tensor:
        closes = (batch.measures[:-1, PLAIN_STOP] > 0) | (batch.run[1:] != batch.run[:-1])
        edges = edges_of(np.append(0, closes.cumsum()))
        sizes = np.diff(edges)
        sums = _Product.apply(summing(np.arange(len(states)), edges, len(states)), states)
        parts = [
            _rows(states, edges[:-1]),
            sums / torch.from_numpy(sizes)[:, None],
            _rows(states, edges[1:] - 1),
        ]
        summaries = self.summary(torch.cat(parts, dim=1)).relu()
        return states + self._drop(_rows(summaries, np.arange(len(sizes)).repeat(sizes)))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits, and those that the candidates get before they see each other."""
        alone = states = self._encode(batch)
        edition = self.lexicon.edition
        for number, (layer, reach) in enumerate(zip(self.context, DILATIONS[edition], strict=True)):
            if edition == 1 and number == SUMMARY_BEFORE:
                states = self._summaries(states, batch)
            states = self._context(layer, states, reach, batch.run)
        return self.output(states)[:, 0], self.output(alone)[:, 0]

    def weights(self) -> Weights:
        arrays = {name: tensor.numpy().astype(np.float16) for name, tensor in self.state_dict().items()}
        return {**arrays, **self.lexicon.arrays, **(self.sieve.arrays() if self.sieve else {})}

    @classmethod
    def continuing(cls, weights: Weights, lexicon: Lexicon) -> "Layers":
        """With trained weights and their sizes. A word that they lack starts as their unknown word."""
        learnt = weights.keys() - {*ARRAYS, *sieve.ARRAYS}
        arrays = {name: weights[name].astype(np.float32) for name in learnt}
        arrays["words"] = arrays["words"][Lexicon(weights).rows(lexicon.keys)]
        state, hidden = arrays["state.weight"].shape
        layers = cls(lexicon, hidden, state)
        layers.sieve = sieve.stored_in(weights)
        layers.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        return layers
