"""A finding as the files of a release, and its answer from those files alone."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from django.utils.translation import override

from annotator.findings.estimates.answers import Answer, answer_to
from annotator.findings.estimates.evidence import Axis, Evidence, Level
from annotator.findings.estimates.gathering import Report
from annotator.findings.output import methods, tables
from annotator.findings.output.chart import SIZES, chart_of
from annotator.findings.output.painting import painted
from annotator.findings.samples.describing import stratum_title
from annotator.formats.tables.spreadsheet import csv_lines

DESCRIPTION, DATA = "finding.json", "documents.csv"


class FrozenAxis(msgspec.Struct):
    title: str
    levels: list[Level]
    by_gold: bool


class Frozen(msgspec.Struct):
    name: str
    outcome: str
    layer: str
    sample: dict[str, Any] | None
    run: str | None
    least: float | None
    most: float | None
    groupings: list[FrozenAxis]
    compare: tuple[str, str] | None
    rows: list[dict[str, Any]]


def _sample(report: Report) -> dict[str, Any] | None:
    if (sample := report.sample) is None:
        return None
    strata = [
        {"title": stratum_title(sample, one), "documents": len(one.documents), "drawn": one.drawn}
        for one in sample.strata
    ]
    return {"name": sample.name, "seed": sample.seed, "method": sample.design.method, "strata": strata}


def _data(report: Report) -> Iterator[str]:
    names = dict(report.layer.project.documents.order_by().values_list("pk", "name"))
    columns = report.evidence.columns()
    cells = [
        np.where(np.isnan(one), None, one).tolist() if one.dtype == float else one.astype(int).tolist()  # type: ignore[call-overload]
        for one in columns.values()
    ]
    yield from csv_lines([["document", *columns]])
    yield from csv_lines(zip(map(names.get, report.evidence.documents.tolist()), *cells, strict=True))


@override("en")
def files_of(name: str, report: Report) -> dict[str, bytes]:
    evidence = report.evidence
    frozen = Frozen(
        name=name,
        outcome=report.title,
        layer=report.layer.name,
        sample=_sample(report),
        run=report.run.title if report.run else None,
        least=evidence.least,
        most=evidence.most,
        groupings=[FrozenAxis(axis.title, axis.levels, axis.by_gold) for axis in evidence.axes],
        compare=report.question.compare,
        rows=tables.rows_of(report.answer),
    )
    return {
        DESCRIPTION: msgspec.json.format(msgspec.json.encode(frozen), indent=1) + b"\n",
        DATA: "".join(_data(report)).encode(),
        "table.csv": "".join(tables.as_csv(report.answer)).encode(),
        "plot.svg": painted(chart_of(report, SIZES["page"]), "svg"),
        "methods.txt": methods.as_text(report).encode(),
    }


def recomputed(description: bytes, data: bytes) -> tuple[Frozen, Answer]:
    frozen = msgspec.json.decode(description, type=Frozen)
    head, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
    columns = {
        name: np.array([row[at] or "nan" for row in rows], float) for at, name in enumerate(head) if at
    }
    whole = {
        name: column.astype(np.intp) for name, column in columns.items() if name not in ("gold", "predicted")
    }
    axes = [
        Axis(one.title, one.levels, whole[f"group_{at}"], one.by_gold, whole.get(f"predicted_group_{at}"))
        for at, one in enumerate(frozen.groupings, 1)
    ]
    evidence = Evidence(
        documents=np.arange(len(rows)),
        strata=whole["stratum"],
        roles=whole["role"],
        coded=whole["coded"] == 1,
        gold=columns["gold"],
        in_run=whole["in_run"] == 1,
        predicted=columns["predicted"],
        axes=axes,
        least=frozen.least,
        most=frozen.most,
    )
    return frozen, answer_to(evidence, frozen.compare)
