"""The network in torch, for training."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from segmenters.spans.network.features import TRAIT_ROWS, TRAITS
from segmenters.spans.network.inference import DILATIONS, Weights
from segmenters.spans.tagging.chain import PLACES, tag_count
from segmenters.spans.tagging.tokens import GAPS

SIZE = 80
DROPOUT = 0.1
_MASKS = 1 << 21


class Batch(NamedTuple):
    """Pieces of text, end to end. Every tensor has a row for each token."""

    traits: Tensor
    shown: Tensor  # 0 for a trait that is hidden this time
    vectors: Tensor
    gaps: Tensor
    real: Tensor  # 0 for the blanks that stand for a text's edge


class Layers(nn.Module):
    def __init__(self, labels: int, vector_size: int) -> None:
        super().__init__()
        # Rows start at zero, so one that training never reaches says nothing.
        self.traits = nn.Parameter(torch.zeros(TRAIT_ROWS, SIZE))
        self.gaps = nn.Parameter(torch.zeros(len(GAPS), SIZE))
        self.vectors = nn.Linear(vector_size, SIZE)
        self.context = nn.ModuleList(nn.Linear(3 * SIZE, SIZE, bias=False) for _ in DILATIONS)
        self.norms = nn.ModuleList(nn.BatchNorm1d(SIZE) for _ in DILATIONS)
        self.output = nn.Linear(SIZE, tag_count(labels))
        # What the tags of one label or of one place have in common, so that a rare tag learns from the rest.
        self.by_label = nn.Parameter(torch.zeros(labels, 1, SIZE))
        self.by_place = nn.Parameter(torch.zeros(1, len(PLACES), SIZE))
        with torch.no_grad():
            self.output.weight.zero_()
            self.output.bias[0] = 5.0  # most tokens lie outside
        self.masks = (torch.rand(_MASKS) > DROPOUT) / (1 - DROPOUT)

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout with a mask cut from a pool, since drawing one takes as long as a layer."""
        if not self.training or values.numel() >= _MASKS:
            return functional.dropout(values, DROPOUT, self.training)
        start = int(torch.randint(_MASKS - values.numel(), ()))
        return values * self.masks[start : start + values.numel()].view_as(values)

    def _output_weight(self) -> Tensor:
        return self.output.weight + functional.pad(
            (self.by_label + self.by_place).flatten(0, 1), (0, 0, 1, 0)
        )

    def forward(self, batch: Batch) -> Tensor:
        states = functional.embedding_bag(
            batch.traits.view(-1, TRAITS), self.traits, mode="sum", per_sample_weights=batch.shown
        )
        states = states + self.vectors(self._drop(batch.vectors)) + self.gaps.index_select(0, batch.gaps)
        states = self._drop(states)
        for layer, norm, reach in zip(self.context, self.norms, DILATIONS, strict=True):
            padded = functional.pad(states * batch.real[:, None], (0, 0, reach, reach))
            seen = torch.cat([padded[: len(states)], states, padded[-len(states) :]], dim=1)
            states = states + self._drop(norm(layer(seen)).relu())
        return functional.linear(self._drop(states), self._output_weight(), self.output.bias)

    def weights(self) -> Weights:
        state = self.state_dict() | {"output.weight": self._output_weight().detach()}
        return {
            name: tensor.numpy().astype(np.float16 if name == "traits" else np.float32)
            for name, tensor in state.items()
            if not name.startswith("by_") and tensor.is_floating_point()
        }

    def start_from(self, weights: Weights, tags: dict[int, int]) -> None:
        """Take over trained weights. `tags` gives, for each tag that they know, its number there."""
        state = {name: torch.tensor(array, dtype=torch.float32) for name, array in weights.items()}
        for name in ("output.weight", "output.bias"):
            known, state[name] = state[name], self.state_dict()[name].clone()
            state[name][[*tags]] = known[[*tags.values()]]
        self.load_state_dict(self.state_dict() | state)
