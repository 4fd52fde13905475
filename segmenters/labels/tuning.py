"""From scores to decisions and to probabilities that can be taken at their word, by held-out folds."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.metrics import f1_score, precision_recall_curve

from segmenters.labels.classifier import Judgement
from segmenters.labels.target import Flags, Floats, Target
from segmenters.text.words import Ints

FEWEST_TO_TUNE = 10  # sentences with a label; a threshold from fewer is noise
_NEARLY = 0.95  # of the best F1


def best_scale(scores: Floats, classes: Ints) -> float:
    """The factor with which the softmax of these scores fits the classes best."""
    rows = np.arange(len(classes))
    return minimize_scalar(
        lambda scale: -log_softmax(scale * scores, axis=1)[rows, classes].clip(min=-10).mean(),
        bounds=(0.5, 2),
        method="bounded",
    ).x


def best_threshold(probabilities: Floats, gold: Flags | Ints) -> float:
    """The one that gives the best F1."""
    if gold.sum() < FEWEST_TO_TUNE:
        return 0.5
    precision, recall, thresholds = precision_recall_curve(gold, probabilities)
    best = int((precision * recall / (precision + recall + 1e-9))[:-1].argmax())
    # Halfway to the next sentence below, which matters where the classes lie far apart.
    return float(thresholds[best] + thresholds[max(best - 1, 0)]) / 2


def steady_threshold(probabilities: Floats, gold: Flags | Ints) -> float:
    """Half the best F1, which is the best threshold for calibrated probabilities (Lipton et al. 2014).

    The place of the best F1 moves by chance from sample to sample, as the curve is flat there. It serves only
    where the half does clearly worse, as when little gold leaves all probabilities near the label's share.
    """
    best = best_threshold(probabilities, gold)
    if gold.sum() < FEWEST_TO_TUNE:
        return best
    f1 = float(f1_score(gold, probabilities >= best))
    return f1 / 2 if f1_score(gold, probabilities >= f1 / 2) >= _NEARLY * f1 else best


def several_labels(probabilities: Floats, thresholds: Floats, count: int) -> Flags:
    """The last column, "any label", decides whether.

    A sentence then gets those of the first `count` that reach their threshold, or else the nearest.
    """
    reached = probabilities / thresholds
    own = reached[:, :count]
    return (own >= np.minimum(own.max(axis=1, keepdims=True), 1)) & (reached[:, -1:] >= 1)


def decide(target: Target, scores: list[Floats], favour: Floats, thresholds: Floats) -> Judgement:
    """From the scores of a single choice and its favour, or those of each question and their thresholds."""
    found = [softmax(one, axis=1) for one in scores]
    if target.single:
        return found[0][:, :-1], target.flags((scores[0] + favour).argmax(axis=1))
    count, probabilities = len(target.labels), np.column_stack([both[:, 1] for both in found])
    return probabilities[:, :count], several_labels(probabilities, thresholds, count)
