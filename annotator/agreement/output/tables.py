"""Reports as CSV, LaTeX and plain text. These are English, with decimal points."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext_lazy, override

from annotator.agreement.measuring.figures import Figure, Slice
from annotator.agreement.output import latex
from annotator.agreement.report import COLUMNS, Report
from annotator.core.web.filters import score
from annotator.formats.tables.spreadsheet import csv_lines

TITLES = {
    "strict_f1": gettext_lazy("Strict F1"),
    "lenient_f1": gettext_lazy("Lenient F1"),
    "link_strict_f1": gettext_lazy("Strict F1 of links"),
    "link_lenient_f1": gettext_lazy("Lenient F1 of links"),
    "fleiss_kappa": gettext_lazy("Fleiss’ κ"),
    "cohen_kappa": gettext_lazy("Cohen’s κ"),
    "gwet_ac1": gettext_lazy("Gwet’s AC1"),
    "krippendorff_alpha": gettext_lazy("Krippendorff’s α"),
    "unitizing_alpha": gettext_lazy("Unitizing α"),
    "boundary_similarity": gettext_lazy("Boundary similarity"),
    "observed_agreement": gettext_lazy("Observed agreement"),
}
_HEADS = ["Layer", "Label", "Sheets of", "Documents"]


def as_csv(reports: Sequence[Report]) -> Iterator[str]:
    yield from csv_lines([COLUMNS])
    for report in reports:
        yield from csv_lines(
            (row | {"pair": row["pair"] and " & ".join(row["pair"])}).values() for row in report.rows()
        )


def _sheets_of(where: Slice) -> str:
    pair, group = where.pair and " & ".join(where.pair), where.group and f"{where.group} suggestions"
    return ", ".join(filter(None, [where.round, pair, where.document, group])) or "overall"


def _with_interval(figure: Figure | None) -> str:
    if figure is None:
        return ""
    return score(figure.value) + (
        "" if figure.low is None else f" [{score(figure.low)}, {score(figure.high)}]"
    )


@override("en")
def _grid(reports: Sequence[Report]) -> tuple[list[list[str]], list[str]]:
    """A line for each slice and label with a column for each measure, and why some are undefined."""
    lines = [(report, line) for report in reports for line in report.lines()]
    used = {measure for _report, line in lines for measure in line.figures}
    measures = [measure for measure in TITLES if measure in used]
    grid = [[*_HEADS, *(str(TITLES[measure]) for measure in measures)]]
    for report, (subject, where, figures) in lines:
        documents = max(figure.documents for figure in figures.values())
        heads = [report.layer.name, report.subjects[subject].name or "", _sheets_of(where), str(documents)]
        grid.append([*heads, *(_with_interval(figures.get(measure)) for measure in measures)])
    reasons = (figure.reason for _report, line in lines for figure in line.figures.values())
    return grid, [reason for reason in dict.fromkeys(reasons) if reason]


def as_text(reports: Sequence[Report]) -> Iterator[str]:
    grid, reasons = _grid(reports)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for line in grid:
        yield "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() + "\n"
    yield from (f"– is undefined: {reason}\n" for reason in reasons)
    yield from (f"Overall in {report.layer.name}: {report.coverage}\n" for report in reports)


def as_latex(reports: Sequence[Report]) -> Iterator[str]:
    yield latex.PREAMBLE
    for report in reports:
        grid, reasons = _grid([report])
        caption = f"Agreement in the layer {report.layer.name}. Overall: {report.coverage} "
        caption += "Brackets hold 95% intervals." + (" A dash is undefined." if reasons else "")
        yield from latex.long_table(caption, [line[1:] for line in grid], text_columns=2)
