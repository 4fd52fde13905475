"""Taking documents out of the database with every row that hangs on them, and putting them back.

It follows the models' foreign keys, so a new table needs no line here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from django.apps import apps
from django.db import models
from django.db.models.deletion import get_candidate_relations_to_delete

from annotator.core.id_sets import among
from annotator.documents.models import Document, MetaValue
from annotator.projects.models import Layer

Model = type[models.Model]
Row = dict[str, Any]


class Taken(msgspec.Struct):
    rows: dict[str, list[Row]]  # by the model's label
    # Rows that stay and lose their pointer: label, column, and each row's id with the id it pointed at.
    cut: list[tuple[str, str, list[tuple[int, int]]]]

    def tables(self) -> Iterator[tuple[Model, list[Row]]]:
        return ((apps.get_model(label), rows) for label, rows in self.rows.items())


def _pointers(model: Model) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.is_relation]


def _id(model: Model, row: Row) -> int:
    return row[model._meta.pk.attname]


def take_out(documents: Collection[int]) -> Taken:
    """Call in a transaction, with the documents and their sheets locked."""
    found: dict[Model, dict[int, Row]] = defaultdict(dict)
    cut = []
    waiting: list[tuple[Model, str, Collection[int]]] = [(Document, "pk", documents)]
    while waiting:
        model, column, ids = waiting.pop()
        rows = model._base_manager.filter(**{f"{column}__in": among(ids)}).order_by("pk")
        if model is MetaValue:  # it follows from the document
            rows.delete()
            continue
        new = {pk: row for row in rows.values() if (pk := _id(model, row)) not in found[model]}
        found[model] |= new
        relations: Any = get_candidate_relations_to_delete(model._meta) if new else ()
        for relation in relations:
            other, name = relation.related_model, relation.field.attname
            if relation.on_delete is not models.SET_NULL:
                waiting.append((other, name, new))
                continue
            pointing = other._base_manager.filter(**{f"{name}__in": among(new)})
            if pairs := list(pointing.values_list("pk", name)):
                cut.append((other._meta.label_lower, name, pairs))
                pointing.update(**{name: None})
    for model, taken in reversed(found.items()):
        # Not `delete`, which would look for all those rows again.
        model._base_manager.filter(pk__in=among(taken))._raw_delete("default")
    return Taken({model._meta.label_lower: [*rows.values()] for model, rows in found.items() if rows}, cut)


def highest_ids(taken: Taken) -> dict[str, int]:
    return {
        model._meta.db_table: max(_id(model, row) for row in rows)
        for model, rows in taken.tables()
        if model._meta.auto_field
    }


def layers_of(taken: Taken) -> set[int]:
    """Those whose labels these rows may name."""
    found: set[int] = set()
    for model, rows in taken.tables():
        for field in _pointers(model):
            target, ids = field.related_model, {row[field.attname] for row in rows} - {None}
            if target is Layer:
                found |= ids
            elif any(one.name == "layer" for one in _pointers(target)):
                found.update(target._base_manager.filter(pk__in=among(ids)).values_list("layer", flat=True))
    return found - {None}


def _drop_orphans(taken: Taken) -> bool:
    """A row whose target was deleted meanwhile, such as a run, fares as it would have then."""
    changed = False
    for model, rows in taken.tables():
        for field in _pointers(model):
            target = field.related_model
            gone = {row.get(field.attname) for row in rows} - {None}
            gone -= {_id(target, row) for row in taken.rows.get(target._meta.label_lower, ())}
            if gone := gone and gone - set(
                target._base_manager.filter(pk__in=among(gone)).values_list("pk", flat=True)  # type: ignore[arg-type]
            ):
                changed = True
                if field.remote_field.on_delete is models.SET_NULL:
                    rows[:] = [
                        row | {field.attname: None} if row[field.attname] in gone else row for row in rows
                    ]
                else:
                    rows[:] = [row for row in rows if row[field.attname] not in gone]
    return changed


def put_back(taken: Taken) -> None:
    """Under their old ids. A column that was added meanwhile gets its default."""
    while _drop_orphans(taken):
        pass
    for model, rows in taken.tables():
        fields = model._meta.concrete_fields
        made = [
            model(**{one.attname: one.to_python(row[one.attname]) for one in fields if one.attname in row})
            for row in rows
        ]
        model._base_manager.bulk_create(made, batch_size=500)
    for label, column, pairs in taken.cut:
        for pk, target in pairs:
            apps.get_model(label)._base_manager.filter(pk=pk, **{column: None}).update(**{column: target})
