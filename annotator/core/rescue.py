"""Reading from a data folder that is read-only or full, which is just when a copy of it is wanted."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import OperationalError, connection

from annotator.core.database import migration_lock
from annotator.core.faults import READ_ONLY, fault_of


def _copy(database: Path, copy: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.OperationalError:
        # SQLite cannot make its side files. So no server has the database open, and its files lie still.
        for suffix in ("", "-wal"):
            if (file := Path(f"{database}{suffix}")).exists():
                shutil.copyfile(file, f"{copy}{suffix}")


def _is_usable(database: Path) -> bool:
    if READ_ONLY in (fault_of(settings.DATA_DIR), fault_of(database)):
        return False
    try:  # on a full disk, the temporary folder may be no better, so try it as it is
        with migration_lock():
            connection.introspection.table_names()
    except (OSError, OperationalError):
        return False
    return True


@contextmanager
def on_a_copy_if_needed() -> Iterator[None]:
    """SQLite writes even to be read. Where it cannot, a temporary folder stands in for the data folder."""
    name, data = connection.settings_dict["NAME"], settings.DATA_DIR
    if connection.vendor != "sqlite" or not Path(name).exists() or _is_usable(Path(name)):
        yield
        return
    with TemporaryDirectory(prefix="satzwerk-") as folder:
        _copy(Path(name).resolve(), copy := Path(folder, "satzwerk.sqlite3"))
        connection.close()
        connection.settings_dict["NAME"], settings.DATA_DIR = copy, Path(folder)
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"], settings.DATA_DIR = name, data
