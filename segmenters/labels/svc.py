"""A linear support vector classifier on TF-IDF or on sentence vectors."""

import numpy as np
from scipy.special import expit, softmax
from sklearn.preprocessing import StandardScaler

from segmenters.labels.classifier import Classifier, Judgement
from segmenters.labels.linear import Linear, support_vectors
from segmenters.labels.sentence_vectors import SentenceVectors
from segmenters.labels.target import Examples, Target
from segmenters.labels.tfidf import Tfidf
from segmenters.method import Files, Settings, Training, part_of
from segmenters.translation import gettext as _

_SHARPNESS = 3  # turns a margin into a rough probability: 0.95 at a margin of 1


class Svc(Classifier):
    def __init__(self, target: Target, encoder: Tfidf | SentenceVectors, output: Linear) -> None:
        super().__init__(target)
        self.encoder, self.output = encoder, output

    def judge(self, texts: list[str]) -> Judgement:
        margins = _SHARPNESS * self.output(self.encoder.encode(texts))
        if self.target.single:
            return softmax(margins, axis=1)[:, :-1], self.target.flags(margins.argmax(axis=1))
        return expit(margins), margins > 0


def train(training: Training) -> Files:
    examples, settings = Examples.of(training), training.settings
    gold = examples.gold
    if examples.target.single:
        gold = np.column_stack([gold, ~gold.any(axis=1)])
    options = (gold, settings["cost"], settings["class_weights"], training.seed)
    encoder: Tfidf | SentenceVectors
    if settings["encoder"] == "tfidf":
        encoder, features = Tfidf.fit("words", examples.texts)
        training.progress(0.5, _("Fitting the classifier"))
        output = support_vectors(features, *options)
    else:
        encoder = SentenceVectors.fit(training, part_of(training.progress, 0, 0.8))
        scaler = StandardScaler()
        features = scaler.fit_transform(encoder.encode(examples.texts))
        output = support_vectors(features, *options).unscaled(scaler)
    if examples.target.single:
        output.bias[~gold.any(axis=0)] = -10  # a class without an example must not win by default
    return examples.target.files() | encoder.files() | output.files("output")


def load(files: Files, settings: Settings) -> Svc:
    encoder = Tfidf.read("words", files) if settings["encoder"] == "tfidf" else SentenceVectors.read(files)
    return Svc(Target.read(files), encoder, Linear.read("output", files))
