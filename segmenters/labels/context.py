"""The default method: chains read the first stage's scores through the whole document.

A single choice has one chain, and other layers have one for each yes-or-no question. A chain's calibration
and its threshold are tuned on the inner folds.
"""

import json
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from segmenters.labels import chain, neighbours, tuning
from segmenters.labels.chain import Chain, Evidence
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.earlier_context import EarlierContext
from segmenters.labels.first_stage import (
    CUTS,
    FirstStage,
    Scores,
    has_frozen_encoder,
    inner_folds,
    questions,
    splits,
)
from segmenters.labels.target import Examples, Floats, Target
from segmenters.method import Files, Progress, Settings, Training, part_of
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_TUNING = "tuning.json"
_BALANCES = (0.0, 0.25, 0.5)  # powers of a class's share, by which its probability is divided
_SHARPNESS = 4  # with which margins become shares
_PIECE = 200  # sentences; in training, the pieces of all documents advance in step
_CHAIN_FOLDS = 3  # a chain has few weights, and needs no more
_FIRST_STAGE, _BEFORE_FINE_TUNING = 0.85, 0.1  # of the progress


class _Tuned(NamedTuple):
    scale: float  # of the chain's scores, so that their probabilities fit the held-out folds
    favour: list[float]  # for rare classes; a single choice adds it to decide, and not to its probabilities
    threshold: float  # only a yes-or-no question uses it


def _views(settings: Settings) -> list[str]:
    return [
        "sentence",
        "window",
        "beside",
        "cuts",
        *["meaning", "meaning_cuts"] * has_frozen_encoder(settings),
    ]


def _columns(target: Target, scores: Scores, question: int) -> list[Floats]:
    """What one chain sees of each sentence. One for a label would overfit on the scores of all labels."""
    own, judging = scores["sentence"], [one for view, one in scores.items() if view not in ("window", *CUTS)]
    shared = [scores["window"], neighbours.places(len(own))]
    if target.single:
        passed = neighbours.passed(scores["cuts"][:, :-1])
        return [*judging, softmax(_SHARPNESS * own, axis=1), neighbours.around(own), passed, *shared]
    for one in judging:
        shared += [one[:, question], one[:, -1], one[:, : len(target.labels)].max(axis=1)]
    for one in judging:  # a loop of its own: these columns must come last, as older models lack them
        behind = neighbours.behind_the_best(one[:, : len(target.labels)])
        shared.append(behind[:, question] if question < len(target.labels) else behind.max(axis=1))
    return [neighbours.around(own[:, [question]]), *shared]


def _evidence(target: Target, scores: Scores, question: int, piece: int | None = None) -> Evidence:
    cuts = np.stack([scores[view] for view in CUTS if view in scores], axis=2)
    starts, ends = np.hsplit(cuts[:, :-1], 2)
    entering = np.concatenate(np.broadcast_arrays(starts, cuts[:, -1:]), axis=2)
    opens = np.arange(len(cuts)) % (piece or len(cuts)) == 0
    return Evidence(np.column_stack(_columns(target, scores, question)), ends, entering, opens)


def _favour(scores: Floats, classes: Ints) -> Floats:
    """The one that gives the best macro F1."""
    rarity = -np.log((np.bincount(classes, minlength=scores.shape[1]) + 1) / len(classes))
    options = [balance * rarity for balance in _BALANCES]
    return max(options, key=lambda one: f1_score(classes, (scores + one).argmax(axis=1), average="macro"))


def _fit(evidence: Evidence, classes: Ints, folds: Ints) -> tuple[Chain, _Tuned]:
    whole, scores = chain.fit(evidence, classes), np.zeros(evidence.leaving.shape[:2])
    for rest, held in splits(folds):
        # A chain that never saw a class would push that class's threshold to nothing.
        knows_all = np.isin(classes[held], classes[rest]).all()
        judge = chain.fit(evidence.only(rest), classes[rest]) if knows_all else whole
        scores[held] = judge(evidence.only(held))
    scores *= (scale := tuning.best_scale(scores, classes))
    threshold = tuning.steady_threshold(softmax(scores, axis=1)[:, 1], classes == 1)
    return whole, _Tuned(scale, _favour(scores, classes).tolist(), threshold)


def _first_scores(training: Training, examples: Examples, progress: Progress) -> tuple[Files, list[Scores]]:
    """What gives the scores, and those of each document from outside its fold."""
    fine_tune, folds = training.settings.get("fine_tune"), inner_folds(examples.lengths, training.seed)
    report = part_of(progress, 0, _BEFORE_FINE_TUNING if fine_tune else 1)
    stage, readings = FirstStage.fit(training, examples, _views(training.settings), folds, report)
    scores = [reading.scores for reading in readings]
    if not fine_tune:
        return stage.files(), scores
    from segmenters.labels.fine_tuned import TunedEncoder  # needs torch

    by_words = np.vstack([one["sentence"] for one in scores])
    encoder, found = TunedEncoder.fit(training, examples, by_words, part_of(progress, _BEFORE_FINE_TUNING, 1))
    both = zip(scores, examples.by_document(found), strict=True)
    return stage.files() | encoder.files(), [one | {"encoder": more} for one, more in both]


def train(training: Training) -> Files:
    examples = Examples.of(training)
    target, folds = examples.target, inner_folds(examples.lengths, training.seed, _CHAIN_FOLDS)
    files, scores = _first_scores(training, examples, part_of(training.progress, 0, _FIRST_STAGE))
    answers = [target.classes(examples.gold)] if target.single else questions(examples).T.astype(np.int64)
    tuned, report = [], part_of(training.progress, _FIRST_STAGE, 1)
    for number, classes in enumerate(answers):
        report(number / len(answers), _("Weighing the context"))
        by_document = [_evidence(target, one, number, _PIECE) for one in scores]
        evidence = Evidence(*map(np.concatenate, zip(*by_document, strict=True)))
        with threadpool_limits(1):  # on such small matrices, threads only wait for each other
            fitted, found = _fit(evidence, classes, folds)
        files |= fitted.files(f"chain{number}")
        tuned.append(found._asdict())
    return target.files() | files | {_TUNING: json.dumps(tuned).encode()}


class Context(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        # Older models lack this view.
        views = [
            view for view in _views(settings) if view != "meaning_cuts" or f"{view}.safetensors" in files
        ]
        self.first_stage = FirstStage.read(files, settings, views)
        self.encoder = None
        if settings.get("fine_tune"):
            from segmenters.labels.fine_tuned import TunedEncoder  # needs torch

            self.encoder = TunedEncoder(self.target, settings, files)
        self.tuned = [_Tuned(**one) for one in json.loads(files[_TUNING])]
        self.chains = [Chain.read(f"chain{number}", files) for number in range(len(self.tuned))]

    def judge(self, texts: list[str]) -> Judgement:
        first = self.first_stage(texts).scores
        if self.encoder:
            first["encoder"] = self.encoder(texts, first["sentence"])
        scores = []
        for number, (one, tuned) in enumerate(zip(self.chains, self.tuned, strict=True)):
            evidence = _evidence(self.target, first, number)
            known = evidence.own[:, : len(one.emissions.weights)]  # older models lack the last columns
            scores.append(tuned.scale * one(evidence._replace(own=known)))
        thresholds = np.array([tuned.threshold for tuned in self.tuned])
        return tuning.decide(self.target, scores, np.array(self.tuned[0].favour), thresholds)


def load(files: Files, settings: Settings) -> Classifier:
    return Context(files, settings) if _TUNING in files else EarlierContext(files, settings)
