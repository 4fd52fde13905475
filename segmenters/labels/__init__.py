"""Classifiers for label layers. `segmenters.train(records, layer=...)` trains one, and `load` opens it."""

from segmenters.labels.classifier import Classifier, LabelledSentence
from segmenters.labels.evaluation import crossvalidate, evaluate
from segmenters.labels.loading import load, model_names

__all__ = ["Classifier", "LabelledSentence", "crossvalidate", "evaluate", "load", "model_names"]
