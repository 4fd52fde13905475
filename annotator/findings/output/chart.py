"""The plot of a finding, as plain shapes. A template draws them as SVG, and `painting` as PNG and PDF."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotator.agreement.output.charts import Axis
from annotator.findings.estimates.answers import Group
from annotator.findings.estimates.gathering import Report
from annotator.findings.output.figures import interval, shown
from segmenters.scoring.estimates import Estimate

Point = tuple[float, float]

# For paper. On a page, findings.css replaces them by name, also for dark mode.
COLOURS = {"ink": "#222222", "grid": "#dddddd", "muted": "#666666"} | {
    f"series-{at}": colour
    for at, colour in enumerate(
        ["#1f5a94", "#c2500a", "#00785a", "#a8447c", "#8a6a00", "#5b47b0", "#0b7f9e", "#444444"]
    )
}
_MARKERS = [(20, 0), (4, 45), (3, 0), (4, 0), (3, 180), (5, 0), (3, 90), (3, 270)]  # corners and rotation
_LETTER = 0.6  # of the font's size: about a character's width
_SLANT = 40  # degrees, of names that do not fit side by side


class Size(NamedTuple):
    """In points."""

    width: float
    height: float  # of the plotting area
    font: float


SIZES = {
    "screen": Size(860, 280, 13),
    "column": Size(85 / 25.4 * 72, 125, 7),
    "page": Size(175 / 25.4 * 72, 190, 8),
}


class Shape(NamedTuple):
    points: list[Point]
    colour: str
    closed: bool = False
    filled: bool = False
    width: float = 1  # of its line

    @property
    def path(self) -> str:
        return "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in self.points) + "Z" * self.closed

    @property
    def paint(self) -> str:
        return COLOURS[self.colour]


class Text(NamedTuple):
    x: float
    y: float  # of its baseline
    text: str
    anchor: str = "start"
    slant: int = 0


class Area(NamedTuple):
    """What a click on a group's points hits."""

    x: float
    y: float
    width: float
    height: float
    group: Group
    title: str


@dataclass
class Chart:
    title: str
    size: Size
    height: float = 0
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    has_points: bool = False


class _Series(NamedTuple):
    title: str
    colour: str
    marker: int
    filled: bool
    points: list[tuple[Group, Estimate]]


def _series(report: Report, groups: list[Group]) -> list[_Series]:
    corrected = [(one, one.figures.corrected) for one in groups]
    if len(report.evidence.axes) == 2 and report.answer.groups:
        return [
            _Series(
                level.title, f"series-{at}", at, True, [one for one in corrected if one[0].places[1] == at]
            )
            for at, level in enumerate(report.evidence.axes[1].levels)
        ]
    exact = report.answer.whole.figures.exact
    found = [_Series(_("Gold") if exact else _("Estimate with 95% interval"), "series-0", 0, True, corrected)]
    if report.run and not exact:
        found.append(
            _Series(_("Gold alone"), "muted", 1, False, [(one, one.figures.gold_alone) for one in groups])
        )
    if modelled := [
        (one, Estimate(value)) for one in groups if (value := one.figures.model_alone) is not None
    ]:
        found.append(_Series(_("Model alone"), "series-1", 2, False, modelled))
    return found


def _marker(series: _Series, x: float, y: float, font: float) -> Shape:
    corners, turn = _MARKERS[series.marker]
    radius = font * (0.32 if corners > 5 else 0.4)
    angles = (math.radians(turn + 360 * at / corners) for at in range(corners))
    points = [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]
    return Shape(points, series.colour, True, series.filled, font / 10)


def _shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _head(chart: Chart, series: list[_Series]) -> float:
    """Title and legend. Returns where they end."""
    width, _height, font = chart.size
    y = 0.4 * font
    for line in textwrap.wrap(chart.title, int(width / font / _LETTER) - 2):
        y += 1.3 * font
        chart.texts.append(Text(font, y, line))
    x, y = font, y + 1.7 * font
    for one in series:
        title = _shortened(one.title, 40)
        needed = font * (2.6 + _LETTER * len(title))
        if x + needed > width + font and x > font:
            x, y = font, y + 1.4 * font
        chart.shapes.append(_marker(one, x + 0.4 * font, y - 0.35 * font, font))
        chart.texts.append(Text(x + 1.2 * font, y, title))
        x += needed
    return y + 1.5 * font


def chart_of(report: Report, size: Size) -> Chart:
    axes, is_share, font = report.evidence.axes, report.evidence.is_share, size.font
    groups = report.answer.groups or [report.answer.whole]
    series, chart = _series(report, groups), Chart(report.title, size)
    top = _head(chart, series)
    bottom, unit = top + size.height, 100 if is_share else 1
    ends = [
        unit * end
        for one in series
        for _group, at in one.points
        for end in (at.value, at.low, at.high)
        if end
    ]
    scale = Axis(min([0, *ends]), max([0, *ends]) if ends else unit)

    def y_of(value: float) -> float:
        return bottom - size.height * (unit * value - scale.values[0]) / (scale.values[-1] - scale.values[0])

    ticks = [number_format(f"{value:.10g}") for value in scale.values]
    ticks = [_("{number}%").format(number=tick) for tick in ticks] if is_share else ticks
    levels = axes[0].levels if report.answer.groups else []
    names = [_shortened(level.title, 28) for level in levels] or [groups[0].title]
    left, right = font * (1.8 + _LETTER * max(map(len, ticks))), size.width - font
    longest = font * _LETTER * max(map(len, names))
    if slanted := longest + font / 2 > (right - left) / len(names):
        left = max(left, font * _LETTER * len(names[0]) * math.cos(math.radians(_SLANT)))
    slot = (right - left) / len(names)
    for value, tick in zip(scale.values, ticks, strict=True):
        y = y_of(value / unit)
        chart.shapes.append(Shape([(left, y), (right, y)], "grid" if value else "muted", width=font / 16))
        chart.texts.append(Text(left - 0.5 * font, y + 0.35 * font, tick, "end"))
    every = math.ceil(1.7 * font / slot) if slanted else 1
    for at in range(0, len(names), every):
        where = left + slot * (at + 0.5), bottom + 1.4 * font
        chart.texts.append(Text(*where, names[at], *(("end", _SLANT) if slanted else ("middle", 0))))
    chart.height = bottom + 2.2 * font + slanted * longest * math.sin(math.radians(_SLANT))
    if levels:
        chart.texts.append(
            Text((left + right) / 2, chart.height + 0.8 * font, _shortened(axes[0].title, 40), "middle")
        )
        chart.height += 1.6 * font

    step = min(1.2 * font, 0.8 * slot / len(series))
    for number, one in enumerate(series):
        for group, found in one.points:
            middle = left + slot * (group.places[0] + 0.5 if group.places else 0.5)
            x = middle + step * (number - (len(series) - 1) / 2)
            if found.low is not None and found.high is not None and found.low < found.high:
                ends_at = [(x, y_of(found.low)), (x, y_of(found.high))]
                chart.shapes.append(Shape(ends_at, one.colour, width=font / (5 if one.filled else 10)))
            if found.value is not None:
                chart.shapes.append(_marker(one, x, y_of(found.value), font))
                chart.has_points = True
            if one.filled:
                title = f"{group.title}: {shown(found.value, is_share)} {interval(found, is_share)}".strip()
                centre, width = (x, step) if len(axes) == 2 else (middle, slot)
                chart.areas.append(
                    Area(centre - width / 2, top - font / 2, width, size.height + font, group, title)
                )
    return chart
