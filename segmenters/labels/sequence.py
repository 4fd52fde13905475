"""The method `sequence`: small BiLSTMs read the first stage's scores through the whole document.

Half of them also see each sentence's topics, which are the main directions of the word vectors. Each learns
without one inner fold, so that thresholds and calibration rest on sentences that it has not seen.
"""

import json
from collections.abc import Sequence

import numpy as np
import torch
from safetensors import torch as tensors
from scipy import sparse
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from segmenters.labels import neighbours, tuning
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.first_stage import FirstStage, Reading, inner_folds, questions, splits
from segmenters.labels.layers import Standardised
from segmenters.labels.linear import Linear
from segmenters.labels.readers import Lesson, Reader
from segmenters.labels.target import Examples, Floats, Target
from segmenters.method import Files, Settings, Training, part_of
from segmenters.repeatable import repeatable
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_WEIGHTS, _TUNING = "readers.safetensors", "tuning.json"
_TOPICS = 64
_FIRST_STAGE = 0.5  # of the progress


def _views(target: Target) -> list[str]:
    return ["sentence", "window", *["edges"] * target.single, "beside"]


def _topics(readings: Sequence[Reading], seed: int) -> Linear:
    words = sparse.vstack([reading.words for reading in readings])
    directions = randomized_svd(words, _TOPICS, random_state=seed)[2]
    return Linear(directions.T, np.zeros(len(directions)))


def _evidence(texts: list[str], reading: Reading, topics: Linear) -> Tensor:
    sizes = np.log1p([len(text) for text in texts])
    columns = [*reading.scores.values(), neighbours.places(len(texts)), sizes, topics(reading.words)]
    return torch.tensor(np.column_stack(columns), dtype=torch.float32)


class _Panel(nn.Module):
    """All readers: for each inner fold and repeat, one without the topics and one with them."""

    def __init__(self, target: Target, size: int, topics: int, pairs: int) -> None:
        super().__init__()
        count = len(target.labels)
        shape = (1, count + 1) if target.single else (count + (count > 1), 2)
        self.standardised = Standardised(size)
        self.readers = nn.ModuleList(
            Reader(size - topics, seen, shape) for _pair in range(pairs) for seen in (0, topics)
        )

    def forward(self, evidence: Tensor, readers: Sequence[Reader]) -> Floats:
        """The logarithms of their mean probabilities, by sentence, question and answer."""
        with torch.no_grad():
            found = torch.stack([reader(self.standardised(evidence)).softmax(2) for reader in readers])
        return np.log(found.mean(0).double().numpy() + 1e-12)


def _fit(panel: _Panel, evidence: list[Tensor], answers: Ints, folds: Ints, training: Training) -> Floats:
    """Gives each sentence's scores from the readers that did not learn from it."""
    report = part_of(training.progress, _FIRST_STAGE, 1)
    panel.standardised.fit(torch.cat(evidence))
    documents = np.split(np.arange(len(folds)), np.cumsum([len(one) for one in evidence])[:-1])
    scores, size = np.zeros((len(folds), *panel.readers[0].shape)), 2 * training.settings["repeats"]
    for fold, (rest, held) in enumerate(splits(folds)):
        lessons = [
            Lesson(
                panel.standardised(one),
                torch.tensor(np.flatnonzero(rest[rows])),
                torch.tensor(answers[rows][rest[rows]]),
            )
            for one, rows in zip(evidence, documents, strict=True)
            if rest[rows].any()
        ]
        readers = panel.readers[fold * size : (fold + 1) * size]
        for done, reader in enumerate(readers, fold * size):
            report(done / len(panel.readers), _("Weighing the context"))
            reader.learn(lessons, training.settings["epochs"])
        for one, rows in zip(evidence, documents, strict=True):
            if held[rows].any():
                scores[rows[held[rows]]] = panel(one, readers)[held[rows]]
    return scores


def _tuned(target: Target, scores: Floats, answers: Ints) -> dict[str, list[float]]:
    scales = [tuning.best_scale(scores[:, at], column) for at, column in enumerate(answers.T)]
    found = softmax(scores * np.array(scales)[:, None], axis=2)
    if target.single:
        labelled = answers[:, 0] < len(target.labels)
        enough = (~labelled).sum() >= tuning.FEWEST_TO_TUNE
        thresholds = [tuning.best_threshold(1 - found[:, 0, -1], labelled) if enough else 0.5]
    else:
        thresholds = [tuning.best_threshold(found[:, at, 1], column) for at, column in enumerate(answers.T)]
    return {"scales": scales, "thresholds": thresholds}


def train(training: Training) -> Files:
    examples = Examples.of(training)
    target, folds = examples.target, inner_folds(examples.lengths, training.seed)
    report = part_of(training.progress, 0, _FIRST_STAGE)
    stage, readings = FirstStage.fit(training, examples, _views(target), folds, report)
    topics = _topics(readings, training.seed)
    evidence = [_evidence(*both, topics) for both in zip(examples.documents, readings, strict=True)]
    answers = (
        target.classes(examples.gold)[:, None] if target.single else questions(examples).astype(np.int64)
    )
    pairs = len(np.unique(folds)) * training.settings["repeats"]
    with repeatable(training.seed):
        panel = _Panel(target, evidence[0].shape[1], len(topics.bias), pairs)
        tuned = _tuned(target, _fit(panel, evidence, answers, folds, training), answers)
    own = {
        _WEIGHTS: tensors.save({name: values.clone() for name, values in panel.state_dict().items()}),
        _TUNING: json.dumps(tuned).encode(),
    }
    return target.files() | stage.files() | topics.files("topics") | own


class SequenceClassifier(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        self.first_stage = FirstStage.read(files, settings, _views(self.target))
        self.topics = Linear.read("topics", files)
        self.tuned = {name: np.array(values) for name, values in json.loads(files[_TUNING]).items()}
        weights = tensors.load(files[_WEIGHTS])
        size = len(weights["standardised.mean"])
        readers = sum(name.endswith("linear.bias") for name in weights)
        self.panel = _Panel(self.target, size, len(self.topics.bias), readers // 2).eval()
        self.panel.load_state_dict(weights)

    def judge(self, texts: list[str]) -> Judgement:
        scores = self.panel(_evidence(texts, self.first_stage(texts), self.topics), self.panel.readers)
        found, thresholds = softmax(scores * self.tuned["scales"][:, None], axis=2), self.tuned["thresholds"]
        if self.target.single:
            # "Any label" decides whether, or several that share the probability would lose to none.
            own = found[:, 0, :-1]
            return own, self.target.flags(own.argmax(axis=1)) & (1 - found[:, 0, -1:] >= thresholds)
        count = len(self.target.labels)
        return found[:, :count, 1], tuning.several_labels(found[:, :, 1], thresholds, count)


def load(files: Files, settings: Settings) -> SequenceClassifier:
    return SequenceClassifier(files, settings)
