"""The thesis's recurrent network: it reads a window of word vectors around each place."""

import json
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from segmenters.base import Candidates, Segmenter
from segmenters.method import Files, Progress, Settings, Training, part_of
from segmenters.repeatable import seeded
from segmenters.scoring.boundaries import Counts
from segmenters.sentences.examples import examples
from segmenters.text.tokens import NEWLINE, Tokens, signature
from segmenters.text.words import Ints, Words
from segmenters.translation import gettext as _

WEIGHTS, VOCABULARY = "rnn.safetensors", "vocabulary.json"

_UNITS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}
# Beside its vector, each token has a shape. Else an unknown word, and any sign that a file of vectors lacks,
# would all look the same.
_SHAPES = [
    "beyond the text",
    *".:;?!,()§-",
    NEWLINE,
    "S",
    *(kind * n for kind in "NCc" for n in (1, 2, 3, 4)),
]
_SHAPE_SIZE = 16
_VALIDATION = 0.1  # the end of each document picks the best epoch
_FEWEST_TO_VALIDATE = 500  # places; with fewer, all of them are needed for learning
_FEWEST_STEPS = 25  # in an epoch, so that a small corpus gets smaller batches
_LARGEST_BATCH = 128


def _shape(token: str) -> int:
    if token in _SHAPES:
        return _SHAPES.index(token)
    return _SHAPES.index(signature(token[0]) * min(len(token), 4) if token[0].isalnum() else "S")


def _windows(tokens: Tokens, centres: Ints, vocabulary: Mapping[str, int], window: int) -> Tensor:
    """For each place and each token of its window, the row of its vector (0 if unknown) and its shape."""
    rows = tokens.values(lambda token: vocabulary.get(token, 0), np.int32)
    padded = np.pad(np.stack([rows, tokens.values(_shape, np.int32)], axis=1), ((window, window), (0, 0)))
    return torch.from_numpy(padded[centres[:, None] + np.arange(2 * window + 1)])


class Network(nn.Module):
    def __init__(self, vectors: Tensor, settings: Settings) -> None:
        super().__init__()
        hidden = settings["hidden_size"]
        self.vectors = nn.Embedding.from_pretrained(vectors)
        self.shapes = nn.Embedding(len(_SHAPES), _SHAPE_SIZE)
        self.recurrent = _UNITS[settings["unit"]](
            vectors.shape[1] + _SHAPE_SIZE,
            hidden,
            num_layers=settings["recurrent_layers"],
            bidirectional=True,
            batch_first=True,
        )
        self.convolutions = nn.Sequential()
        for _layer in range(settings["convolutional_layers"]):
            self.convolutions.extend([nn.Conv1d(2 * hidden, 2 * hidden, 3, padding=1), nn.ReLU()])
        self.linear = nn.Sequential()
        size = 4 * hidden
        for _layer in range(settings["linear_layers"] - 1):
            self.linear.extend([nn.Linear(size, hidden), nn.ReLU()])
            size = hidden
        self.linear.append(nn.Linear(size, 1))

    def forward(self, windows: Tensor) -> Tensor:
        read, _ = self.recurrent(
            torch.cat([self.vectors(windows[..., 0]), self.shapes(windows[..., 1])], dim=2)
        )
        read = self.convolutions(read.transpose(1, 2))
        return self.linear(torch.cat([read[:, :, read.shape[2] // 2], read.amax(dim=2)], dim=1)).squeeze(1)

    def probabilities(self, windows: Tensor) -> Tensor:
        with torch.inference_mode():
            return torch.cat([self(batch).sigmoid() for batch in windows.split(512)])


class Rnn(Segmenter):
    def __init__(self, network: Network, vocabulary: Mapping[str, int], settings: Settings) -> None:
        self.network, self.vocabulary, self.settings = network, vocabulary, settings

    def candidates(self, words: Words) -> Candidates:
        tokens = Tokens(words)
        gaps, centres = tokens.places(self.settings["everywhere"])
        if not len(gaps):
            return Candidates(gaps, np.zeros(0))
        windows = _windows(tokens, centres, self.vocabulary, self.settings["window"])
        return Candidates(gaps, self.network.probabilities(windows).numpy())


def _f1(network: Network, windows: Tensor, gold: Tensor) -> float:
    found, wanted = network.probabilities(windows) >= 0.5, gold.bool()
    return (
        Counts(*(int(cases.sum()) for cases in (found & wanted, found & ~wanted, ~found & wanted))).f1 or 0.0
    )


def _fit(
    network: Network, windows: Tensor, gold: Tensor, held: Tensor, settings: Settings, progress: Progress
) -> None:
    """Leaves the network as it was after its best epoch on the `held` places, or after its last."""
    epochs, learning = settings["epochs"], (~held).nonzero().squeeze(1)
    size = min(_LARGEST_BATCH, max(4, len(learning) // _FEWEST_STEPS))
    optimiser = torch.optim.Adam(network.parameters(), lr=settings["learning_rate"])
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, settings["halve_rate_every"], 0.5)
    best_f1, best_state = -1.0, None
    for epoch in range(1, epochs + 1):
        batches = learning[torch.randperm(len(learning))].split(size)
        total = 0.0
        for step, batch in enumerate(batches):
            if step % 50 == 0:
                progress(
                    (epoch - 1 + step / len(batches)) / epochs,
                    _("Epoch {epoch} of {epochs}").format(epoch=epoch, epochs=epochs),
                )
            loss = nn.functional.binary_cross_entropy_with_logits(network(windows[batch]), gold[batch])
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            total += loss.item()
        schedule.step()
        point = {"step": epoch, "loss": total / len(batches)}
        if held.any():
            point["f1"] = _f1(network, windows[held], gold[held])
            if point["f1"] >= best_f1:
                best_f1, best_state = point["f1"], deepcopy(network.state_dict())
        progress(epoch / epochs, _("Epoch {epoch} of {epochs}").format(epoch=epoch, epochs=epochs), point)
    if best_state:
        network.load_state_dict(best_state)


def _rows(words: list[str]) -> dict[str, int]:
    return {word: row for row, word in enumerate(words, 1)}


def train(training: Training) -> Files:
    from segmenters import word_vectors  # gensim is slow to import, and only training needs it

    settings, documents = training.settings, list(examples(training))
    if settings["vectors"]:
        words, vectors = word_vectors.read(Path(settings["vectors"]))
    else:
        texts = [document.tokens.values(str).tolist() for document in documents]
        progress = part_of(training.progress, 0, 0.1)
        words, vectors = word_vectors.learn(texts, settings["vector_size"], training.seed, progress)
    vocabulary = _rows(words)
    windows = torch.cat([_windows(d.tokens, d.centres, vocabulary, settings["window"]) for d in documents])
    gold = torch.from_numpy(np.concatenate([d.is_boundary for d in documents])).float()
    held = torch.cat([torch.arange(len(d.centres)) >= (1 - _VALIDATION) * len(d.centres) for d in documents])
    held &= len(held) >= _FEWEST_TO_VALIDATE
    with seeded(training.seed, devices=[]):
        network = Network(torch.from_numpy(np.pad(vectors, ((1, 0), (0, 0)))), settings)
        _fit(network, windows, gold, held, settings, part_of(training.progress, 0.1, 1))
    return {WEIGHTS: safetensors.torch.save(network.state_dict()), VOCABULARY: json.dumps(words).encode()}


def load(files: Files, settings: Settings) -> Rnn:
    weights = safetensors.torch.load(files[WEIGHTS])
    network = Network(weights["vectors.weight"], settings)
    network.load_state_dict(weights)
    return Rnn(network, _rows(json.loads(files[VOCABULARY])), settings)
