"""Queries and writes for more rows than a statement has room for parameters."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model
from django.db.models.expressions import RawSQL

Item = TypeVar("Item")


def among(ids: Iterable[int]) -> RawSQL:
    """For `pk__in=`, with any number of ids."""
    listed = json.dumps(sorted(ids))
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [listed])
    return RawSQL("SELECT unnest(%s::bigint[])", ["{" + listed[1:-1] + "}"])


def in_parts(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while part := list(islice(remaining, size)):
        yield part


def insert_rows(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Plain values, without the cost of a model for each row."""
    target = f"{table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", rows)
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def insert_like(pattern: Model, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Rows that are as this unsaved one, but for the plain values of these columns."""
    if rows:
        rest = [one for one in pattern._meta.fields if not one.primary_key and one.column not in columns]
        same = [one.get_db_prep_save(getattr(pattern, one.attname), connection) for one in rest]
        names = [*columns, *(str(one.column) for one in rest)]
        insert_rows(pattern._meta.db_table, names, [(*row, *same) for row in rows])
