"""What the rest of a project owes to the bin, so that its documents can come back as they were."""

from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict
from annotator.documents.models import Deletion
from annotator.projects.models import Layer


def require_none_in_bin(layer: Layer) -> None:
    """Before a change that must reach every sheet of the layer."""
    if layer.deletions.exists():
        message = _(
            "Documents in the bin hold work in “{layer}”, which this change would not reach. Restore them, "
            "or delete them for good."
        )
        raise Conflict(message.format(layer=layer))


def reserve_ids(**_signal: Any) -> None:
    """Rows come back under their old ids. A restore or a migration may set a counter back below those."""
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
