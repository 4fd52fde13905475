import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core import commands
from annotator.exchange.exports.records import export, left_out
from annotator.formats.writing import FORMATS
from annotator.projects.access import operator_of


class Command(commands.DatabaseCommand):
    help = "Export a project's final gold."
    only_reads = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("--format", choices=FORMATS, default="jsonl")
        parser.add_argument(
            "--output", metavar="PATH", default="-", help="a file; standard output by default"
        )
        parser.add_argument(
            "--annotators", action="store_true", help="add the finished sheets, under pseudonyms"
        )
        parser.add_argument("--all", action="store_true", help="add the documents without gold")
        parser.add_argument("--real-names", action="store_true", help="name the annotators instead")

    def handle(self, *args: Any, **options: Any) -> None:
        operator = operator_of(options["project"])
        chunks = export(
            operator,
            options["format"],
            options["annotators"],
            options["real_names"],
            self.warn,
            options["all"],
        )
        if options["output"] == "-":
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.flush()
        else:
            commands.write_file(Path(options["output"]), chunks)
        for note in left_out(operator, options["format"]):
            self.warn(note)
