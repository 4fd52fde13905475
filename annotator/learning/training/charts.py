"""Coordinates for the learning curve and for the strips of the error analysis."""

from collections.abc import Sequence
from typing import Any

from segmenters.method import Point

_LEFT, _WIDTH, _BOTTOM, _HEIGHT = 60, 340, 170, 140
_MUCH_GAIN, _SOME_GAIN = 0.02, 0.005  # in the score, from a doubling of the gold
# With fewer, a flat curve is chance, or the method has not yet begun to learn.
_FEWEST_DOCUMENTS, _FEWEST_EXAMPLES = 16, 50


def curves(points: Sequence[Point]) -> list[dict[str, Any]]:
    """A plot for each measure that the method reported at least twice."""
    plots = []
    for measure in ("loss", "f1"):
        pairs = [(point["step"], point[measure]) for point in points if measure in point]
        if len(pairs) < 2:
            continue
        steps, values = zip(*pairs, strict=True)
        first, last, low, high = min(steps), max(steps), min(values), max(values)
        line = " ".join(
            f"{_LEFT + _WIDTH * (step - first) / (last - first or 1):.1f},"
            f"{_BOTTOM - _HEIGHT * (value - low) / (high - low or 1):.1f}"
            for step, value in pairs
        )
        plots.append(
            {"measure": measure, "line": line, "first": first, "last": last, "low": low, "high": high}
        )
    return plots


def _bars(values: Sequence[float], bottom: int, height: int) -> str:
    return "".join(
        f"M{at} {bottom}v-{height * value:.1f}h1V{bottom}z" for at, value in enumerate(values) if value
    )


def strip_errors(document: dict[str, Any], label: str) -> int:
    strips = document["labels"][label]
    return sum(gold != said for gold, said in zip(strips["gold"], strips["predicted"], strict=True))


def strips(document: dict[str, Any], label: str) -> dict[str, Any]:
    """One unit of width for each sentence."""
    found = document["labels"][label]
    return {
        "name": document["name"],
        "errors": strip_errors(document, label),
        "gold": _bars(found["gold"], 20, 20),
        "probability": _bars(found["probability"], 64, 40),
        "predicted": _bars(found["predicted"], 88, 20),
        "sentences": [
            (span[0], sure) for span, sure in zip(document["sentences"], found["probability"], strict=True)
        ],
    }


def more_gold(curve: Sequence[tuple[int, float]], examples: int) -> dict[str, Any]:
    """A learning curve, a step for each doubling, and what the last one gained."""
    if len(curve) < 2:
        return {"answer": "unknown"}
    (half, before), (most, score) = curve[-2:]
    gain = score - before
    answer = "yes" if gain >= _MUCH_GAIN else "a little" if gain >= _SOME_GAIN else "no"
    points = [
        (round(_LEFT + _WIDTH * (at + 0.5) / len(curve)), round(_BOTTOM - _HEIGHT * value), size, value)
        for at, (size, value) in enumerate(curve)
    ]
    found = {"half": half, "before": before, "most": most, "score": score, "points": points}
    can_tell = most >= _FEWEST_DOCUMENTS and examples >= _FEWEST_EXAMPLES and score > 0
    return found | {"answer": answer if can_tell or answer == "yes" else "unknown"}


def reliability(bands: Sequence[tuple[float, float, int]]) -> list[tuple[int, int, float, float, int]]:
    return [
        (round(_LEFT + _WIDTH * said), round(_BOTTOM - _HEIGHT * gold), said, gold, count)
        for said, gold, count in bands
    ]
