"""A linear model for each field, on a vector for the whole document.

A number or a date is picked from the text if most training texts name theirs, and else estimated.
"""

import json
from decimal import Decimal
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from segmenters.fields import encoders, mentions
from segmenters.fields.answerer import Answer, Answerer, decide
from segmenters.fields.form import QUANTITIES, Column, as_quantity, categories, columns, from_quantity
from segmenters.labels.linear import Linear, logistic
from segmenters.method import Files, Settings, Training, part_of
from segmenters.text.record import Record
from segmenters.text.scheme import FieldSpec
from segmenters.translation import gettext as _

_FILE = "fields.json"
_ENCODING = 0.7  # of the progress
_PENALTIES = np.logspace(-2, 5, 8)

Fitted = tuple[Linear, dict[str, Any]]  # the weights, and what else it takes to answer


def _each_option(features: Any, column: Column, cost: float) -> Linear:
    """The log odds of each option of a `choices` field."""
    layers = [
        logistic(features, np.array([option in answer for answer in column.answers], np.int64), 2, cost)
        for option in categories(column.spec)
    ]
    weights = np.column_stack([layer.weights[:, 1] - layer.weights[:, 0] for layer in layers])
    return Linear(weights, np.array([layer.bias[1] - layer.bias[0] for layer in layers]))


def _estimate(features: Any, column: Column) -> Fitted:
    """Ridge regression. Its confidence is how often it is exact on a document that it left out."""
    gold = np.array([as_quantity(column.spec, answer) for answer in column.answers], float)
    places = max(-int(Decimal(repr(one)).normalize().as_tuple().exponent) for one in gold.tolist())
    facts = {"low": gold.min(), "high": gold.max(), "places": max(places, 0), "offset": gold.mean()}
    if len(gold) < 3 or gold.min() == gold.max():
        return Linear(np.zeros((features.shape[1], 1)), np.zeros(1)), facts | {"exact": 1 / len(set(gold))}
    scaler = StandardScaler().fit(features) if isinstance(features, np.ndarray) else None
    ridge = RidgeCV(_PENALTIES, store_cv_results=True)
    ridge.fit(scaler.transform(features) if scaler else features.astype(float), gold - gold.mean())
    misses = np.sqrt(ridge.cv_results_[:, _PENALTIES.tolist().index(ridge.alpha_)])
    output = Linear(ridge.coef_[:, None], np.array([ridge.intercept_]))
    exact = float(np.mean(misses < 0.5 * 10.0 ** -facts["places"]))
    return output.unscaled(scaler) if scaler else output, facts | {"exact": exact}


def _fit(features: Any, column: Column, training: Training) -> Fitted:
    spec, cost = column.spec, training.settings["cost"]
    if spec.type in QUANTITIES:
        texts = [training.records[row].text for row in column.rows]
        output, named = mentions.fit(texts, column.answers, spec.type)
        return (output, {"named": named}) if named >= 0.5 else _estimate(features, column)
    if spec.type == "choices":
        return _each_option(features, column, cost), {}
    options = categories(spec)
    return logistic(features, np.array([*map(options.index, column.answers)]), len(options), cost), {}


def _answer(spec: FieldSpec, fitted: Fitted, vector: Any, text: str) -> Answer | None:
    output, facts = fitted
    if "named" in facts:
        return mentions.pick(output, facts["named"], text, spec.type)
    [scores] = output(vector).astype(float)
    if spec.type in QUANTITIES:
        estimate = float(np.clip(scores[0] + facts["offset"], facts["low"], facts["high"]))
        return Answer(from_quantity(spec, round(estimate, facts["places"])), facts["exact"])
    return decide(spec, expit(scores) if spec.type == "choices" else softmax(scores))


class LinearAnswerer(Answerer):
    def __init__(self, files: Files, settings: Settings) -> None:
        super().__init__(files)
        self.encoder = encoders.read(files, settings)
        self.fitted = {
            name: (Linear.read(f"field-{number}", files), facts)
            for number, (name, facts) in enumerate(json.loads(files[_FILE]).items())
        }

    def judge(self, record: Record) -> dict[str, Answer]:
        vector = encoders.encode(self.encoder, [record])
        answers = {
            spec.name: _answer(spec, self.fitted[spec.name], vector, record.text)
            for spec in self.form.fields
            if spec.name in self.fitted
        }
        return {name: answer for name, answer in answers.items() if answer}


def train(training: Training) -> Files:
    form, found = columns(training)
    encoder, features = encoders.fit(training, part_of(training.progress, 0, _ENCODING))
    files, facts = form.files() | encoder.files(), {}
    for number, column in enumerate(found):
        training.progress(_ENCODING + (1 - _ENCODING) * number / len(found), _("Fitting the classifier"))
        output, facts[column.spec.name] = _fit(features[column.rows], column, training)
        files |= output.files(f"field-{number}")
    return files | {_FILE: json.dumps(facts).encode()}


def load(files: Files, settings: Settings) -> LinearAnswerer:
    return LinearAnswerer(files, settings)
