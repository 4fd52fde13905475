"""Putting documents into groups, by metadata or by a field of a coding form."""

import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from annotator.annotation.blindness import Sight
from annotator.core.errors import Conflict, Refused
from annotator.curation.filtering import keys_of, values_of
from annotator.documents.filters import Condition
from annotator.documents.metadata import DATE, NUMBER
from annotator.findings.estimates.evidence import UNKNOWN, Axis, Floats, Indices, Level
from annotator.findings.estimates.outcomes import grouping_fields, outcomes_of
from annotator.findings.estimates.question import Grouping
from annotator.kinds.summaries import Summary
from annotator.learning.applying.summaries import numbers
from annotator.learning.models import Run
from annotator.projects.models import Layer

MAX_LEVELS = 200
SEVERAL = "(several)"
_EPOCH = datetime.date(1970, 1, 1).toordinal()


def rows_of(query: QuerySet[Any, Any]) -> list[Any]:
    """Plain values, without the ORM's cost for each of 100,000 rows."""
    with connection.cursor() as cursor:
        cursor.execute(*query.order_by().query.sql_with_params())
        return cursor.fetchall()


def spread(documents: Indices, values: Mapping[int, Any], empty: Any) -> NDArray[Any]:
    """The values in the order of `documents`, of the type of `empty`."""
    return np.array([values.get(pk, empty) for pk in documents.tolist()], dtype=type(empty))


def _no_value() -> Level:
    return Level("", _("No value"))


def _plain(number: float) -> str:
    return f"{number:.15g}"


def _too_many(count: int, key: str) -> None:
    if count > MAX_LEVELS:
        message = _("“{key}” has {count} different values. Choose another key, or join numbers into periods.")
        raise Refused(message.format(key=key, count=count))


def _periods(values: Floats, grouping: Grouping) -> tuple[Indices, list[tuple[Level, float, float]]]:
    """Each value's period, and each period with its least and greatest value."""
    if starts := sorted(set(grouping.starts)):
        edges = np.array([-math.inf, *starts, math.inf])
        first = edges[np.searchsorted(starts, values, side="right")]
    else:
        first = np.floor(values / grouping.width) * grouping.width if grouping.width else values
    firsts, places = np.unique(first, return_inverse=True)
    _too_many(len(firsts), grouping.key)
    whole, periods = bool((values == values.round()).all()), []
    for at, start in enumerate(firsts.tolist()):
        inside = values[places == at]
        low, high = float(inside.min()), float(inside.max())
        ends = [low, high]
        if whole and (starts or grouping.width):  # a period is named in full, as far as the corpus reaches
            following = edges[edges > start][0] if starts else start + grouping.width
            ends = [max(start, values.min()), min(following - 1, values.max())]
        title = "–".join(map(_plain, dict.fromkeys(ends)))
        periods.append((Level(_plain(start), title, float(inside.mean())), low, high))
    return places, periods


def by_metadata(sight: Sight, documents: Indices, grouping: Grouping) -> Axis:
    """A date counts by its year. Documents with several values form a group of their own."""
    if (key := grouping.key) not in keys_of(sight):
        raise Conflict(_("No document has the metadata “{key}”.").format(key=key), "gone")
    values, of = values_of(sight, key), np.full(len(documents), UNKNOWN)
    several = np.isin(documents, [pk for (pk,) in rows_of(values.filter(position=1).values_list("document"))])
    levels: dict[str, Level] = {}
    conditions: list[Condition | None] = []

    def add(level: Level, members: NDArray[Any], condition: Condition | None) -> None:
        name = level.name if level.name not in levels else f"{level.name} ({len(levels)})"
        of[members], levels[name] = len(levels), level._replace(name=name)
        conditions.append(condition)

    plain, days = (
        spread(documents, dict(rows_of(values.filter(type=kind).values_list("document", "number"))), math.nan)
        for kind in (NUMBER, DATE)
    )
    dated = ~np.isnan(days)
    plain[dated] = (days[dated] - _EPOCH).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    if len(numbered := np.flatnonzero(~np.isnan(plain) & ~several)):
        places, periods = _periods(plain[numbered], grouping)
        for at, (level, low, high) in enumerate(periods):
            ends: Any = (f"{low:04.0f}-01-01", f"{high:04.0f}-12-31") if dated.any() else (low, high)
            add(level, numbered[places == at], Condition(key, low=ends[0], high=ends[1]))

    if texts := dict(rows_of(values.filter(type__gt=DATE).values_list("document", "text"))):
        distinct = sorted(set(texts.values()), key=lambda text: (text.casefold(), text))
        index = {text: at for at, text in enumerate(distinct)}
        places = spread(documents, {pk: index[text] for pk, text in texts.items()}, UNKNOWN)
        places[several] = UNKNOWN
        _too_many(len(present := np.unique(places[places != UNKNOWN])), key)
        for at in present:
            add(Level(distinct[at], distinct[at]), places == at, Condition(key, any_of=(distinct[at],)))
    if several.any():
        add(Level(SEVERAL, _("Several values")), several, None)
    if (of == UNKNOWN).any():
        add(_no_value(), of == UNKNOWN, Condition(key, missing=True))
    return Axis(key, list(levels.values()), of, conditions=conditions)


def by_field(
    sight: Sight, documents: Indices, layer: Layer, field: int, golds: Mapping[int, Summary], run: Run | None
) -> Axis:
    """Known for coded documents only. "Cannot tell" and "no value" are groups once somebody has them."""
    title = grouping_fields(layer)[field]
    answers = [one for one in outcomes_of(layer) if one.label == field]
    chosen = {
        pk: next((at for at, one in enumerate(answers) if one.of(summary)), len(answers))
        for pk, summary in golds.items()
    }
    every = [Level(one.key, one.title.removeprefix(f"{title}: ")) for one in answers] + [_no_value()]
    of = spread(documents, chosen, UNKNOWN)
    kept = sorted(
        {at for at, one in enumerate(answers) if one.option is not None} | {*of[of != UNKNOWN].tolist()}
    )
    renumbered = np.full(len(every) + 1, UNKNOWN)  # the last place keeps UNKNOWN as it is
    renumbered[kept] = range(len(kept))
    axis = Axis(title, [every[at] for at in kept], renumbered[of], by_gold=True)
    if run and run.layer_id == layer.pk:
        guessed = np.full(len(documents), len(answers))
        for at, one in enumerate(answers):
            guessed[spread(documents, numbers(sight, run, one), math.nan) == 1] = at
        axis.predicted = renumbered[guessed]
    return axis
