"""Runs the models that `context` wrote before it had a chain: logistic regressions on the first stage."""

import json

import numpy as np

from segmenters.labels import neighbours, tuning
from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.first_stage import FirstStage, Scores
from segmenters.labels.linear import Linear
from segmenters.labels.target import Floats, Target
from segmenters.method import Files, Settings


def _evidence(target: Target, scores: Scores) -> list[Floats]:
    """One document's input to each regression: one for a single choice, else one for each question."""
    own = scores["sentence"]
    shared = np.hstack([scores["window"], neighbours.places(len(own))])
    if target.single:
        starts, ends = np.hsplit(scores["edges"], 2)
        passed = neighbours.passed(np.hstack([starts, neighbours.previous(ends)]))
        return [np.hstack([own, neighbours.around(own), passed, shared])]
    shared = np.column_stack([own[:, -1], own[:, : len(target.labels)].max(axis=1), shared])
    return [np.hstack([column, neighbours.around(column), shared]) for column in np.hsplit(own, own.shape[1])]


class EarlierContext(Classifier):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(Target.read(files))
        views = ["sentence", "window", *["edges"] * self.target.single]
        self.first_stage = FirstStage.read(files, settings, views)
        self.favour = np.array(json.loads(files.get("favour.json", b"0")))  # the oldest have it in the bias
        self.thresholds = np.array(json.loads(files["thresholds.json"]))
        self.outputs = [Linear.read(f"output{number}", files) for number in range(len(self.thresholds) or 1)]

    def judge(self, texts: list[str]) -> Judgement:
        evidence = _evidence(self.target, self.first_stage(texts).scores)
        scores = [output(rows) for output, rows in zip(self.outputs, evidence, strict=True)]
        return tuning.decide(self.target, scores, self.favour, self.thresholds)
