"""The scores of label models as a table: text, CSV or LaTeX. Each takes results by model or method name."""

from collections.abc import Iterator, Mapping

from annotator.formats.tables.spreadsheet import csv_lines
from annotator.learning.management.command_line import aligned
from segmenters.labels.evaluation import Result
from segmenters.labels.scoring import MEASURES

Results = Mapping[str, Result]

_COUNTS = ("right", "extra", "missed", "sentences")
_HEADER = ["Model", "Label", "Precision", "Recall", "F1", "Accuracy"]
_LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def _cells(results: Results, counts: tuple[str, ...] = ()) -> Iterator[list[str]]:
    yield [*_HEADER, *map(str.capitalize, counts)]
    for name, result in results.items():
        for row in result["scores"]:
            shares = ("-" if row[key] is None else f"{row[key]:.3f}" for key in MEASURES)
            yield [name, row["label"], *shares, *(str(row[key]) for key in counts)]


def as_text(results: Results) -> str:
    return aligned(list(_cells(results, _COUNTS[:3]))) + "\n"


def as_csv(results: Results) -> str:
    keys = ("label", "kind", *MEASURES, *_COUNTS)
    rows = [[name, *(row[key] for key in keys)] for name in results for row in results[name]["scores"]]
    return "".join(csv_lines([["model", *keys], *rows]))


def as_latex(results: Results) -> str:
    """Needs no package."""
    header, *rows = (
        " & ".join(cell.translate(_LATEX_ESCAPES) for cell in line) + r" \\" for line in _cells(results)
    )
    lines = [r"\begin{tabular}{llrrrr}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
