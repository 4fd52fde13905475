import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from annotator.agreement.output import tables
from annotator.agreement.report import MAX_TOLERANCE, build_report
from annotator.core import commands
from annotator.projects.access import operator_of
from segmenters.scoring.alignment import DEFAULT_TOLERANCE

FORMATS = {
    "text": tables.as_text,
    "json": lambda reports: [
        json.dumps([row for report in reports for row in report.rows()], ensure_ascii=False, indent=1),
        "\n",
    ],
    "csv": tables.as_csv,
    "latex": tables.as_latex,
}


class Command(commands.DatabaseCommand):
    help = "Print how well a project's annotators agree."
    only_reads = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--tolerance",
            metavar="K",
            type=int,
            default=DEFAULT_TOLERANCE,
            help="how many words apart boundaries may be and still agree leniently (default: %(default)s)",
        )
        parser.add_argument("--format", choices=FORMATS, default="text")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 <= options["tolerance"] <= MAX_TOLERANCE:
            raise CommandError(f"--tolerance must lie between 0 and {MAX_TOLERANCE}.")
        layers = operator_of(options["project"]).project.layers.all()
        # With no sheet at all, the sentence layer's rows still say why nothing is defined.
        annotated = layers.filter(sheets__isnull=False).distinct() or layers[:1]
        reports = [build_report(layer, options["tolerance"]) for layer in annotated]
        self.stdout.write("".join(FORMATS[options["format"]](reports)), ending="")
