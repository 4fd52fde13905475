"""The network in torch, for training."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segmenters.sentences.network import symbols
from segmenters.sentences.network.features import LETTERS, TRAIT_ROWS, WINDOW, Keys, word_rows
from segmenters.sentences.network.inference import DILATIONS, SUMMARY_BEFORE, Weights
from segmenters.sentences.network.measures import MEASURES, PLAIN_STOP

WORD_SIZE, LETTER_SIZE, HIDDEN_SIZE, STATE_SIZE = 24, 6, 128, 64
DROPOUT = 0.3


class Batch(NamedTuple):
    """Runs of candidates from several texts, end to end."""

    words: Tensor
    traits: Tensor
    stretch: Tensor  # for each word, the next candidate; one past the last candidate for a word of context
    following: Tensor
    letters: Tensor
    measures: Tensor
    run: Tensor  # for each candidate, the run that it belongs to
    labels: Tensor


def _rows(table: Tensor, index: Tensor) -> Tensor:
    # Unlike indexing, this has a quick and repeatable gradient on a CPU.
    return table.index_select(0, index.flatten()).view(*index.shape, -1)


class Layers(nn.Module):
    def __init__(self, vocabulary: Keys) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        # Rows start at zero, so one that training never reaches says nothing.
        self.words = nn.Parameter(torch.zeros(len(vocabulary), WORD_SIZE))
        self.traits = nn.Parameter(torch.zeros(TRAIT_ROWS, WORD_SIZE))
        self.letters = nn.Parameter(torch.zeros(symbols.COUNT, LETTER_SIZE))
        self.hidden = nn.Linear((len(WINDOW) + 1) * WORD_SIZE + LETTERS * LETTER_SIZE + MEASURES, HIDDEN_SIZE)
        self.state = nn.Linear(HIDDEN_SIZE, STATE_SIZE)
        self.context = nn.ModuleList(nn.Linear(3 * STATE_SIZE, STATE_SIZE) for _ in DILATIONS)
        self.summary = nn.Linear(3 * STATE_SIZE, STATE_SIZE)
        self.output = nn.Linear(STATE_SIZE, 1)

    def _drop(self, values: Tensor) -> Tensor:
        return values * ((torch.rand_like(values) > DROPOUT) / (1 - DROPOUT)) if self.training else values

    def _summaries(self, states: Tensor, batch: Batch) -> Tensor:
        closes = (batch.measures[:-1, PLAIN_STOP] > 0) | (batch.run[1:] != batch.run[:-1])
        period = functional.pad(closes.cumsum(0), (1, 0))
        sizes = torch.bincount(period)
        ends = sizes.cumsum(0)
        means = states.new_zeros(len(sizes), STATE_SIZE).index_add(0, period, states) / sizes[:, None]
        inputs = torch.cat([_rows(states, ends - sizes), means, _rows(states, ends - 1)], dim=1)
        return _rows(self.summary(inputs).relu(), period)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits, and those that the candidates get before they see each other."""
        count = len(batch.following)
        vectors = self._drop(_rows(self.words, batch.words) + _rows(self.traits, batch.traits).sum(0))
        sums = vectors.new_zeros(count + 1, WORD_SIZE).index_add(0, batch.stretch, vectors.relu())
        stretches = sums[:count] / torch.bincount(batch.stretch)[:count, None].sqrt()
        window = _rows(vectors, batch.following[:, None] + torch.from_numpy(WINDOW))
        letters = self._drop(_rows(self.letters, batch.letters))
        inputs = torch.cat([window.flatten(1), letters.flatten(1), stretches, batch.measures], dim=1)
        alone = states = self.state(self._drop(self.hidden(inputs).relu()))
        for number, (layer, reach) in enumerate(zip(self.context, DILATIONS, strict=True)):
            if number == SUMMARY_BEFORE:
                states = states + self._drop(self._summaries(states, batch))
            padded = functional.pad(states, (0, 0, reach, reach))
            runs = functional.pad(batch.run, (reach, reach), value=-1)[:, None]
            before = padded[:count] * (runs[:count] == batch.run[:, None])
            after = padded[-count:] * (runs[-count:] == batch.run[:, None])
            states = states + self._drop(layer(torch.cat([before, states, after], dim=1)).relu())
        return self.output(states)[:, 0], self.output(alone)[:, 0]

    def weights(self) -> Weights:
        arrays = {name: tensor.numpy().astype(np.float16) for name, tensor in self.state_dict().items()}
        return {**arrays, "vocabulary": self.vocabulary}

    def start_from(self, weights: Weights) -> None:
        """Take over trained weights. A word that they lack starts as their unknown word."""
        arrays = dict(weights)
        arrays["words"] = arrays["words"][word_rows(self.vocabulary, arrays.pop("vocabulary"))]
        self.load_state_dict(
            {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
        )
