"""Training the network: pieces of text with their tags, laid end to end in batches."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from safetensors import numpy as tensors
from torch.nn import functional

from segmenters.labels.target import Target
from segmenters.method import Files, Progress, Training
from segmenters.repeatable import seeded
from segmenters.spans.network.features import TRAITS
from segmenters.spans.network.inference import DILATIONS, WEIGHTS_FILE, Lexicon
from segmenters.spans.network.layers import Batch, Layers
from segmenters.spans.network.vectors import word_vectors
from segmenters.spans.tagger import common_files
from segmenters.spans.tagging import chain
from segmenters.spans.tagging.examples import examples, pieces
from segmenters.spans.tagging.tokens import BLANK_LINE, Tokens
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

BATCH = 1000  # tokens
RATE = 0.006
_HIDDEN_WORDS, _HIDDEN_VECTORS, _HIDDEN_TRAITS = 0.3, 0.1, 0.1  # so that it learns to read unknown words
_PIECE = 100  # tokens, at least
_LEAST_BATCHES = 8  # of an epoch
_EDGES = 0.2  # the share of pieces that come as if a text began with them
_EDGE = np.zeros((max(DILATIONS), 3 + TRAITS), np.int32)
_OWN_LOSS = 0.3  # the weight of each token's own loss, which lets `chain` skip what is surely outside

# A piece has a row for each token: the columns below, then its traits.
Piece = np.ndarray
TAG, GAP, VECTOR = range(3)


class Schedule(NamedTuple):
    epochs: int
    deal: Callable[[random.Random], list[Piece]]  # the pieces of one epoch, in order
    rate: float = RATE


def as_piece(lexicon: Lexicon, tokens: Tokens, tags: Ints) -> Piece:
    rows, traits = lexicon.look_up(tokens.vocabulary)
    return np.column_stack([tags, tokens.gaps, rows[tokens.ids], traits[tokens.ids]]).astype(np.int32)


def _groups(dealt: Sequence[Piece]) -> Iterator[list[Piece]]:
    group, size = [], 0
    for piece in dealt:
        group.append(piece)
        size += len(piece)
        if size >= BATCH:
            yield group
            group, size = [], 0
    if group:
        yield group


def _batch(group: list[Piece], lexicon: Lexicon, rng: np.random.Generator) -> tuple[Batch, Ints]:
    """The inputs, and the tags of the tokens that are real."""
    edges = rng.random(len(group)) < _EDGES
    edges[0] = True
    parts = [part for piece, edge in zip(group, edges, strict=True) for part in [_EDGE] * int(edge) + [piece]]
    rows = np.concatenate(parts).astype(np.int64)
    real = np.repeat([part is not _EDGE for part in parts], [*map(len, parts)])
    rows[1:][~real[:-1], GAP] = BLANK_LINE
    shown = rng.random((len(rows), TRAITS)) > [_HIDDEN_WORDS, *[_HIDDEN_TRAITS] * (TRAITS - 1)]
    unknown = rng.random(len(rows)) < _HIDDEN_VECTORS
    rows[unknown, VECTOR], shown[unknown, 0] = 0, False
    vectors = lexicon.scaled(rows[:, VECTOR])
    inputs = (
        rows[:, -TRAITS:].copy(),
        shown.astype(np.float32),
        vectors,
        rows[:, GAP],
        real.astype(np.float32),
    )
    return Batch(*map(torch.from_numpy, inputs)), rows[real, TAG]


def learn(layers: Layers, lexicon: Lexicon, schedule: Schedule, seed: int, progress: Progress) -> None:
    optimiser = torch.optim.AdamW(layers.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    dealer, rng = random.Random(seed), np.random.default_rng(seed)
    layers.train()
    for epoch in range(schedule.epochs):
        message = _("Epoch {epoch} of {epochs}").format(epoch=epoch + 1, epochs=schedule.epochs)
        groups, total = list(_groups(schedule.deal(dealer))), 0.0
        for done, group in enumerate(groups):
            fraction = (epoch + (done + 0.5) / len(groups)) / schedule.epochs
            progress(fraction, message)
            optimiser.param_groups[0]["lr"] = schedule.rate * min(fraction / 0.05, 1 - fraction)
            batch, tags = _batch(group, lexicon, rng)
            scores = layers(batch).index_select(0, batch.real.nonzero()[:, 0])
            # The gradient of the whole sequence's likelihood: what the chain expects, less what is so.
            gradient = chain.marginals(scores.detach().numpy(), np.array([*map(len, group)]))
            gradient[np.arange(len(tags)), tags] -= 1
            own = functional.cross_entropy(scores, torch.from_numpy(tags))
            optimiser.zero_grad()
            ((scores * torch.from_numpy(gradient)).sum() / len(tags) + _OWN_LOSS * own).backward()
            optimiser.step()
            total += own.item()
        progress((epoch + 1) / schedule.epochs, message, {"step": epoch + 1, "loss": total / len(groups)})
    layers.eval()


def _dealer(cut: list[Piece], epochs: int) -> Schedule:
    """Little gold is repeated within an epoch, since the network needs some steps to learn anything."""
    cut = cut * math.ceil(_LEAST_BATCHES * BATCH / sum(map(len, cut)))
    return Schedule(epochs, lambda rng: rng.sample(cut, len(cut)))


def _shared_tags(labels: list[str], start: Files) -> dict[int, int]:
    """For each tag that the model to start from has too, its number there."""
    return {0: 0} | {
        chain.tag(labels.index(name), place): chain.tag(number, place)
        for number, name in enumerate(Target.read(start).labels)
        for place in chain.PLACES
        if name in labels
    }


def fit(training: Training) -> Files:
    material, labels = examples(training), [*Target.trained_by(training).labels]
    with seeded(training.seed):
        if training.start:
            lexicon = Lexicon.read(training.start)
        else:
            training.progress(0, _("Training word vectors"))
            lexicon = Lexicon(*word_vectors([one.tokens for one in material], training.seed))
        layers = Layers(len(labels), lexicon.vectors.shape[1])
        if training.start:
            layers.start_from(
                tensors.load(training.start[WEIGHTS_FILE]), _shared_tags(labels, training.start)
            )
        cut = []
        for one in material:
            whole = as_piece(lexicon, one.tokens, one.tags)
            cut += [whole[first:last] for first, last in pieces(one.tokens, one.spans, _PIECE)]
        schedule = _dealer(cut, training.settings["epochs"])._replace(
            rate=RATE / 3 if training.start else RATE
        )
        learn(layers, lexicon, schedule, training.seed, training.progress)
    return common_files(training) | lexicon.files() | {WEIGHTS_FILE: tensors.save(dict(layers.weights()))}
