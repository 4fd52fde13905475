"""Getting the database ready, and locking its rows."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from django.conf import settings
from django.core.management import call_command
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from annotator.core.fast_queries import fetch
from segmenters.errors import SatzwerkError

if sys.platform != "win32":
    import fcntl

Row = TypeVar("Row", bound=models.Model)

_MIGRATION_LOCK = int.from_bytes(b"satzwerk")  # PostgreSQL names advisory locks by numbers
_ROWS_WORTH_STATISTICS = 100


@contextmanager
def migration_lock() -> Iterator[None]:
    """Held by one process at a time, on whichever machine. Its holder can take it again."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock", is_singleton=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def is_behind(loader: MigrationLoader) -> bool:
    return not set(loader.graph.nodes) <= set(loader.applied_migrations)


def unknown_migrations(loader: MigrationLoader, applied: set[tuple[str, str]]) -> set[tuple[str, str]]:
    replaced = {old for migration in loader.replacements.values() for old in migration.replaces}
    return applied - set(loader.disk_migrations) - replaced


def prepare(upgrade: bool = True) -> None:
    """Create the database on first use, and bring an older one up to date."""
    with migration_lock():
        loader = MigrationLoader(connection)
        ours = {key for key in loader.applied_migrations if key[0] in loader.migrated_apps}
        if unknown_migrations(loader, ours):
            raise SatzwerkError("A newer version of Satzwerk has used this database. Install that version.")
        if upgrade and is_behind(loader):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def refresh_statistics() -> None:
    """Call after storing many rows. Without statistics, SQLite often picks an index that narrows nothing.

    `PRAGMA optimize` would look only at tables that this connection has read. PostgreSQL looks after itself.
    """
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        known = {}
        if cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone():
            known = dict(
                cursor.execute("SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY 1")
            )
        outdated = []
        for table in connection.introspection.django_table_names(only_existing=True):
            [rows] = cursor.execute(f'SELECT count(*) FROM "{table}"').fetchone()
            then = known.get(table, 0)
            # Statistics of a few rows would have SQLite scan the table, also once it has grown.
            if rows >= _ROWS_WORTH_STATISTICS and not then / 2 <= rows <= then * 2:
                outdated.append(table)
        for table in outdated:
            cursor.execute(f'ANALYZE "{table}"')
        if outdated:
            with transaction.atomic():  # other connections read statistics only when the schema has changed
                cursor.execute("CREATE VIEW statistics_changed AS SELECT 1")
                cursor.execute("DROP VIEW statistics_changed")


@contextmanager
def atomic_in_turn() -> Iterator[None]:
    """A transaction for writes that come by the hundred.

    SQLite's writers sleep ever longer between their tries, so under load its lock lies idle and some starve.
    These wait for a file lock instead, which wakes them the moment it is free.
    """
    with ExitStack() as stack:
        if sys.platform != "win32" and connection.vendor == "sqlite" and not connection.in_atomic_block:
            turn = stack.enter_context((settings.DATA_DIR / "write.lock").open("ab", buffering=0))
            fcntl.flock(turn, fcntl.LOCK_EX)
        with transaction.atomic():
            yield


def locked(row: Row) -> Row:
    """The row as it is now, locked until the transaction ends. Lock in the order project, document, sheet."""
    if (current := fetch(type(row), lock=True, pk=row.pk)) is None:
        raise row.DoesNotExist  # type: ignore[attr-defined]
    return current
