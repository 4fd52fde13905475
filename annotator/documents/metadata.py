"""Metadata: its types, its copy in `MetaValue`, and the one place where it changes."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.db import connection

from annotator.core.id_sets import among, in_parts, insert_rows
from annotator.documents.fulltext.queries import fold
from annotator.documents.models import MetaKey, MetaValue
from annotator.formats.checks import MAX_NAME
from annotator.projects.models import Project

Meta = dict[str, Any]
Typed = tuple[int, float, str, str]  # as in `MetaValue`: type, number, folded, text

NUMBER, DATE, YES_NO, TEXT = MetaValue.Type.values
COLUMNS = ("document_id", "key_id", "position", "type", "number", "folded", "text")
AT_ONCE = 2000

_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


@lru_cache(4096, typed=True)
def typed(value: bool | float | str) -> Typed:
    """JSON has no dates, so a text like 2019-03-01 is one. Of a long text, the beginning counts."""
    if isinstance(value, bool):
        return YES_NO, value + 0.0, "", "true" if value else "false"
    if isinstance(value, int | float) and abs(value) < 2**53:
        return NUMBER, float(value), "", str(int(value) if value == int(value) else value)
    if _ISO_DATE.fullmatch(text := str(value)[:MAX_NAME]):
        with suppress(ValueError):
            return DATE, float(datetime.date.fromisoformat(text).toordinal()), "", text
    return TEXT, 0.0, fold(text)[:MAX_NAME], text


def untyped(kind: int, number: float) -> int | float | str:
    """The number or date for which `MetaValue.number` stands."""
    if kind == DATE:
        return datetime.date.fromordinal(int(number)).isoformat()
    return int(number) if number == int(number) else number


def items_of(value: Any) -> list[Any]:
    """A value as a list of plain ones, without the empty."""
    return [
        json.dumps(item, ensure_ascii=False, sort_keys=True) if isinstance(item, list | dict) else item
        for item in (value if isinstance(value, list) else [value])
        if item is not None and item != ""
    ]


def value_rows(document_id: int, meta: Meta, keys: Mapping[str, int]) -> Iterator[tuple[Any, ...]]:
    for name, value in meta.items():
        if name in keys:
            for position, item in enumerate(items_of(value)):
                yield document_id, keys[name], position, *typed(item)


def key_ids(keys: Any, project_id: int, metas: Iterable[Meta]) -> dict[str, int]:
    """`keys` is the manager of `MetaKey`. Those that the project lacks are made."""
    found = dict(keys.filter(project_id=project_id).values_list("name", "pk"))
    for name in dict.fromkeys(name for meta in metas for name in meta):
        if name not in found and 0 < len(name) <= MAX_NAME:
            found[name] = keys.create(project_id=project_id, name=name).pk
    return found


def add_values(project: Project, metas: Mapping[int, Meta]) -> None:
    keys = key_ids(MetaKey.objects, project.pk, metas.values())
    rows = [row for pk, meta in metas.items() for row in value_rows(pk, meta, keys)]
    insert_rows(MetaValue._meta.db_table, COLUMNS, rows)


def differs(old: Any, new: Any) -> bool:
    """To Python, True is 1."""
    return old != new or isinstance(old, bool) != isinstance(new, bool)


def metadata_of(project: Project, documents: Iterable[int]) -> dict[int, Meta]:
    return dict(project.documents.filter(pk__in=among(documents)).order_by().values_list("pk", "meta"))


def replace_metadata(project: Project, metas: Mapping[int, Meta]) -> int:
    """Give these documents, by id, this metadata. Call with the project locked. Returns how many changed."""
    return sum(
        len(change_metadata(project, metadata_of(project, part), metas)) for part in in_parts(metas, AT_ONCE)
    )


def change_metadata(project: Project, old: Mapping[int, Meta], new: Mapping[int, Meta]) -> list[int]:
    """For a caller who has read `old` inside the lock. Returns the ids of those that changed."""
    fresh: dict[int, Meta] = {}
    outdated: dict[str, list[int]] = {}
    for pk, before in old.items():
        after = new[pk]
        names = [name for name in before | after if differs(before.get(name, ...), after.get(name, ...))]
        if names:
            fresh[pk] = {name: after[name] for name in names if name in after}
        for name in before.keys() & names:
            outdated.setdefault(name, []).append(pk)
    _store({pk: new[pk] for pk in fresh})
    keys = dict(project.meta_keys.values_list("name", "pk"))
    with connection.cursor() as cursor:
        for name in outdated.keys() & keys:
            ids = among(outdated[name])
            # "+ 0" keeps the database from reading all values of the key for each batch.
            cursor.execute(
                f"DELETE FROM documents_metavalue WHERE key_id + 0 = %s AND document_id IN ({ids.sql})",
                [keys[name], *ids.params],
            )
    add_values(project, fresh)
    return list(fresh)


def _store(metas: Mapping[int, Meta]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            rows = [(json.dumps(meta), pk) for pk, meta in metas.items()]
            cursor.executemany("UPDATE documents_document SET meta = %s WHERE id = %s", rows)
        else:
            cursor.execute(
                "UPDATE documents_document SET meta = value"
                " FROM jsonb_each(%s::jsonb) WHERE id = key::bigint",
                [json.dumps(metas)],
            )
