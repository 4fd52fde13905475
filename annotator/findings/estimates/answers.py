"""From the evidence to an estimate for each group, a difference, a trend and a plan. No database."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from annotator.findings.estimates.chances import chances_of
from annotator.findings.estimates.evidence import Evidence, Flags, Floats, Level
from annotator.findings.estimates.groups import Figures, figures_of
from segmenters.scoring.estimates import Estimate, coded_for, combine
from segmenters.translation import gettext as _


class Group(NamedTuple):
    """The whole corpus has no levels."""

    places: tuple[int, ...]  # of its levels in the axes
    levels: tuple[Level, ...]
    figures: Figures
    waiting: int  # sampled and not coded

    @property
    def name(self) -> str:
        return " / ".join(level.name for level in self.levels)

    @property
    def title(self) -> str:
        return " / ".join(level.title for level in self.levels) or _("All documents")


class Difference(NamedTuple):
    first: Group
    second: Group
    estimate: Estimate  # the second less the first


class Trend(NamedTuple):
    series: Level | None  # of the second grouping
    estimate: Estimate  # the change with each year or unit
    groups: int
    left_out: int  # groups without an interval


@dataclass
class Answer:
    whole: Group
    groups: list[Group]
    difference: Difference | None
    trends: list[Trend]
    extremes: tuple[float, float] | None  # of a share, if all waiting documents turned out one way


def rows_of(evidence: Evidence, places: tuple[int, ...]) -> tuple[Flags, Flags | None, Flags | None]:
    """Who is in a group by their metadata, by gold, and by the model."""
    rows = np.ones(len(evidence.documents), dtype=bool)
    by_gold, by_model = [], []
    for axis, place in zip(evidence.axes, places, strict=False):
        if not axis.by_gold:
            rows &= axis.of == place
            continue
        by_gold.append(axis.of == place)
        if axis.predicted is not None:
            by_model.append(axis.predicted == place)
    belongs = np.all(by_gold, axis=0) if by_gold else None
    return rows, belongs, np.all(by_model, axis=0) if by_gold and len(by_model) == len(by_gold) else None


def _group(evidence: Evidence, chances: Floats, places: tuple[int, ...]) -> Group | None:
    rows, belongs, guess = rows_of(evidence, places)
    if places and not rows.any():
        return None
    levels = tuple(axis.levels[place] for axis, place in zip(evidence.axes, places, strict=False))
    figures = figures_of(evidence, chances, np.flatnonzero(rows), belongs, guess)
    return Group(places, levels, figures, int((evidence.waiting & rows).sum()) if belongs is None else 0)


def answer_to(evidence: Evidence, compare: tuple[str, str] | None = None) -> Answer:
    chances = chances_of(evidence)
    whole = _group(evidence, chances, ())
    assert whole
    every = product(*(range(len(axis.levels)) for axis in evidence.axes)) if evidence.axes else ()
    groups = [group for places in every if (group := _group(evidence, chances, places))]
    return Answer(whole, groups, _difference(groups, compare), _trends(groups), _extremes(evidence))


def _difference(groups: list[Group], compare: tuple[str, str] | None) -> Difference | None:
    by_name = {group.name: group for group in groups}
    if compare:
        pair = [by_name[name] for name in dict.fromkeys(compare) if name in by_name]
    else:
        pair = [group for group in groups if all(level.name for level in group.levels)]
    if len(pair) < 2:
        return None
    first, second = pair[0], pair[-1]
    return Difference(first, second, combine([first.figures.corrected, second.figures.corrected], [-1, 1]))


def _trends(groups: list[Group]) -> list[Trend]:
    """The slope of the least-squares line through the groups' values, each group counting once."""
    series: dict[tuple[Level, ...], list[Group]] = {}
    for group in groups:
        if group.levels[0].position is not None:
            series.setdefault(group.levels[1:], []).append(group)
    found = []
    for second, placed in series.items():
        if len(placed) < 3:
            continue
        usable = [group for group in placed if group.figures.corrected.low is not None]
        if len(usable) < 3:
            slope = Estimate(None, reason=_("A trend needs three groups with an interval."))
        else:
            positions = np.array([group.levels[0].position for group in usable], dtype=float)
            positions -= positions.mean()
            factors = (positions / (positions @ positions)).tolist()
            slope = combine([group.figures.corrected for group in usable], factors)
        found.append(Trend(second[0] if second else None, slope, len(usable), len(placed) - len(usable)))
    return found


def _extremes(evidence: Evidence) -> tuple[float, float] | None:
    if not evidence.is_share or not (waiting := evidence.waiting).any() or not evidence.coded.any():
        return None
    values = []
    for end in (0.0, 1.0):
        filled = replace(evidence, coded=evidence.coded | waiting, gold=np.where(waiting, end, evidence.gold))
        everyone = np.arange(len(waiting))
        values.append(figures_of(filled, chances_of(filled), everyone).corrected.value)
    low, high = values
    return None if low is None or high is None else (min(low, high), max(low, high))


def more_to_code(group: Group, whole: Group, margin: float) -> int | None:
    """About how many more, drawn from the whole corpus like the others, give this group ± `margin`."""
    found, sampled = group.figures.corrected, group.figures.sampled
    if group.figures.exact:
        return 0
    # Documents that count for themselves alone say nothing about how the margin shrinks.
    rest = replace(found, documents=found.documents - (found.coded - sampled), coded=sampled)
    if (needed := coded_for(rest, margin)) is None:
        return None
    return math.ceil((needed - sampled) * whole.figures.sampled / sampled)
