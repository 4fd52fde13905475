"""Queries turned into SQL only once. On the way of a saved mark, that costs more than running them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import get_related_populators

Row = TypeVar("Row", bound=models.Model)


def _run(connection: Any, sql: str, values: Sequence[Any]) -> list[Any]:
    """On a cursor that is kept for this statement, so that neither driver nor server plans it again."""
    connection.close_if_health_check_failed()
    connection.validate_no_broken_transaction()
    if connection.connection is None:
        connection.ensure_connection()
    owner, cursors = vars(connection).get("prepared_cursors", (None, {}))
    if owner is not connection.connection:
        owner, cursors = connection.prepared_cursors = connection.connection, {}
    with connection.wrap_database_errors:
        if sql not in cursors:
            # Django's own cursor for PostgreSQL writes the values into the SQL, which makes it new each time.
            on_sqlite = connection.vendor == "sqlite"
            cursors[sql] = connection.create_cursor() if on_sqlite else connection.Database.Cursor(owner)
        cursors[sql].execute(sql, values)
        return cursors[sql].fetchall() if sql.startswith("SELECT") else []


def fetch(query: Callable[..., models.QuerySet[Row]], *values: Any, of: Any = None) -> Row | None:
    """The first row of `query(*values)`, or with `of`, of `query(of, *values)`.

    The query must use each value once, unchanged and in this order, and no other.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    known = vars(connection).setdefault("prepared_queries", {})  # like the connection, it is one thread's
    if (query, of) not in known:
        compiler = (query(of, *values) if of else query(*values)).query.get_compiler(connection=connection)
        sql, parameters = compiler.as_sql()
        assert parameters == values
        columns = [column for column, _, _ in compiler.select]
        own = [columns[index].target.attname for index in compiler.klass_info["select_fields"]]
        layout: Any = (compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)
        related = get_related_populators(*layout)
        known[query, of] = sql, compiler, compiler.get_converters(columns), own, related
    sql, compiler, converters, own, related = known[query, of]
    for row in compiler.apply_converters(_run(connection, sql, values), converters):
        found = compiler.klass_info["model"].from_db(DEFAULT_DB_ALIAS, own, row[: len(own)])
        for populator in related:
            populator.populate(row, found)
        return found
    return None


def _write(row: models.Model, sql: str, fields: list[Any]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    _run(
        connection, sql, [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    )


@cache
def _insertion(model: type[models.Model]) -> tuple[str, list[Any]]:
    fields = [one for one in model._meta.fields if not one.primary_key]
    columns, places = ", ".join(f'"{one.column}"' for one in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places})', fields


def insert(row: models.Model) -> None:
    """As `row.save()` for a new row, but without signals, and the row does not learn its id."""
    _write(row, *_insertion(type(row)))


@cache
def _updating(model: type[models.Model], *names: str) -> tuple[str, list[Any]]:
    fields = [one for one in model._meta.fields if one.name in names]
    columns = ", ".join(f'"{one.column}" = %s' for one in fields)
    return f'UPDATE "{model._meta.db_table}" SET {columns} WHERE id = %s', [*fields, model._meta.pk]


def update(row: models.Model, names: list[str]) -> None:
    """As `row.save(update_fields=names)`, but without signals."""
    _write(row, *_updating(type(row), *names))
