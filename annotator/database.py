"""Getting the database ready, and locking its rows."""

from typing import TypeVar

from django.conf import settings
from django.core.management import call_command
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

Row = TypeVar("Row", bound=models.Model)


def prepare() -> None:
    """Create the database on first use, and bring an older one up to date."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def locked(row: Row) -> Row:
    """The row as it is now, locked until the transaction ends. Lock in the order project, document, sheet."""
    # no_key: others may still insert rows that point at this one.
    return type(row)._default_manager.select_for_update(no_key=True).get(pk=row.pk)
