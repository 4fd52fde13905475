"""The default method, in two stages.

Support vector classifiers score each sentence by its words. A logistic regression then decides from those
scores, the neighbours' and the sentence's place. It learns from scores that the first stage gave to documents
that it had not seen, or it would trust them too much. Its strength and thresholds are tuned on those folds.
With the setting `bert`, a pretrained encoder's sentence vectors stand beside the words.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from segmenters.labels import neighbours
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.linear import Linear, logistic, support_vectors
from segmenters.labels.target import Examples, Flags, Floats, Target
from segmenters.labels.tfidf import Matrix, Tfidf
from segmenters.method import Files, Settings, Training
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_UNITS = ("words", "characters")
_INNER_FOLDS = 5
_WORD_COST = 0.5
_MEANING_WEIGHT = 0.7  # the length of a sentence vector, where that of the words is 1
_COSTS = (0.002, 0.01, 0.05, 1.0)
_BALANCES = (0.0, 0.25, 0.5)  # powers of a class's share, by which its probability is divided
_FEWEST_TO_TUNE = 10  # sentences with a label; a threshold from fewer is noise

Views = dict[str, Matrix]
Scores = dict[str, Floats]


def _encoder(settings: Settings, files: Files | None = None) -> Any:
    if not settings.get("bert"):
        return None
    from segmenters.labels.bert import FrozenBert  # only this needs torch

    return (
        FrozenBert.read(files, settings, "cpu") if files else FrozenBert(settings, "cpu", settings["cache"])
    )


def _views(
    target: Target, words: Matrix, characters: Matrix, meanings: Floats | None, lengths: list[int]
) -> Views:
    views = {
        "sentence": sparse.hstack([words, characters], format="csr") * 0.5**0.5,
        "window": neighbours.windows(words, lengths),
    }
    if meanings is not None:
        vectors = sparse.csr_matrix(normalize(meanings)) * _MEANING_WEIGHT
        near = neighbours.windows(vectors, lengths) * _MEANING_WEIGHT
        views = {
            name: sparse.hstack([views[name], more], format="csr")
            for name, more in zip(views, (vectors, near), strict=True)
        }
    return views | {"edges": words} if target.single else views


def _questions(examples: Examples) -> dict[str, Flags]:
    """What the first stage learns from each view."""
    gold = examples.gold
    if examples.target.single:
        edges = np.vstack([neighbours.edges(part) for part in examples.by_document(gold)])
        return {"sentence": gold, "window": gold, "edges": edges}
    # The last column is "any label", which has the most examples. A lone label is that already.
    anything = np.asarray(gold.any(axis=1, keepdims=True))
    return {"sentence": np.hstack([gold, anything]) if gold.shape[1] > 1 else gold, "window": anything}


def _evidence(target: Target, scores: Scores) -> list[Floats]:
    """One document's input to each regression: one for a single choice, else one for each question."""
    own = scores["sentence"]
    shared = np.hstack([scores["window"], neighbours.places(len(own))])
    if target.single:
        return [np.hstack([own, neighbours.around(own), neighbours.passed(scores["edges"]), shared])]
    shared = np.column_stack([own[:, -1], own[:, : len(target.labels)].max(axis=1), shared])
    return [np.hstack([column, neighbours.around(column), shared]) for column in np.hsplit(own, own.shape[1])]


def _inner_folds(lengths: list[int], seed: int) -> Ints:
    """Each sentence's fold: by document, or with too few of those by turns."""
    if len(lengths) < _INNER_FOLDS:
        return np.arange(sum(lengths)) % _INNER_FOLDS
    return np.repeat(np.random.default_rng(seed).permutation(len(lengths)) % _INNER_FOLDS, lengths)


def _splits(folds: Ints) -> Iterator[tuple[Flags, Flags]]:
    for fold in np.unique(folds):
        held = folds == fold
        yield (held if held.all() else ~held), held  # a lone sentence has to serve as both


def _first_stage(
    training: Training, views: Views, questions: dict[str, Flags], folds: Ints
) -> tuple[dict[str, Linear], Scores]:
    """For each view, the mean of the folds' classifiers, and each sentence's score from outside its fold."""
    layers = {}
    scores: Scores = {}
    for number, (name, gold) in enumerate(questions.items()):
        scores[name], fitted = np.zeros(gold.shape), []
        for fold, (rest, held) in enumerate(_splits(folds)):
            training.progress(0.1 + 0.7 * (number + fold / _INNER_FOLDS) / len(views), _("Weighing words"))
            fitted.append(support_vectors(views[name][rest], gold[rest], _WORD_COST, True, training.seed))
            scores[name][held] = fitted[-1](views[name][held])
        layers[name] = Linear.mean(fitted)
    return layers, scores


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
        for rest, held in _splits(self.folds):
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

        cost, balance = max(((cost, balance) for cost in _COSTS for balance in _BALANCES), key=macro_f1)
        layer, rows = self.fit(cost), np.arange(len(self.classes))
        scale = minimize_scalar(
            lambda scale: -log_softmax(scale * scores[cost], axis=1)[rows, self.classes].clip(min=-10).mean(),
            bounds=(0.5, 2),
            method="bounded",
        ).x
        return Linear(scale * layer.weights, scale * layer.bias), scale * balance * rarity

    def for_yes_or_no(self) -> tuple[Linear, float]:
        """With the strength that gives the least log loss, and the threshold that then gives the best F1."""
        found = {cost: softmax(self.held_out(cost), axis=1) for cost in _COSTS}
        rows = np.arange(len(self.classes))
        cost = max(_COSTS, key=lambda cost: np.log(found[cost][rows, self.classes] + 1e-9).sum())
        if self.classes.sum() < _FEWEST_TO_TUNE:
            return self.fit(cost), 0.5
        precision, recall, thresholds = precision_recall_curve(self.classes, found[cost][:, 1])
        best = int((precision * recall / (precision + recall + 1e-9))[:-1].argmax())
        # Halfway to the next sentence below, which matters where the classes lie far apart.
        return self.fit(cost), float(thresholds[best] + thresholds[max(best - 1, 0)]) / 2


def train(training: Training) -> Files:
    examples = Examples.of(training)
    target, lengths = examples.target, examples.lengths
    training.progress(0, _("Counting words"))
    (words, word_vectors), (characters, character_vectors) = (Tfidf.fit(u, examples.texts) for u in _UNITS)
    questions, folds = _questions(examples), _inner_folds(lengths, training.seed)
    encoder, meanings = _encoder(training.settings), []
    for done, document in enumerate(examples.documents if encoder else []):
        training.progress(0.1 * done / len(lengths), _("Encoding sentences"))
        meanings.append(encoder.encode(document))
    views = _views(target, word_vectors, character_vectors, np.vstack(meanings) if encoder else None, lengths)
    layers, scores = _first_stage(training, views, questions, folds)

    documents = zip(*map(examples.by_document, scores.values()), strict=True)
    evidence = [_evidence(target, dict(zip(scores, parts, strict=True))) for parts in documents]
    weights = np.repeat(np.power(lengths, -0.5), lengths)  # so that no long document sets the pattern
    weights /= weights.mean()
    files = target.files() | words.files() | characters.files() | (encoder.files() if encoder else {})
    thresholds = []
    for number, parts in enumerate(zip(*evidence, strict=True)):
        training.progress(0.8 + 0.2 * number / len(evidence[0]), _("Weighing the context"))
        with threadpool_limits(1):  # on such small matrices, threads only wait for each other
            if target.single:
                classes, count = target.classes(examples.gold), len(target.labels) + 1
                layer, favour = _Regression(
                    np.vstack(parts), classes, count, weights, folds
                ).for_single_choice()
                files["favour.json"] = json.dumps(favour.tolist()).encode()
            else:
                classes = questions["sentence"][:, number].astype(np.int64)
                layer, threshold = _Regression(np.vstack(parts), classes, 2, weights, folds).for_yes_or_no()
                thresholds.append(threshold)
        layers[f"output{number}"] = layer
    for name, layer in layers.items():
        files |= layer.files(name)
    return files | {"thresholds.json": json.dumps(thresholds).encode()}


class Context(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        self.encoder = _encoder(settings, files)
        self.favour = np.array(json.loads(files.get("favour.json", b"0")))  # older models have it in the bias
        self.encoders = [Tfidf.read(unit, files) for unit in _UNITS]
        self.thresholds = np.array(json.loads(files["thresholds.json"]))
        views = ["sentence", "window", *["edges"] * self.target.single]
        self.first_stage = {name: Linear.read(name, files) for name in views}
        self.outputs = [Linear.read(f"output{number}", files) for number in range(len(self.thresholds) or 1)]

    def judge(self, texts: list[str]) -> Judgement:
        words, characters = (encoder.encode(texts) for encoder in self.encoders)
        meanings = self.encoder.encode(texts) if self.encoder else None
        views = _views(self.target, words, characters, meanings, [len(texts)])
        evidence = _evidence(self.target, {name: self.first_stage[name](views[name]) for name in views})
        scores = [output(rows) for output, rows in zip(self.outputs, evidence, strict=True)]
        found = [softmax(one, axis=1) for one in scores]
        if self.target.single:
            return found[0][:, :-1], self.target.flags((scores[0] + self.favour).argmax(axis=1))
        count = len(self.target.labels)
        probabilities = np.column_stack([both[:, 1] for both in found])
        reached = probabilities / self.thresholds
        # "Any label" decides whether. A sentence then gets those over their threshold, or else the nearest.
        own = reached[:, :count]
        chosen = (own >= np.minimum(own.max(axis=1, keepdims=True), 1)) & (reached[:, -1:] >= 1)
        return probabilities[:, :count], chosen


def load(files: Files, settings: Settings) -> Context:
    return Context(files, settings)
