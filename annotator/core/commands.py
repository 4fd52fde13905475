"""What all of Satzwerk's commands share."""

import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from annotator.core import database
from annotator.core.rescue import on_a_copy_if_needed
from annotator.core.whole_files import whole_file
from segmenters.errors import SatzwerkError


class Command(BaseCommand):
    """Ends with a message, not a traceback, on the failures that a user can mend."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (SatzwerkError, OSError) as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def warn(self, message: str) -> None:
        self.stderr.write(message, style_func=self.style.WARNING)


class DatabaseCommand(Command):
    """A command that needs the database, and creates it on first use."""

    only_reads = False

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with on_a_copy_if_needed() if self.only_reads else nullcontext():
                self.prepare()
                output = super().execute(*args, **options)
            if not self.only_reads:
                with suppress(OperationalError):  # the command has done its work
                    database.refresh_statistics()
            return output
        except (OperationalError, OSError) as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except SatzwerkError as error:
            raise CommandError(str(error)) from error

    def prepare(self) -> None:
        database.prepare()


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a whole file or leave the old one as it was."""
    is_stream = path.exists() and not path.is_file() and not path.is_dir()  # a pipe or a device
    with path.open("wb") if is_stream else whole_file(path) as file:
        file.writelines(chunks)
