"""A pretrained encoder, fine-tuned to tag each token by the first of its word pieces."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from safetensors import torch as tensors
from torch import Tensor, nn

from segmenters.labels.bert import Bert
from segmenters.labels.network import device
from segmenters.labels.target import Target
from segmenters.method import Files, Settings, Training
from segmenters.repeatable import seeded
from segmenters.spans.tagger import FoundSpan, Tagger, common_files
from segmenters.spans.tagging import chain
from segmenters.spans.tagging.examples import as_found, examples
from segmenters.spans.tagging.tokens import Tokens, plain
from segmenters.translation import gettext as _

_WEIGHTS = "network.safetensors"
_PIECES = 6  # of one token, at most
_BATCH = 4  # windows
_OUTPUT_RATE = 20  # times the encoder's, since the output layer starts from nothing

Window = tuple[int, list[list[int]]]  # its first token, and the word pieces of each of its tokens


class Network(nn.Module):
    def __init__(self, bert: Bert, labels: int) -> None:
        super().__init__()
        self.bert = bert
        self.output = nn.Sequential(nn.Dropout(0.1), nn.Linear(bert.size, chain.tag_count(labels)))
        frame = bert.tokenizer.encode("").ids  # such as [CLS] and [SEP]
        self.opening, self.closing = frame[:1], frame[1:]

    def windows(self, tokens: Tokens, overlap: float) -> Iterator[Window]:
        """As many tokens at a time as the encoder takes. Each window repeats this share of the last."""
        # The blank makes it the start of a word for tokenisers such as RoBERTa's.
        words = [" " + plain(token).encode("utf-8", "replace").decode() for token in tokens.vocabulary]
        encoded = self.bert.tokenizer.encode_batch(words, add_special_tokens=False)
        types = [one.ids[:_PIECES] or [0] for one in encoded]
        pieces = [types[at] for at in tokens.ids.tolist()]
        edges = np.cumsum([0, *map(len, pieces)])
        room, first, last = self.bert.max_tokens - len(self.opening + self.closing), 0, 0
        while last < len(pieces):
            last = int(edges.searchsorted(edges[first] + room, "right")) - 1
            yield first, pieces[first:last]
            first = last - int(overlap * (last - first))

    def forward(self, windows: list[Window]) -> Tensor:
        """The scores of all their tokens, end to end."""
        rows = [[*self.opening, *(one for token in w for one in token), *self.closing] for _, w in windows]
        ids, mask = (
            nn.utils.rnn.pad_sequence([*map(torch.tensor, part)], batch_first=True).to(self.bert.model.device)
            for part in (rows, [[1] * len(row) for row in rows])
        )
        states = self.bert.model(input_ids=ids, attention_mask=mask).last_hidden_state
        heads = [np.cumsum([len(self.opening), *map(len, pieces[:-1])]) for _, pieces in windows]
        return self.output(torch.cat([row[places] for row, places in zip(states, heads, strict=True)]))


def _fit(network: Network, material: list[tuple[Window, Tensor]], training: Training) -> None:
    epochs, rate = training.settings["epochs"], training.settings["learning_rate"]
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (network.bert, network.output)])
    shuffler, starts = random.Random(training.seed), range(0, len(material), _BATCH)
    network.train()
    for epoch in range(epochs):
        shuffler.shuffle(material)
        message, total = _("Epoch {epoch} of {epochs}").format(epoch=epoch + 1, epochs=epochs), 0.0
        for done, start in enumerate(starts):
            fraction = (epoch + (done + 0.5) / len(starts)) / epochs
            training.progress(fraction, message)
            for group, factor in zip(optimiser.param_groups, (1, _OUTPUT_RATE), strict=True):
                group["lr"] = factor * rate * min(10 * fraction, 1 - fraction)
            windows, tags = zip(*material[start : start + _BATCH], strict=True)
            loss = nn.functional.cross_entropy(network([*windows]), torch.cat(tags).to(device()))
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            total += loss.item()
        training.progress((epoch + 1) / epochs, message, {"step": epoch + 1, "loss": total / len(starts)})


def train(training: Training) -> Files:
    gold = examples(training)
    with seeded(training.seed):
        bert = Bert.pretrained(training.settings)
        network = Network(bert, len(Target.trained_by(training).labels)).to(device())
        material = [
            ((first, pieces), tags[first : first + len(pieces)])
            for tokens, tags in ((one.tokens, torch.from_numpy(one.tags)) for one in gold)
            for first, pieces in network.windows(tokens, overlap=0)
        ]
        _fit(network, material, training)
    weights = {name: values.cpu().clone() for name, values in network.state_dict().items()}
    return common_files(training) | bert.files() | {_WEIGHTS: tensors.save(weights)}


class Encoder(Tagger):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(files)
        self.network = Network(Bert.read(files, settings), len(self.labels))
        self.network.load_state_dict(tensors.load(files[_WEIGHTS]))
        self.network.to(device()).eval()

    def find(self, text: str) -> list[FoundSpan]:
        tokens = Tokens(text)
        scores, reached = np.zeros((len(tokens), chain.tag_count(len(self.labels))), np.float32), 0
        for first, pieces in self.network.windows(tokens, overlap=0.25):
            with torch.no_grad():
                found = self.network([(first, pieces)]).cpu().numpy()
            middle, reached = (first + reached) // 2, first + len(pieces)  # of the overlap
            scores[middle:reached] = found[middle - first :]
        return as_found(tokens, chain.likely_spans(scores), self.labels)


def load(files: Files, settings: Settings) -> Encoder:
    return Encoder(files, settings)
