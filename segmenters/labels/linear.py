"""Linear output layers, fitted by scikit-learn and kept as plain arrays."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from safetensors import numpy as tensors
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from segmenters.labels.target import Flags, Floats
from segmenters.method import Files
from segmenters.text.words import Ints

NEVER = -30.0  # the score of a class without an example
_RIDGE = 5.0  # the penalty for each feature


@dataclass
class Linear:
    weights: Floats  # a row for each feature, a column for each score
    bias: Floats

    def __call__(self, features: Any) -> Floats:
        return features @ self.weights + self.bias

    @classmethod
    def mean(cls, layers: Sequence["Linear"]) -> "Linear":
        weights, biases = [layer.weights for layer in layers], [layer.bias for layer in layers]
        return cls(np.mean(weights, axis=0), np.mean(biases, axis=0))

    @classmethod
    def read(cls, name: str, files: Files) -> "Linear":
        return cls(**tensors.load(files[f"{name}.safetensors"]))

    def files(self, name: str) -> Files:
        arrays = {key: np.ascontiguousarray(values, np.float32) for key, values in vars(self).items()}
        return {f"{name}.safetensors": tensors.save(arrays)}

    def unscaled(self, scaler: StandardScaler) -> "Linear":
        """The layer for raw features that does what this one does for scaled ones."""
        weights = self.weights / scaler.scale_[:, None]
        return Linear(weights, self.bias - scaler.mean_ @ weights)


def _fit(estimator: Any, *data: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # nearly there is good enough
        return estimator.fit(*data)


def support_vectors(features: Any, gold: Flags, cost: float, balanced: bool, seed: int) -> Linear:
    """A margin for each column of the gold: above zero is yes."""
    layer = Linear(np.zeros((features.shape[1], gold.shape[1]), np.float32), np.zeros(gold.shape[1]))
    for column, answers in enumerate(gold.T):
        if answers.all() or not answers.any():
            layer.bias[column] = 1 if answers.any() else -1
            continue
        svc = LinearSVC(C=cost, class_weight="balanced" if balanced else None, tol=0.03, random_state=seed)
        svc.set_params(dual=not isinstance(features, np.ndarray))  # the faster solver for each
        _fit(svc, features, answers)
        layer.weights[:, column], layer.bias[column] = svc.coef_[0], svc.intercept_[0]
    return layer


def ridge(features: Floats, gold: Flags) -> Linear:
    """A score for each column of the gold, in its standard deviations. Suits an encoder's dense vectors."""
    scaler, answers = StandardScaler().fit(features), StandardScaler().fit_transform(gold)
    fitted = Ridge(_RIDGE * features.shape[1], copy_X=False).fit(scaler.transform(features), answers)
    return Linear(np.atleast_2d(fitted.coef_).T, np.atleast_1d(fitted.intercept_)).unscaled(scaler)


def logistic(features: Any, classes: Ints, count: int, cost: float, weights: Floats | None = None) -> Linear:
    """Scores for `count` classes, whose softmax is their probability. Dense features are scaled."""
    layer = Linear(np.zeros((features.shape[1], count)), np.full(count, NEVER))
    seen = np.unique(classes)
    layer.bias[seen] = 0
    if len(seen) < 2:
        return layer
    scaler = StandardScaler().fit(features) if isinstance(features, np.ndarray) else None
    fitted = _fit(
        LogisticRegression(C=cost), scaler.transform(features) if scaler else features, classes, weights
    )
    scored = seen[-len(fitted.coef_) :]  # of two classes, only the second gets weights
    layer.weights[:, scored], layer.bias[scored] = fitted.coef_.T, fitted.intercept_
    return layer.unscaled(scaler) if scaler else layer
