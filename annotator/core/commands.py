"""What all of Satzwerk's commands share."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from annotator.core import database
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

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except (OperationalError, OSError) as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except SatzwerkError as error:
            raise CommandError(str(error)) from error

    def prepare(self) -> None:
        database.prepare()


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a whole file or leave the old one as it was."""
    if path.is_dir() or not path.parent.is_dir():
        raise SatzwerkError(f"{path} cannot be written: name a file in a folder that exists.")
    target = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with target.open("wb") as file:  # a pipe or a device is written to directly
            file.writelines(chunks)
        if target != path:
            target.replace(path.resolve())
    finally:
        if target != path:
            target.unlink(missing_ok=True)
