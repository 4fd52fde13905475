"""The mean that gold would have over a whole corpus, from a coded sample and a model's predictions.

The value is prediction-powered (Angelopoulos et al. 2023, with the weight on the model of PPI++), which on
a finite corpus is the regression estimator of survey sampling. docs/estimates.md explains the interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmenters.errors import SatzwerkError
from segmenters.translation import gettext as _

Floats = NDArray[np.float64]

MIN_CODED = 10  # for an interval
MAX_MODEL_WEIGHT = 2.0  # above 1, it scales up a model that counts too few
UNSEEN = 0.4  # documents with the worst error, which the sample is taken to have missed
LEVEL = 0.95


@dataclass(frozen=True)
class Estimate:
    """`reason` says why a value or an interval is missing."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    documents: int = 0
    coded: int = 0
    model_only: float | None = None
    gold_only: float | None = None
    model_weight: float = 0  # 0: the model told nothing about gold


def _numbers(values: Sequence[float | None], count: int) -> Floats:
    try:
        found = np.array(values, dtype=np.float64)  # None becomes NaN
    except (TypeError, ValueError):
        found = np.array(math.inf)
    if found.shape != (count,) or np.isinf(found).any():
        raise SatzwerkError(
            _("An estimate needs one finite number, or None, for each document in each list.")
        )
    return found


def estimate(
    predicted: Sequence[float] | None,
    gold: Sequence[float | None],
    chances: Sequence[float | None] | None = None,
) -> Estimate:
    """`gold` is None where nobody coded a document, and `predicted` as a whole where there is no model.

    `chances` are those of being sampled; without them the sample is a simple random one. A coded document
    with the chance 1, such as one that was picked by hand, counts for itself alone.
    """
    count = len(gold)
    truth = _numbers(gold, count)
    guess = np.zeros(count) if predicted is None else _numbers(predicted, count)
    coded = ~np.isnan(truth)
    chance = np.full(count, coded.sum() / max(count, 1)) if chances is None else _numbers(chances, count)
    if np.isnan(guess).any():
        raise SatzwerkError(_("The model needs a prediction for every document."))
    if not ((chance[coded] > 0) & (chance[coded] <= 1)).all():
        raise SatzwerkError(_("A coded document's chance of being sampled lies above 0 and at most at 1."))
    model_only = float(guess.mean()) if predicted is not None and count else None
    found = _corrected(guess, truth, chance)
    alone = found if predicted is None else _corrected(np.zeros(count), truth, chance)
    return replace(
        found, documents=count, coded=int(coded.sum()), model_only=model_only, gold_only=alone.value
    )


def _corrected(guess: Floats, truth: Floats, chance: Floats) -> Estimate:
    coded = ~np.isnan(truth)
    if not coded.any():
        return Estimate(None, reason=_("No document here is coded."))
    if coded.all():
        return Estimate(*[float(truth.mean())] * 3)  # type: ignore[arg-type]
    certain = coded & (chance == 1)
    drawn = coded & ~certain
    if not drawn.any():
        return Estimate(None, reason=_("No coded document here comes from a random sample."))
    if (chance[~coded] == 0).any():
        return Estimate(None, reason=_("Some documents here had no chance of being sampled."))
    *of_the_rest, model_weight = _from_sample(guess[~certain], guess[drawn], truth[drawn], 1 / chance[drawn])
    totals = truth[certain].sum() + (~certain).sum() * np.array(of_the_rest)
    # The coded documents are known, and the others cannot lie outside the outcome's range.
    seen, known = np.concatenate([guess, truth[coded]]), truth[coded].sum()
    least = known if truth[coded].min() >= 0 else -math.inf
    most = known + (~coded).sum() if truth[coded].min() >= 0 and seen.max() <= 1 else math.inf
    value, low, high = (totals.clip(least, most) / len(truth)).tolist()
    if drawn.sum() < MIN_CODED:
        reason = _("An interval needs at least {needed} sampled and coded documents. There are {count}.")
        return Estimate(value, reason=reason.format(needed=MIN_CODED, count=drawn.sum()))
    if low == high:
        return Estimate(value, reason=_("All coded documents have one value, so its spread is unknown."))
    return Estimate(value, low, high, model_weight=model_weight)


def _from_sample(everywhere: Floats, guess: Floats, truth: Floats, weights: Floats) -> tuple[float, ...]:
    """The mean, its bounds, and the weight on the model. `everywhere` are the predictions for all."""
    shares = weights / weights.sum()
    unsampled = (1 - 1 / (shares * len(everywhere))).clip(0.05, 1)  # the correction for a finite corpus
    centred, spread = guess - shares @ guess, math.sqrt(shares @ (truth - shares @ truth) ** 2)
    variance = shares @ centred**2
    informs = len(truth) >= MIN_CODED and variance > 1e-12 * (1 + shares @ guess**2)
    slope = float(shares @ (centred * truth) / variance) if informs else 0.0
    model_weight = min(max(slope, 0.0), MAX_MODEL_WEIGHT)
    errors = truth - model_weight * guess
    bias = shares @ errors
    value = model_weight * everywhere.mean() + bias

    # What each document adds to the estimate's error. A fitted weight makes errors look too small.
    leverage, calibration = shares.copy(), 1.0
    if 0 < slope < MAX_MODEL_WEIGHT:
        leverage += shares * centred**2 / variance
        calibration = 1 + (everywhere.mean() - shares @ guess) * centred / variance
    parts = shares * calibration * (errors - bias) * np.sqrt(unsampled / (1 - leverage).clip(0.25))

    worst = (2 * spread, 2 * spread)
    if np.isin(truth, (0, 1)).all():
        worst = (model_weight * everywhere.max() + bias, 1 - model_weight * everywhere.min() - bias)
    one_document = float(shares @ (shares * unsampled))
    below, above = (
        _margin(sign * parts, one_document * max(size, 0), 1 / (shares @ shares))
        for sign, size in zip((-1, 1), worst, strict=True)
    )
    return value, value - below, value + above, model_weight


def _margin(parts: Floats, unseen: float, size: float) -> float:
    """How far above the estimate the truth may lie. `unseen` is what one more bad document would add.

    Errors are few and lopsided, and a sample often shows none, so a normal interval would be too short.
    """
    from scipy import special

    variance = float(parts @ parts) + UNSEEN * unseen**2
    if variance < 1e-24:
        return 0.0
    skew = 2 * float((parts**3).sum() + UNSEEN * unseen**3) / variance**1.5
    side = (1 + LEVEL) / 2
    small_sample = special.stdtrit(max(size - 1, 2), side) / special.ndtri(side)
    shape = 4 / max(skew**2, 1e-8)  # of the gamma distribution with that skew
    quantile = abs(special.gammaincinv(shape, side if skew > 0 else 1 - side) - shape) / math.sqrt(shape)
    margin = UNSEEN * unseen + small_sample * quantile * math.sqrt(variance)
    return float(max(margin, -math.log(1 - LEVEL) * unseen))  # the rule of three


def combine(estimates: Sequence[Estimate], factors: Sequence[float]) -> Estimate:
    """A weighted sum over separate groups, such as a difference or a trend (MOVER, Zou and Donner 2008)."""
    terms = [(one, factor) for one, factor in zip(estimates, factors, strict=True) if factor]
    counts = {
        "documents": sum(one.documents for one in estimates),
        "coded": sum(one.coded for one in estimates),
    }
    reason = next((one.reason for one, _factor in terms if one.low is None), None)
    value, below, above = 0.0, 0.0, 0.0
    for one, factor in terms:
        if one.value is None:
            return Estimate(None, reason=one.reason, **counts)
        value += factor * one.value
        if one.low is not None and one.high is not None:
            lower, upper = sorted(factor * (bound - one.value) for bound in (one.low, one.high))
            below, above = below + lower**2, above + upper**2
    if reason:
        return Estimate(value, reason=reason, **counts)
    return Estimate(value, value - math.sqrt(below), value + math.sqrt(above), None, **counts)


def coded_for(found: Estimate, margin: float) -> int | None:
    """About how many documents have to be coded in all for an interval of ± `margin`."""
    if found.low is None or found.high is None:
        return None
    if (now := (found.high - found.low) / 2) <= margin:
        return found.coded
    # The squared margin is in proportion to 1 / coded - 1 / documents.
    return math.ceil(
        1 / ((margin / now) ** 2 * (1 / found.coded - 1 / found.documents) + 1 / found.documents)
    )
