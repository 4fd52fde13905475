"""The scores of label, span or field models as text, CSV or LaTeX. Each takes results by name."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from annotator.formats.tables.spreadsheet import csv_lines
from annotator.learning.management.command_line import aligned
from segmenters.labels.evaluation import Result
from segmenters.labels.scoring import MEASURES
from segmenters.method import LABELS
from segmenters.spans.evaluation import MEASURES as SPAN_MEASURES
from segmenters.text.scheme import FIELDS, SPANS

Results = Mapping[str, Result]


class _Columns(NamedTuple):
    measures: tuple[str, ...]
    counts: tuple[str, ...]  # not in LaTeX
    further: tuple[str, ...] = ()  # only in CSV


_COUNTS = ("right", "extra", "missed")
_COLUMNS = {
    LABELS: _Columns(MEASURES, _COUNTS, ("sentences",)),
    SPANS: _Columns((*SPAN_MEASURES[:3], "lenient_f1"), _COUNTS, SPAN_MEASURES[3:5]),
    FIELDS: _Columns(("measure", "value", "accuracy"), ("answers", "unanswered")),
}
_LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def _columns(results: Results) -> _Columns:
    return _COLUMNS[next((result.get("kind", LABELS) for result in results.values()), LABELS)]


def _cell(value: Any) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _cells(results: Results, keys: tuple[str, ...]) -> Iterator[list[str]]:
    yield ["Model", "Label", *(key.replace("_", " ").capitalize().replace("f1", "F1") for key in keys)]
    for name, result in results.items():
        for row in result["scores"]:
            yield [name, row["label"], *(_cell(row[key]) for key in keys)]


def as_text(results: Results) -> str:
    columns = _columns(results)
    return aligned(list(_cells(results, columns.measures + columns.counts))) + "\n"


def as_csv(results: Results) -> str:
    keys = ("label", "kind", *(key for group in _columns(results) for key in group))
    rows = [[name, *(row[key] for key in keys)] for name in results for row in results[name]["scores"]]
    return "".join(csv_lines([["model", *keys], *rows]))


def as_latex(results: Results) -> str:
    """Needs no package."""
    keys = _columns(results).measures
    header, *rows = (
        " & ".join(cell.translate(_LATEX_ESCAPES) for cell in line) + r" \\" for line in _cells(results, keys)
    )
    opening = r"\begin{tabular}{ll" + "r" * len(keys) + "}"
    lines = [opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
