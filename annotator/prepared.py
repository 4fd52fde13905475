"""Queries turned into SQL only once. On the way of a saved mark, that costs more than running them."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import get_related_populators

Row = TypeVar("Row", bound=models.Model)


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
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        rows = cursor.fetchall()
    for row in compiler.apply_converters(rows, converters):
        found = compiler.klass_info["model"].from_db(DEFAULT_DB_ALIAS, own, row[: len(own)])
        for populator in related:
            populator.populate(row, found)
        return found
    return None


def _values(row: models.Model, fields: list[Any], connection: Any) -> list[Any]:
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def insert(row: models.Model) -> None:
    """As `row.save()` for a new row, but without signals, and the row does not learn its id."""
    connection, fields = (
        connections[DEFAULT_DB_ALIAS],
        [one for one in row._meta.fields if not one.primary_key],
    )
    columns, places = ", ".join(f'"{one.column}"' for one in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        sql = f'INSERT INTO "{row._meta.db_table}" ({columns}) VALUES ({places})'
        cursor.execute(sql, _values(row, fields, connection))


def update(row: models.Model, names: list[str]) -> None:
    """As `row.save(update_fields=names)`, but without signals."""
    connection, fields = connections[DEFAULT_DB_ALIAS], [one for one in row._meta.fields if one.name in names]
    columns = ", ".join(f'"{one.column}" = %s' for one in fields)
    with connection.cursor() as cursor:
        sql = f'UPDATE "{row._meta.db_table}" SET {columns} WHERE id = %s'
        cursor.execute(sql, [*_values(row, fields, connection), row.pk])
