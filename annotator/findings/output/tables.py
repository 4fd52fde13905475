"""An answer as rows: for the page, for scripts and CSV, and for LaTeX."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import override

from annotator.agreement.output import latex
from annotator.core.web.languages import thousands
from annotator.findings.estimates.answers import Answer, Group
from annotator.findings.estimates.gathering import Report
from annotator.findings.output import sentences
from annotator.findings.output.figures import interval, shown
from annotator.formats.tables.spreadsheet import csv_lines
from segmenters.scoring.estimates import Estimate

COLUMNS = ("kind", "group", "name", "documents", "coded", "waiting", "value", "low", "high")
COLUMNS += ("gold_only", "gold_low", "gold_high", "model_only", "reason")  # type: ignore[assignment]


class Line(NamedTuple):
    group: Group
    documents: str
    value: str
    interval: str
    gold: str
    gold_interval: str
    model: str


def lines_of(report: Report) -> list[Line]:
    is_share, found = report.evidence.is_share, []
    for group in (*report.answer.groups, report.answer.whole):
        corrected, gold, model, *_others = figures = group.figures
        size = thousands(corrected.documents)
        if not figures.size_is_known:
            size = _("about {count}").format(count=size) if corrected.documents else "–"
        cells = [
            cell
            for one in (corrected, gold)
            for cell in (shown(one.value, is_share), interval(one, is_share))
        ]
        found.append(Line(group, size, *cells, shown(model, is_share)))  # type: ignore[call-arg]
    return found


def rows_of(answer: Answer) -> list[dict[str, Any]]:
    def row(kind: str, group: str | None, found: Estimate, **others: Any) -> dict[str, Any]:
        own = {
            name: getattr(found, name) for name in ("documents", "coded", "value", "low", "high", "reason")
        }
        return dict.fromkeys(COLUMNS) | {"kind": kind, "group": group} | own | others

    rows = [
        row(
            "group" if one.levels else "whole",
            one.title if one.levels else None,
            one.figures.corrected,
            name=one.name if one.levels else None,
            waiting=one.waiting,
            gold_only=one.figures.gold_alone.value,
            gold_low=one.figures.gold_alone.low,
            gold_high=one.figures.gold_alone.high,
            model_only=one.figures.model_alone,
        )
        for one in (answer.whole, *answer.groups)
    ]
    if pair := answer.difference:
        rows.append(row("difference", f"{pair.second.title} less {pair.first.title}", pair.estimate))
    return rows + [
        row("trend", one.series.title if one.series else None, one.estimate) for one in answer.trends
    ]


def as_csv(answer: Answer) -> Iterator[str]:
    return csv_lines([COLUMNS, *(row.values() for row in rows_of(answer))])


def as_latex(report: Report) -> str:
    def cell(value: str, bounds: str) -> str:
        return f"{value} [{bounds}]" if bounds else value

    with override("en"):
        head = " / ".join(axis.title for axis in report.evidence.axes)
        rows = [[head, "Documents", "Coded", "Estimate", "Gold alone", "Model alone"]]
        for one in lines_of(report):
            counts = [one.documents, thousands(one.group.figures.corrected.coded)]
            values = [cell(one.value, one.interval), cell(one.gold, one.gold_interval), one.model]
            rows.append([one.group.title, *counts, *values])
        caption = [f"{report.title}. Brackets hold 95% intervals.", *sentences.threats(report)]
    rows = [[cell.replace("−", "–") for cell in row[: 6 if report.run else 4]] for row in rows]
    return latex.PREAMBLE + "".join(latex.long_table(" ".join(caption), rows, text_columns=1))
