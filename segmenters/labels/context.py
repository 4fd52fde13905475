"""The default method: a logistic regression on the first stage's scores.

It decides from a sentence's scores, its neighbours' and its place. Its strength and thresholds are tuned on
the inner folds.
"""

import json
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from segmenters.labels import neighbours, tuning
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.first_stage import FirstStage, Scores, inner_folds, questions, splits, views_of
from segmenters.labels.linear import Linear, logistic
from segmenters.labels.target import Examples, Flags, Floats, Target
from segmenters.method import Files, Settings, Training, part_of
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_COSTS = (0.002, 0.01, 0.05, 1.0)
_BALANCES = (0.0, 0.25, 0.5)  # powers of a class's share, by which its probability is divided
_FIRST_STAGE = 0.8  # of the progress


def _evidence(target: Target, scores: Scores) -> list[Floats]:
    """One document's input to each regression: one for a single choice, else one for each question."""
    own = scores["sentence"]
    shared = np.hstack([scores["window"], neighbours.places(len(own))])
    if target.single:
        return [np.hstack([own, neighbours.around(own), neighbours.passed(scores["edges"]), shared])]
    shared = np.column_stack([own[:, -1], own[:, : len(target.labels)].max(axis=1), shared])
    return [np.hstack([column, neighbours.around(column), shared]) for column in np.hsplit(own, own.shape[1])]


@dataclass
class _Regression:
    evidence: Floats
    classes: Ints
    count: int
    weights: Floats
    folds: Ints

    def fit(self, cost: float, rows: Flags | slice = slice(None)) -> Linear:
        return logistic(self.evidence[rows], self.classes[rows], self.count, cost, self.weights[rows])

    def held_out(self, cost: float) -> Floats:
        scores = np.zeros((len(self.classes), self.count))
        for rest, held in splits(self.folds):
            scores[held] = self.fit(cost, rest)(self.evidence[held])
        return scores

    def for_single_choice(self) -> tuple[Linear, Floats]:
        """With the strength, and the favour for rare classes, that give the best macro F1.

        The favour only decides. The scores are scaled so that their probabilities fit the held-out folds.
        """
        rarity = -np.log((np.bincount(self.classes, minlength=self.count) + 1) / len(self.classes))
        scores = {cost: self.held_out(cost) for cost in _COSTS}

        def macro_f1(choice: tuple[float, float]) -> float:
            chosen = (scores[choice[0]] + choice[1] * rarity).argmax(axis=1)
            return f1_score(self.classes, chosen, average="macro")

        cost, balance = max(product(_COSTS, _BALANCES), key=macro_f1)
        layer, scale = self.fit(cost), tuning.best_scale(scores[cost], self.classes)
        return Linear(scale * layer.weights, scale * layer.bias), scale * balance * rarity

    def for_yes_or_no(self) -> tuple[Linear, float]:
        """With the strength that gives the least log loss, and the threshold that then gives the best F1."""
        found = {cost: softmax(self.held_out(cost), axis=1) for cost in _COSTS}
        rows = np.arange(len(self.classes))
        cost = max(_COSTS, key=lambda cost: np.log(found[cost][rows, self.classes] + 1e-9).sum())
        return self.fit(cost), tuning.best_threshold(found[cost][:, 1], self.classes)


def train(training: Training) -> Files:
    examples = Examples.of(training)
    target, lengths = examples.target, examples.lengths
    folds, report = inner_folds(lengths, training.seed), part_of(training.progress, 0, _FIRST_STAGE)
    stage, readings = FirstStage.fit(training, examples, views_of(target), folds, report)
    evidence = [_evidence(target, reading.scores) for reading in readings]
    weights = np.repeat(np.power(lengths, -0.5), lengths)  # so that no long document sets the pattern
    weights /= weights.mean()
    files, thresholds = target.files() | stage.files(), []
    report = part_of(training.progress, _FIRST_STAGE, 1)
    for number, parts in enumerate(zip(*evidence, strict=True)):
        report(number / len(evidence[0]), _("Weighing the context"))
        with threadpool_limits(1):  # on such small matrices, threads only wait for each other
            if target.single:
                classes, count = target.classes(examples.gold), len(target.labels) + 1
                layer, favour = _Regression(
                    np.vstack(parts), classes, count, weights, folds
                ).for_single_choice()
                files["favour.json"] = json.dumps(favour.tolist()).encode()
            else:
                classes = questions(examples)[:, number].astype(np.int64)
                layer, threshold = _Regression(np.vstack(parts), classes, 2, weights, folds).for_yes_or_no()
                thresholds.append(threshold)
        files |= layer.files(f"output{number}")
    return files | {"thresholds.json": json.dumps(thresholds).encode()}


class Context(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        self.first_stage = FirstStage.read(files, settings, views_of(self.target))
        self.favour = np.array(json.loads(files.get("favour.json", b"0")))  # older models have it in the bias
        self.thresholds = np.array(json.loads(files["thresholds.json"]))
        self.outputs = [Linear.read(f"output{number}", files) for number in range(len(self.thresholds) or 1)]

    def judge(self, texts: list[str]) -> Judgement:
        evidence = _evidence(self.target, self.first_stage(texts).scores)
        scores = [output(rows) for output, rows in zip(self.outputs, evidence, strict=True)]
        found = [softmax(one, axis=1) for one in scores]
        if self.target.single:
            return found[0][:, :-1], self.target.flags((scores[0] + self.favour).argmax(axis=1))
        count, probabilities = len(self.target.labels), np.column_stack([both[:, 1] for both in found])
        return probabilities[:, :count], tuning.several_labels(probabilities, self.thresholds, count)


def load(files: Files, settings: Settings) -> Context:
    return Context(files, settings)
