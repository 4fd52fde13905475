from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from annotator.core import database
from annotator.operations.backup import write_safety_backup


class Command(migrate.Command):
    """Django's command, one process at a time, and on SQLite after a backup."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        with database.migration_lock():  # around the checks too, which open the database
            return super().execute(*args, **options)

    def handle(self, *args: Any, **options: Any) -> None:
        loader = MigrationLoader(connection)
        only_looks = options["plan"] or options["check_unapplied"]
        upgrades = loader.applied_migrations and database.is_behind(loader) and not only_looks
        if upgrades and connection.vendor == "sqlite":
            path = write_safety_backup("upgrade")
            self.stderr.write(f"The data as it was before this upgrade is in {path}", self.style.WARNING)
        super().handle(*args, **options)
