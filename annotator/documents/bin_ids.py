"""Keeping the ids of rows in the bin free, since restoring gives them back the ones that they had."""

from typing import Any

from django.db import connection

from annotator.documents.models import Deletion


def reserve_ids(**_signal: Any) -> None:
    """Call after a restore or a migration: either may set a table's counter back to its highest row."""
    tables = connection.introspection.table_names()
    if Deletion._meta.db_table not in tables:
        return
    with connection.cursor() as cursor:
        for highest_ids in Deletion.objects.values_list("highest_ids", flat=True):
            for table in highest_ids.keys() & tables:
                if connection.vendor == "sqlite":
                    cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
                    highest = max(highest_ids[table], cursor.fetchone()[0] or 0)
                    cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                    cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, highest])
                else:
                    cursor.execute(
                        "SELECT setval(counter, greatest(%s, nextval(counter)))"
                        " FROM pg_get_serial_sequence(%s, 'id') AS counter",
                        [highest_ids[table], table],
                    )
