from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core import commands, database
from annotator.operations.backup import write_backup
from annotator.operations.backup_tables import applied_migrations


class Command(commands.DatabaseCommand):
    help = "Write the database and all stored files to one file. People can go on working."
    only_reads = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def prepare(self) -> None:
        # Whoever backs up before an upgrade wants the data as the old version left it.
        with database.migration_lock():
            database.prepare(upgrade=not applied_migrations())

    def handle(self, *args: Any, **options: Any) -> None:
        manifest = write_backup(options["file"])
        self.stdout.write(
            f"Wrote {options['file']}. Tables: {len(manifest['tables'])}, files: {len(manifest['files'])}."
        )
