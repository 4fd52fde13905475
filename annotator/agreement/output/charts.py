"""Where things go in the SVG charts. The templates draw them."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.utils.formats import number_format

from annotator.agreement.measuring.figures import Figure
from annotator.core.phrases import Phrase, translate

TOP, BOTTOM = 44, 284


class Axis:
    """A vertical axis that ends on round numbers."""

    def __init__(self, low: float, high: float) -> None:
        rough = (high - low or 1) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough - 1e-9)
        self.values = [
            round(n * step, 9) for n in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)
        ]

    def y(self, value: float) -> float:
        share = (value - self.values[0]) / (self.values[-1] - self.values[0] or 1)
        return round(BOTTOM - share * (BOTTOM - TOP), 1)

    @property
    def ticks(self) -> list[dict[str, Any]]:
        return [{"y": self.y(value), "text": number_format(f"{value:.10g}")} for value in self.values]


def caption(phrases: Sequence[Phrase], top: int) -> dict[str, Any]:
    """What a chart covers, for the foot of its file."""
    lines = textwrap.wrap(" ".join(translate(one.wording) for one in phrases), 130)
    return {
        "lines": [(line, top + 16 * at) for at, line in enumerate(lines, 1)],
        "height": top + 16 * len(lines) + 12,
    }


def box(values: list[float]) -> dict[str, Any]:
    """Tukey's box plot: interpolated quartiles, and whiskers to the last value within 1.5 box lengths."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    reach = 1.5 * (third - first)
    usual = [value for value in values if first - reach <= value <= third + reach]
    outliers = sorted(set(values) - set(usual))
    low, high = min(*usual, first), max(*usual, third)
    return {"low": low, "first": first, "median": median, "third": third, "high": high, "outliers": outliers}


def box_plots(distributions: Mapping[str, list[float]]) -> list[dict[str, Any]]:
    panels = []
    for at, (title, values) in enumerate(distributions.items()):
        panel: dict[str, Any] = {"title": title, "x": 300 * at, "count": len(values)}
        if values:
            axis, summary = Axis(min(0, *values), max(0, *values)), box(values)
            outliers = [axis.y(value) for value in summary.pop("outliers")]
            y = {name: axis.y(value) for name, value in summary.items()}
            panel |= {
                "ticks": axis.ticks,
                "y": y,
                "outliers": outliers,
                "median": number_format(
                    f"{summary['median']:.4g}"
                    if abs(summary["median"]) < 1000
                    else f"{summary['median']:.0f}"
                ),
            }
            panel["height"] = round(y["first"] - y["third"], 1)
        panels.append(panel)
    return panels


def across_rounds(
    rounds: Sequence[str], series: Sequence[tuple[str, str, Sequence[Figure]]]
) -> dict[str, Any]:
    """Lines with intervals. Each series is a title, a colour, and one figure for each round."""
    known = [one for _, _, rows in series for row in rows for one in row[:2] if one is not None]
    axis = Axis(min([0.8, *known]), 1)
    xs = [round(60 + 560 * (at + 0.5) / len(rounds)) for at in range(len(rounds))]
    lines = []
    for number, (title, colour, rows) in enumerate(series):
        shift = min(7, 100 / len(series)) * (
            number - (len(series) - 1) / 2
        )  # so that intervals do not hide each other
        points = [
            {
                "x": round(x + shift),
                "row": row,
                **{
                    k: axis.y(y)
                    for k, y in zip(("value", "low", "high"), row[:3], strict=True)
                    if y is not None
                },
            }
            for x, row in zip(xs, rows, strict=True)
            if row.value is not None
        ]
        lines.append({"title": title, "colour": colour, "points": points, "legend_y": TOP + 22 * number})
    height = max(330, TOP + 22 * len(series))
    return {
        "ticks": axis.ticks,
        "rounds": list(zip(rounds, xs, strict=True)),
        "lines": lines,
        "height": height,
    }
