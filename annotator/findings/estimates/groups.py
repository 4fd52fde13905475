"""The estimate for one group of documents."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from annotator.findings.estimates.chances import used, within_group
from annotator.findings.estimates.evidence import Evidence, Flags, Floats, Indices
from segmenters.scoring.estimates import LEVEL, MIN_CODED, UNSEEN, Estimate, estimate
from segmenters.translation import gettext as _

MOST_UNREPRESENTED = 0.2  # of a group. Beyond it, there is no interval
# Of a group's sampled or its uncoded documents. Beyond it, a run does not treat the two alike.
MOST_LACKING = 0.05


class Figures(NamedTuple):
    corrected: Estimate
    gold_alone: Estimate
    model_alone: float | None
    sampled: int  # coded documents that stand for others
    exact: bool = False
    size_is_known: bool = True
    lacks_run: bool = False  # the run has too few of its documents to be used


@dataclass
class _Rows:
    """A group's documents. Of those that are coded, only `members` count."""

    coded: Flags
    used: Flags
    members: Flags
    gold: Floats
    chances: Floats
    least: float
    most: float

    @property
    def drawn(self) -> Flags:
        return self.used & self.members & (self.chances < 1)

    def estimate(self, predicted: Floats | None, gold: Floats) -> Estimate:
        lists: tuple[Any, ...] = predicted, np.where(self.used, gold, math.nan), self.chances
        return estimate(*lists)


def figures_of(
    evidence: Evidence, chances: Floats, at: Indices, belongs: Flags | None = None, guess: Flags | None = None
) -> Figures:
    """Among the documents `at`. Where only gold tells who `belongs`, the model may have a `guess`."""
    coded, gold, is_used = evidence.coded[at], evidence.gold[at], used(evidence)[at]
    members = coded & ~np.isnan(gold) & (True if belongs is None else belongs[at])
    own_chances, unrepresented = within_group(chances[at], is_used)
    least = -math.inf if evidence.least is None else evidence.least
    most = math.inf if evidence.most is None else evidence.most
    rows = _Rows(coded, is_used, members, gold, own_chances, least, most)

    predicted, in_run = evidence.predicted[at], evidence.in_run[at]
    guessed = in_run & ~np.isnan(predicted) & (True if guess is None else guess[at])
    typical = float(predicted[guessed].mean()) if guessed.any() else None
    model_alone = typical if belongs is None or guess is not None else None
    if coded.all():
        found = _exact(gold[members])
        return Figures(found, found, model_alone, 0, exact=bool(members.any()))

    lacks_run = bool(evidence.in_run.any()) and any(
        (part & ~in_run).sum() > max(1, MOST_LACKING * part.sum())
        for part in (~coded, is_used & (own_chances < 1))
    )
    size_is_known = belongs is None and bool((members == coded).all())
    if size_is_known:
        corrected = alone = _mean(rows, None)
        if typical is not None and not lacks_run:
            corrected = _mean(rows, np.where(guessed, predicted, typical))
    else:
        corrected = alone = _ratio(rows, None)
        if typical is not None and not lacks_run:
            corrected = _ratio(rows, np.where(guessed, predicted, math.nan))
    if unrepresented > MOST_UNREPRESENTED and corrected.low is not None:
        reason = _("A large part of this group had a low chance, and none of that part is coded.")
        corrected, alone = (_without_interval(one, reason) for one in (corrected, alone))
    return Figures(corrected, alone, model_alone, int(rows.drawn.sum()), False, size_is_known, lacks_run)


def _exact(values: Floats) -> Estimate:
    if not len(values):
        return Estimate(None, reason=_("The question applies to no coded document here."))
    mean = float(values.mean())
    return Estimate(mean, mean, mean, documents=len(values), coded=len(values))


def _without_interval(found: Estimate, reason: str) -> Estimate:
    return replace(found, low=None, high=None, reason=reason)


def _clipped(found: Estimate, least: float, most: float) -> Estimate:
    value, low, high = (
        None if one is None else min(max(one, least), most) for one in (found.value, found.low, found.high)
    )
    found = replace(found, value=value, low=low, high=high)
    if low is not None and low == high:
        return _without_interval(found, _("Gold from outside the sample contradicts the sample."))
    return found


def _unsampled() -> Estimate:
    return Estimate(None, reason=_("No coded document here comes from a random sample."))


def _mean(rows: _Rows, predicted: Floats | None) -> Estimate:
    """Every document of the group counts."""
    size, coded, known = len(rows.gold), int(rows.coded.sum()), float(rows.gold[rows.coded].sum())
    found = _unsampled() if coded and not rows.used.any() else rows.estimate(predicted, rows.gold)
    least, most = ((known + (size - coded) * end) / size for end in (rows.least, rows.most))
    return replace(_clipped(found, least, most), documents=size, coded=coded)


def _ratio(rows: _Rows, predicted: Floats | None) -> Estimate:
    """Only coding shows which documents count, so the mean is a ratio of two estimated totals.

    Its error is, to first order, that of the members' summed distance from it, divided by their number.
    """
    counted, coded = rows.used & rows.members, int(rows.members.sum())
    if not rows.members.any():
        return _exact(rows.gold[rows.members])
    if not counted.any():
        return replace(_unsampled(), coded=coded)
    weights = 1 / rows.chances[counted]
    size, ratio = float(weights.sum()), float(np.average(rows.gold[counted], weights=weights))
    distances = rows.estimate(
        None if predicted is None else np.nan_to_num(predicted - ratio),
        np.where(counted, rows.gold - ratio, 0).round(12),
    )
    if distances.value is None:
        return Estimate(None, reason=distances.reason, coded=coded)
    scale, drawn = len(rows.gold) / size, int(rows.drawn.sum())
    value = min(max(ratio + scale * distances.value, rows.least), rows.most)
    found = Estimate(value, documents=max(round(size), coded), coded=coded)
    if drawn < MIN_CODED:
        reason = _("An interval needs at least {needed} sampled and coded documents. There are {count}.")
        return replace(found, reason=reason.format(needed=MIN_CODED, count=drawn))

    from scipy import special

    # The estimator takes all coded documents to bear on the mean, but only the members do.
    weights = 1 / rows.chances[rows.drawn]
    effective = max(weights.sum() ** 2 / (weights @ weights), 3)
    side = (1 + LEVEL) / 2
    scale *= special.stdtrit(effective - 1, side) / special.ndtri(side)
    one_document = float(weights @ (weights - 1) / weights.sum() / size)
    varies = np.ptp(rows.gold[counted]) > 0
    if math.isfinite(rows.most - rows.least):
        worst = value - rows.least, rows.most - value
    elif varies:
        worst = (2 * float(rows.gold[counted].std()),) * 2
    else:
        return replace(found, reason=_("All coded documents have one value, so its spread is unknown."))
    ends = distances.low, distances.high
    margins = [scale * abs(end - distances.value) if varies and end is not None else 0 for end in ends]
    below, above = (
        float(max(margin + UNSEEN * one_document * error, -math.log(1 - LEVEL) * one_document * error))
        for margin, error in zip(margins, worst, strict=True)
    )
    found = replace(found, low=value - below, high=value + above, model_weight=distances.model_weight)
    return _clipped(found, rows.least, rows.most)
