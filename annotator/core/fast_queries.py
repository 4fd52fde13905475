"""Reads and writes of one row, whose SQL is written once.

On the way of a saved mark, building a query through the ORM costs several times as much as running it.
Use the ORM everywhere else: these know only equality, and send no signals.
"""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import cache
from typing import Any, TypeVar

from django import db
from django.db import DEFAULT_DB_ALIAS, connections, models

Row = TypeVar("Row", bound=models.Model)
Model = type[models.Model]
Reader = Callable[[Sequence[Any], Any], Any]

_PARSED = (models.UUIDField, models.DecimalField)
_kept = threading.local()  # like a connection, its cursors are one thread's


def _postgresql_cursor(connection: Any, sql: str) -> Any:
    """Django's cursor writes the values into the SQL, which is then planned each time."""
    import psycopg

    driver = getattr(_kept, "driver", None)
    if driver is None or driver.pgconn.transaction_status != psycopg.pq.TransactionStatus.INTRANS:
        with connection.cursor() as cursor:  # between transactions, Django may want to connect anew
            if cursor.connection is not driver:
                _kept.driver, _kept.cursors = cursor.connection, {}
    if sql not in _kept.cursors:
        _kept.cursors[sql] = psycopg.Cursor(_kept.driver)
    return _kept.cursors[sql]


def _run(connection: Any, sql: str, values: list[Any]) -> list[Any]:
    """Through the database's driver, as PEP 249 describes it."""
    try:
        if connection.vendor == "postgresql":
            cursor = _postgresql_cursor(connection, sql).execute(sql, values)
        else:
            cursor = connection.cursor().connection.execute(sql.replace("%s", "?"), values)
        return cursor.fetchall() if sql.startswith("SELECT") else []
    except db.Error:
        raise
    except Exception as error:
        for kind in type(error).__mro__:  # Django names its exceptions as the drivers do
            if ours := getattr(db, kind.__name__, None):
                raise ours(*error.args) from error
        raise


def _field(model: Model, name: str) -> Any:
    return model._meta.pk if name == "pk" else model._meta.get_field(name)


def _reader(model: Model, first: int) -> Reader:
    """Makes an instance from the model's columns, which begin at `first` in a row of the result."""
    fields: list[Any] = list(model._meta.fields)
    names = [field.attname for field in fields]
    encoded = [(index, field) for index, field in enumerate(fields) if hasattr(field, "from_db_value")]
    times = [index for index, field in enumerate(fields) if isinstance(field, models.DateTimeField)]
    uuids = [index for index, field in enumerate(fields) if isinstance(field, models.UUIDField)]

    # SQLite has no types for these, and gives text or a float.
    as_text = [(index, field) for index, field in enumerate(fields) if isinstance(field, _PARSED)]

    def read(row: Sequence[Any], connection: Any) -> Any:
        values = list(row[first : first + len(fields)])
        for index, field in encoded:
            values[index] = field.from_db_value(values[index], None, connection)
        for index, field in as_text:
            values[index] = field.to_python(values[index])
        for index in times:
            if values[index] and not values[index].tzinfo:  # SQLite keeps UTC without saying so
                values[index] = values[index].replace(tzinfo=UTC)
        for index in uuids:  # SQLite keeps them as text
            values[index] = fields[index].to_python(values[index])
        return model.from_db(DEFAULT_DB_ALIAS, names, values)

    return read


@cache
def _selection(model: Model, related: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, list[Reader]]:
    tables = [("own", model), *((name, _field(model, name).related_model) for name in related)]
    columns: list[str] = []
    readers = []
    for alias, table in tables:
        readers.append(_reader(table, len(columns)))
        columns += [f'"{alias}"."{field.column}"' for field in table._meta.fields]
    joins = "".join(
        f' JOIN "{table._meta.db_table}" "{name}"'
        f' ON "{name}"."{_field(table, "pk").column}" = own."{_field(model, name).column}"'
        for name, table in tables[1:]
    )
    conditions = " AND ".join(f'own."{_field(model, name).column}" = %s' for name in names)
    sql = f'SELECT {", ".join(columns)} FROM "{model._meta.db_table}" own{joins} WHERE {conditions}'
    return f"{sql} LIMIT 1", readers


def fetch(model: type[Row], *related: str, lock: bool = False, **equal: int | str) -> Row | None:
    """As `model.objects.select_related(*related).filter(**equal).first()`, in no particular order.

    `related` names foreign keys that are not null. `lock` holds the row until the transaction ends.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    sql, (read, *read_related) = _selection(model, related, tuple(equal))
    if lock and connection.vendor == "postgresql":  # on SQLite, a transaction locks everything
        sql += " FOR NO KEY UPDATE OF own"  # NO KEY: others may still insert rows that point at this one
    if not (rows := _run(connection, sql, list(equal.values()))):
        return None
    row = rows[0]
    found = read(row, connection)
    for name, read in zip(related, read_related, strict=True):
        setattr(found, name, read(row, connection))
    return found


def _write(row: models.Model, sql: str, fields: list[Any]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    _run(connection, sql, [one.get_db_prep_save(getattr(row, one.attname), connection) for one in fields])


@cache
def _insertion(model: Model) -> tuple[str, list[Any]]:
    fields = [one for one in model._meta.fields if not one.primary_key]
    columns, places = ", ".join(f'"{one.column}"' for one in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places})', fields


def insert(row: models.Model) -> None:
    """As `row.save()` for a new row, but the row does not learn its id."""
    _write(row, *_insertion(type(row)))


@cache
def _updating(model: Model, *names: str) -> tuple[str, list[Any]]:
    fields = [_field(model, name) for name in names]
    columns = ", ".join(f'"{one.column}" = %s' for one in fields)
    return f'UPDATE "{model._meta.db_table}" SET {columns} WHERE id = %s', [*fields, model._meta.pk]


def update(row: models.Model, names: list[str]) -> None:
    """As `row.save(update_fields=names)`."""
    _write(row, *_updating(type(row), *names))
