from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.annotation.blindness import glance
from annotator.core import commands
from annotator.formats.checks import FormatError, check_size
from annotator.formats.sources.encodings import checked
from annotator.formats.tables import metadata
from annotator.library.joining import Join, apply_join, plan_join
from annotator.library.values import shown
from annotator.projects.access import operator_of

UNMATCHED_SHOWN = 10


class Command(commands.DatabaseCommand):
    help = "Join the rows of a CSV or XLSX table to a project's documents by name, as metadata."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("table", metavar="TABLE", type=Path)
        parser.add_argument(
            "--key",
            metavar="COLUMN",
            default="",
            help="the column of names; default: the one that matches most",
        )
        parser.add_argument("--encoding", default="", help="of a file that is not Unicode; default: cp1252")
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would change, and change nothing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        operator, path = operator_of(options["project"]), options["table"]
        encoding = options["encoding"] and checked(options["encoding"])
        try:
            check_size(path.stat().st_size)
            table = metadata.read(path.name, path.read_bytes(), self.warn, encoding)
        except FormatError as error:
            raise FormatError(f"{path.name}: {error}") from None
        join = plan_join(glance(operator), table, options["key"])
        if not options["dry_run"]:
            apply_join(operator, join, path.name)
        self._report(join, "would change" if options["dry_run"] else "changed")

    def _report(self, join: Join, verb: str) -> None:
        self.stdout.write(
            f'By the column "{join.key}": {len(join.values)} matched, {len(join.unmatched)} unmatched, '
            f"{join.changed} {verb}. Documents without a row: {join.without_row}."
        )
        for column in join.columns:
            self.stdout.write(
                f"  {column.key} ({column.type}): {column.added} new, {column.replaced} replaced"
            )
        for one in join.examples:
            self.stdout.write(f"  {one.document}, {one.key}: {shown(one.old)} -> {shown(one.new)}")
        for number, name in join.unmatched[:UNMATCHED_SHOWN]:
            self.warn(f'Row {number} is left out: the project has no document "{name}".')
        if (more := len(join.unmatched) - UNMATCHED_SHOWN) > 0:
            self.warn(f"Further rows that name no document: {more}.")
