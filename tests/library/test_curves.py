"""Learning curves and calibration."""

from functools import partial

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from annotator.learning.training.charts import more_gold
from segmenters import labels
from segmenters.labels import evaluation
from segmenters.scoring.curves import calibration, examples, headline, learning_curve
from tests.library.label_samples import SCHEME, TRAIN, decision


def test_a_curve_halves_the_training_documents_and_scores_the_same_ones(monkeypatch):
    records, sets, train = [decision(number) for number in range(10)], [], evaluation.train

    def watched(training, **options):
        sets.append({one.name for one in training})
        return train(training, **options)

    monkeypatch.setattr(evaluation, "train", watched)
    run = partial(labels.crossvalidate, records, "svc", layer="part")
    whole = run()
    curve = learning_curve(run, whole)
    assert [size for size, _score in curve] == [2, 4, 8] and curve[-1][1] == headline(whole)
    assert [len(one) for one in sets] == [8] * 5 + [4] * 5 + [2] * 5
    assert all(sets[fold] > sets[5 + fold] > sets[10 + fold] for fold in range(5))


@pytest.mark.parametrize(
    ("curve", "count", "answer"),
    [
        ([(8, 0.5), (16, 0.6)], 5, "yes"),
        ([(8, 0.6), (16, 0.61)], 50, "a little"),
        ([(8, 0.6), (16, 0.6)], 50, "no"),
        ([(8, 0.6), (16, 0.6)], 49, "unknown"),
        ([(7, 0.6), (15, 0.6)], 500, "unknown"),
        ([(8, 0.0), (16, 0.0)], 500, "unknown"),
    ],
)
def test_a_flat_curve_speaks_against_more_gold_only_where_there_is_enough(curve, count, answer):
    assert more_gold(curve, count)["answer"] == answer


def test_a_mean_of_labels_rests_on_the_rarest_that_the_gold_has():
    result = labels.crossvalidate(TRAIN, "majority", layer="part", scheme=SCHEME)
    assert examples(result) == 3 * len(TRAIN)  # facts; the merits are longer, and one label is unused


def test_calibration_agrees_with_scikit_learn():
    draw = np.random.default_rng(0)
    said = draw.choice([0.05, 0.2, 0.4, 0.6, 0.8, 0.95], 600)
    gold = (draw.random(600) < said**2).astype(int)
    strips = {"x": {"probability": said.tolist(), "gold": gold.tolist()}}
    found = calibration({"scores": [{"label": "x", "kind": "label"}], "documents": [{"labels": strips}]})
    shares, means = calibration_curve(gold, said, n_bins=20)
    assert np.array(found)[:, :2] == pytest.approx(np.column_stack([means, shares]))
