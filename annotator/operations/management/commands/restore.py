from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core import commands
from annotator.operations.backup_restoring import restore


class Command(commands.DatabaseCommand):
    help = "Bring a backup into an empty installation. Stop its servers and workers first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace what the installation holds")

    def handle(self, *args: Any, **options: Any) -> None:
        if safety := restore(options["file"], options["overwrite"]):
            self.warn(f"What the installation held before is in {safety}")
        self.stdout.write(f"Restored {options['file']}.")
