"""Every table as JSON lines, in a form that does not depend on the kind of database."""

import base64
import datetime
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

Table = type[models.Model]
Migration = tuple[str, str]

# Who is signed in, who failed to, the forms just sent, and tasks, which are made again from the jobs.
TRANSIENT_APPS = {"sessions", "axes", "core", "procrastinate"}
BATCH = 500


def applied_migrations() -> list[Migration]:
    loader = MigrationLoader(connection)
    return sorted(
        key for key in loader.applied_migrations if key in loader.graph and key[0] not in TRANSIENT_APPS
    )


def tables_at(migrations: list[Migration]) -> dict[str, Table]:
    """The models as these migrations leave them, which may be older than the code."""
    apps = MigrationLoader(connection).project_state(migrations).apps
    found = apps.get_models(include_auto_created=True)
    return {
        model._meta.label_lower: model for model in found if model._meta.managed and not model._meta.proxy
    }


def _fields(table: Table) -> list[models.Field]:
    return [field for field in table._meta.local_concrete_fields if not field.generated]


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads inside see the database as it is now, and hold up no writer."""
    # Not `atomic`, which takes SQLite's write lock.
    with connection.cursor() as cursor:
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # the first read fixes the moment
            yield
        finally:
            cursor.execute("ROLLBACK")


def _plain(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, datetime.timedelta) else str(value)


def lines_of(table: Table) -> Iterator[bytes]:
    """The columns' names, then one line a row."""
    names = [field.attname for field in _fields(table)]
    rows = table._base_manager.order_by("pk").values_list(*names)
    yield json.dumps(names).encode() + b"\n"
    for row in rows.iterator(chunk_size=100):  # a row can hold a whole statute
        yield json.dumps(row, default=_plain).encode() + b"\n"


def _for_database(field: models.Field, value: Any, database: Any) -> Any:
    if isinstance(field, models.JSONField) and not field.null:
        return field.get_db_prep_value(value, database)  # here None is JSON's null
    return field.get_db_prep_save(None if value is None else field.to_python(value), database)


def _fill(table: Table, lines: Iterator[bytes]) -> None:
    """By plain SQL, as saving a model would set its automatic dates anew."""
    database = transaction.get_connection()  # without the proxy, which is slow for a million values
    by_name = {field.attname: field for field in _fields(table)}
    fields = [by_name[name] for name in json.loads(next(lines))]
    quote = database.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = (
        f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    with database.cursor() as cursor:
        while batch := [json.loads(line) for line in islice(lines, BATCH)]:
            rows = [
                [_for_database(field, value, database) for field, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, rows)


def replace_rows(contents: Iterable[tuple[Table, Iterator[bytes]]]) -> None:
    """Call in a transaction. Empties the whole database, sessions too: their ids now mean other people."""
    existing = connection.introspection.django_table_names(only_existing=True, include_views=False)
    filled = []
    with connection.cursor() as cursor:
        contents = list(contents)
        for name in {*existing, *(table._meta.db_table for table, _ in contents)}:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
        for table, lines in contents:
            _fill(table, lines)
            filled.append(table)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), filled):
            cursor.execute(statement)
