"""The most frequent answer, whatever the sentence."""

import json

import numpy as np

from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.target import Examples, Target
from segmenters.method import Files, Settings, Training


class Majority(Classifier):
    def __init__(self, target: Target, shares: list[float]) -> None:
        super().__init__(target)
        self.shares = np.array(shares).reshape(len(target.labels))

    def judge(self, texts: list[str]) -> Judgement:
        shares = np.tile(self.shares, (len(texts), 1))
        if self.target.single:
            return shares, self.target.flags(np.column_stack([shares, 1 - shares.sum(axis=1)]).argmax(axis=1))
        return shares, shares > 0.5


def train(training: Training) -> Files:
    examples = Examples.of(training)
    return examples.target.files() | {"shares.json": json.dumps(examples.gold.mean(axis=0).tolist()).encode()}


def load(files: Files, settings: Settings) -> Majority:
    return Majority(Target.read(files), json.loads(files["shares.json"]))
