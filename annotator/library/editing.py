"""Changing documents' names and metadata."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from django.db import connection, transaction
from django.utils.translation import gettext as _

from annotator.core.database import atomic_in_turn, refresh_statistics
from annotator.core.errors import Conflict, Refused
from annotator.core.id_sets import in_parts
from annotator.core.phrases import nphrase, phrase
from annotator.documents.metadata import AT_ONCE, Meta, change_metadata, items_of, metadata_of
from annotator.documents.models import Document
from annotator.formats.checks import clean_name
from annotator.library.values import TAGS
from annotator.projects.models import Member
from annotator.projects.services import log, manage


def edit_each(manager: Member, ids: Iterable[int], edit: Callable[[int, Meta], Meta], event: str) -> None:
    """In short transactions, so that annotators go on saving. If it breaks off, doing it again finishes it.

    The event names keys and never values, as people read it who must stay blind to those.
    """
    for number, part in enumerate(in_parts(sorted(ids), AT_ONCE)):
        with atomic_in_turn():
            project = manage(manager)
            old = metadata_of(project, part)
            change_metadata(project, old, {pk: edit(pk, meta) for pk, meta in old.items()})
            if number == 0:
                log(manager, event)
        if number == 1:
            refresh_statistics()


def _with(meta: Meta, values: Meta) -> Meta:
    """None removes a key."""
    return {key: value for key, value in (meta | values).items() if value is not None or key not in values}


def set_values(manager: Member, ids: Collection[int], values: Meta) -> None:
    values = {clean_name(key, _("The name of a key")): value for key, value in values.items()}
    event = nphrase(
        "edited the metadata {keys} of {count} document",
        "edited the metadata {keys} of {count} documents",
        len(ids),
        keys=list(values),
    )
    edit_each(manager, ids, lambda _pk, meta: _with(meta, values), event)


def set_tag(manager: Member, ids: Collection[int], tag: str, on: bool) -> None:
    tag = clean_name(tag, _("A tag"))
    if "|" in tag:
        raise Refused(_("A tag cannot hold the sign |, which divides tags in a table."))

    def edit(_pk: int, meta: Meta) -> Meta:
        given: Any = meta.get(TAGS)
        tags = given if isinstance(given, list) else items_of(given)
        if (tag in map(str, tags)) == on:
            return meta
        return _with(meta, {TAGS: [*tags, tag] if on else [one for one in tags if str(one) != tag] or None})

    event = nphrase("changed the tags of {count} document", "changed the tags of {count} documents", len(ids))
    edit_each(manager, ids, edit, event)


def checked_names(manager: Member, names: Mapping[int, str]) -> dict[int, tuple[str, str]]:
    """The old and the new name of each document whose name changes."""
    now = dict(manager.project.documents.order_by().values_list("pk", "name"))
    new = {pk: clean_name(name, _("A document's name")) for pk, name in names.items() if pk in now}
    if twice := sorted(name for name, count in Counter((now | new).values()).items() if count > 1):
        raise Conflict(_("Two documents would be named “{name}”. Nothing was renamed.").format(name=twice[0]))
    return {pk: (now[pk], name) for pk, name in new.items() if name != now[pk]}


@transaction.atomic
def rename(manager: Member, names: Mapping[int, str]) -> int:
    """Marks point at the document and not at its name. Releases keep the names that they were made with."""
    manage(manager)
    changes = checked_names(manager, names)
    given_up = {old for old, _new in changes.values()}
    # The database checks row by row, so a name that passes from one document to another is freed first.
    if not given_up.isdisjoint(new for _old, new in changes.values()):
        _name({pk: f" {pk}" for pk in changes})  # no document's name begins with a blank
    _name({pk: new for pk, (_old, new) in changes.items()})
    if len(changes) == 1:
        [(old, new)] = changes.values()
        log(manager, phrase("renamed the document {old} to {new}", old=old, new=new))
    elif changes:
        log(manager, nphrase("renamed {count} document", "renamed {count} documents", len(changes)))
    return len(changes)


def _name(names: Mapping[int, str]) -> None:
    with connection.cursor() as cursor:
        rows = [(name, pk) for pk, name in sorted(names.items())]
        cursor.executemany("UPDATE documents_document SET name = %s WHERE id = %s", rows)


@transaction.atomic
def edit_document(manager: Member, document: Document, name: str | None, values: Meta) -> Document:
    """Only what is given changes, so two people who edit different keys keep each other's work."""
    if name is not None:
        rename(manager, {document.pk: name})
    if values:
        set_values(manager, [document.pk], values)
    return document
