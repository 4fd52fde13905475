import json
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.utils import translation

from annotator.core import commands
from annotator.core.web.filters import percent, score
from annotator.projects.access import operator_of
from annotator.quality.profiles import PROFILES
from annotator.quality.report import LayerReport, annotated_layers, build

HEADS = ["Annotator", "Sheets", "Minutes", "Words/min", "Others", "Gold", "Checks", "Changed"]


def _as_text(report: LayerReport) -> Iterator[str]:
    table, remarks = [HEADS], list(report.excluded)
    for row in report.rows:
        own = row.profile.overall
        times = ["–" if value is None else f"{value:.0f}" for value in (row.minutes, own.words_a_minute)]
        scores = map(score, (own.with_others, own.with_gold, own.on_checks))
        table.append([row.person.name, str(row.sheets), *times, *scores, percent(own.changed)])
        remarks += [f"{row.person}: {warning.title}. {warning.evidence}" for warning in row.warnings]
        remarks += [f"{row.person} is excluded: {row.exclusion.reason}"] if row.exclusion else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield f"{report.layer.name} (agreement as {report.measure})"
    for name, *cells in table:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    yield from [*remarks, ""]


class Command(commands.DatabaseCommand):
    help = "Print each annotator's figures in each layer, with warnings about careless work."
    only_reads = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    @translation.override("en")
    def handle(self, *args: Any, **options: Any) -> None:
        layers = annotated_layers(operator_of(options["project"]))
        reports = [build(layer, PROFILES.work_out(layer, ()), ()) for layer in layers]
        if options["format"] == "json":
            rows = [row.plain() for report in reports for row in report.rows]
            self.stdout.write(json.dumps(rows, ensure_ascii=False, indent=1))
        else:
            lines = [line for report in reports for line in _as_text(report)]
            self.stdout.write("\n".join(lines) or "Nobody has a sheet in this project yet.")
