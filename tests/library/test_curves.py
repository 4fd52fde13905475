"""Learning curves and calibration."""

from functools import partial

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from segmenters import labels
from segmenters.labels import evaluation
from segmenters.scoring.curves import calibration, headline, learning_curve
from tests.library.label_samples import decision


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


def test_calibration_agrees_with_scikit_learn():
    draw = np.random.default_rng(0)
    said = draw.choice([0.05, 0.2, 0.4, 0.6, 0.8, 0.95], 600)
    gold = (draw.random(600) < said**2).astype(int)
    strips = {"x": {"probability": said.tolist(), "gold": gold.tolist()}}
    found = calibration({"scores": [{"label": "x", "kind": "label"}], "documents": [{"labels": strips}]})
    shares, means = calibration_curve(gold, said, n_bins=20)
    assert np.array(found)[:, :2] == pytest.approx(np.column_stack([means, shares]))
