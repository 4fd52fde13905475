"""The neural methods: a sentence encoder, an optional context layer and an output layer."""

import random
from typing import Any

import numpy as np
import torch
from safetensors import torch as tensors
from torch import Tensor, nn

from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.frozen import pretrained
from segmenters.labels.layers import HIDDEN, BiLstm, Crf, Embeddings, Softmax, Standardised
from segmenters.labels.sentence_vectors import SentenceVectors
from segmenters.labels.target import Examples, Target
from segmenters.method import Files, Progress, Settings, Training, part_of
from segmenters.repeatable import seeded
from segmenters.translation import gettext as _

_WEIGHTS = "network.safetensors"
_ENCODING = 0.3  # of the progress
_LARGEST_GRADIENT = 5.0


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class Network(nn.Module):
    def __init__(self, encoder: Any, target: Target, settings: Settings) -> None:
        super().__init__()
        count, has_context = len(target.labels), settings["context"] == "bilstm"
        self.shape = (1, count + 1) if target.single else (count, 2)
        self.encoder = encoder
        self.dropout = nn.Dropout(settings["dropout"])
        self.context = BiLstm(encoder.size) if has_context else nn.Identity()
        self.linear = nn.Linear(HIDDEN if has_context else encoder.size, self.shape[0] * self.shape[1])
        self.output = Crf(*self.shape) if settings["output"] == "crf" else Softmax()

    def forward(self, sentences: Any) -> Tensor:
        return self.linear(self.context(self.dropout(self.encoder(sentences)))).unflatten(1, self.shape)


def _new_encoder(training: Training, examples: Examples) -> Any:
    """An encoder that is a torch module learns with the network. Any other gives fixed vectors."""
    settings = training.settings
    if settings["encoder"] == "embeddings":
        return Embeddings.fit(examples.texts, settings)
    if settings["encoder"] == "word2vec":
        return SentenceVectors.fit(training, part_of(training.progress, 0, _ENCODING / 2))
    from segmenters.labels.bert import Bert  # only this needs transformers

    return Bert.pretrained(settings) if settings["fine_tune"] else pretrained(settings, None, device())


def _stored_encoder(files: Files, settings: Settings) -> Any:
    if settings["encoder"] == "embeddings":
        return Embeddings.read(files, settings)
    if settings["encoder"] == "word2vec":
        return SentenceVectors.read(files)
    from segmenters.labels.bert import Bert

    return Bert.read(files, settings) if settings["fine_tune"] else pretrained(settings, files, device())


def _inputs(encoder: Any, texts: list[str]) -> Any:
    return encoder.prepare(texts) if isinstance(encoder, nn.Module) else torch.tensor(encoder.encode(texts))


def _optimiser(network: Network, settings: Settings) -> Any:
    rest = [weights for name, weights in network.named_parameters() if not name.startswith("encoder.")]
    encoder_rate = settings.get("bert_learning_rate", settings["learning_rate"])
    groups = [{"params": rest}, {"params": [*network.encoder.parameters()], "lr": encoder_rate}]
    return torch.optim.AdamW(groups, lr=settings["learning_rate"], fused=True)


def _fit(
    network: Network, inputs: list[Any], examples: Examples, training: Training, report: Progress
) -> None:
    settings, target = training.settings, examples.target
    classes = target.classes(examples.gold)[:, None] if target.single else (~examples.gold).astype(np.int64)
    answers = [torch.tensor(part, device=device()) for part in examples.by_document(classes)]
    # Logit adjustment: frequent answers get a head start only in training. Weights would not suit a CRF.
    counts = nn.functional.one_hot(torch.cat(answers), network.shape[1]).sum(0) + 1
    log_shares = (counts / counts.sum(1, keepdim=True)).log()
    head_start = settings["balance"] * log_shares
    with torch.no_grad():  # begin at the answers' shares, so that one without an example stays unlikely
        network.linear.bias.copy_((log_shares - head_start).flatten())
    optimiser, epochs = _optimiser(network, settings), settings["epochs"]
    order, shuffler = list(range(len(inputs))), random.Random(training.seed)
    network.train()
    for epoch in range(epochs):
        shuffler.shuffle(order)
        message, total = _("Epoch {epoch} of {epochs}").format(epoch=epoch + 1, epochs=epochs), 0.0
        for done, index in enumerate(order):
            report((epoch + done / len(order)) / epochs, message)
            loss = network.output.loss(network(inputs[index]) + head_start, answers[index])
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT)
            optimiser.step()
            total += loss.item()
        report((epoch + 1) / epochs, message, {"step": epoch + 1, "loss": total / len(order)})


def train(training: Training) -> Files:
    examples = Examples.of(training)
    with seeded(training.seed):
        encoder = first_layer = _new_encoder(training, examples)
        inputs = []
        for done, texts in enumerate(examples.documents):
            training.progress(_ENCODING * (1 + done / len(examples.documents)) / 2, _("Encoding sentences"))
            inputs.append(_inputs(encoder, texts))
        if not isinstance(encoder, nn.Module):
            first_layer = Standardised(inputs[0].shape[1])
            first_layer.fit(torch.cat(inputs))
        network = Network(first_layer, examples.target, training.settings).to(device())
        _fit(network, inputs, examples, training, part_of(training.progress, _ENCODING, 1))
    weights = {name: values.cpu().clone() for name, values in network.state_dict().items()}
    return examples.target.files() | encoder.files() | {_WEIGHTS: tensors.save(weights)}


class NetworkClassifier(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        weights = tensors.load(files[_WEIGHTS])
        self.encoder = first_layer = _stored_encoder(files, settings)
        if not isinstance(self.encoder, nn.Module):
            first_layer = Standardised(len(weights["encoder.mean"]))
        self.network = Network(first_layer, self.target, settings)
        self.network.load_state_dict(weights)
        self.network.to(device()).eval()

    def judge(self, texts: list[str]) -> Judgement:
        with torch.no_grad():
            decided = self.network.output.decide(self.network(_inputs(self.encoder, texts)))
        probabilities, answers = (part.cpu().numpy() for part in decided)
        if self.target.single:
            return probabilities[:, 0, :-1], self.target.flags(answers[:, 0])
        return probabilities[:, :, 0], answers == 0


def load(files: Files, settings: Settings) -> NetworkClassifier:
    return NetworkClassifier(files, settings)
