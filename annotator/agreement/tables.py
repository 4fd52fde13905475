"""The report's rows as CSV, LaTeX and plain text."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext_lazy, override

from annotator.agreement.report import COLUMNS, Row
from annotator.core.web.filters import score
from annotator.formats.tables.spreadsheet import csv_lines

TITLES = {
    "strict_f1": gettext_lazy("Strict F1"),
    "lenient_f1": gettext_lazy("Lenient F1"),
    "fleiss_kappa": gettext_lazy("Fleiss’ κ"),
    "cohen_kappa": gettext_lazy("Cohen’s κ"),
    "krippendorff_alpha": gettext_lazy("Krippendorff’s α"),
    "boundary_similarity": gettext_lazy("Boundary similarity"),
    "observed_agreement": gettext_lazy("Observed agreement"),
}
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"κ": r"$\kappa$", "α": r"$\alpha$", "’": "'", "–": "--", '"': "''"}
)


def as_csv(rows: Sequence[Row]) -> Iterator[str]:
    cells = ([" & ".join(row[c]) if c == "pair" and row[c] else row[c] for c in COLUMNS] for row in rows)
    return csv_lines([COLUMNS, *cells])


def _subject(row: Row) -> str:
    pair = row["pair"] and " & ".join(row["pair"])
    group = row["group"] and f"{row['group']} suggestions"
    return ", ".join(filter(None, [row["round"], pair, row["document"], group])) or "overall"


def _with_interval(row: Row) -> str:
    return score(row["value"]) + (
        "" if row["low"] is None else f" [{score(row['low'])}, {score(row['high'])}]"
    )


@override("en")  # files and the terminal are English, with decimal points
def _grid(rows: Sequence[Row]) -> list[list[str]]:
    """A line for each subject and label, and a column for each measure."""
    measures = [measure for measure in TITLES if any(row["measure"] == measure for row in rows)]
    lines: dict[tuple[str, ...], dict[str, Row]] = {}
    for row in rows:
        kind = next((column for column in ("round", "pair", "document", "group") if row[column]), "")
        lines.setdefault((kind, row["layer"], row["label"] or "", _subject(row)), {})[row["measure"]] = row
    grid = [["Layer", "Label", "Sheets of", "Documents", *(str(TITLES[measure]) for measure in measures)]]
    for (_, *subject), found in lines.items():
        documents = max(row["documents"] for row in found.values())
        grid.append(
            [*subject, str(documents), *(_with_interval(found[m]) if m in found else "" for m in measures)]
        )
    return grid


def as_text(rows: Sequence[Row]) -> Iterator[str]:
    grid = _grid(rows)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for line in grid:
        yield "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() + "\n"
    for reason in dict.fromkeys(row["reason"] for row in rows if row["reason"]):
        yield f"– is undefined: {reason}\n"


def as_latex(rows: Sequence[Row]) -> Iterator[str]:
    header, *body = (" & ".join(cell.translate(_LATEX) for cell in line) + " \\\\\n" for line in _grid(rows))
    columns = "lll" + "r" * (header.count(" & ") - 2)
    yield "% Needs \\usepackage{booktabs,longtable}. Brackets hold 95% intervals; -- is undefined.\n"
    yield f"\\begin{{longtable}}{{{columns}}}\n\\toprule\n{header}\\midrule\n\\endhead\n"
    yield from body
    yield "\\bottomrule\n\\end{longtable}\n"
