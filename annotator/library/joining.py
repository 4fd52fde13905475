"""Joining a table of metadata to documents by their names."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight
from annotator.core.errors import Refused
from annotator.core.id_sets import in_parts
from annotator.core.phrases import nphrase
from annotator.curation.filtering import keys_of
from annotator.documents.metadata import AT_ONCE, Meta, differs, metadata_of
from annotator.formats.names import NameMatcher
from annotator.formats.tables.metadata import MetadataRow, MetadataTable
from annotator.library.editing import edit_each
from annotator.library.values import read, usual_type
from annotator.projects.models import Member, Role
from segmenters.text.values import folded

EXAMPLES = 20


class Replaced(NamedTuple):
    document: str
    key: str
    old: Any
    new: Any


@dataclass
class Column:
    header: str
    key: str  # the project's own spelling, where it has the key already
    type: str
    added: int = 0
    replaced: int = 0


@dataclass
class Join:
    key: str  # the header of the column of names
    columns: list[Column]
    values: dict[int, Meta] = field(default_factory=dict)  # by document id
    unmatched: list[tuple[int, str]] = field(default_factory=list)  # rows, by their number and name
    without_row: int = 0  # documents
    changed: int = 0  # documents, leaving out the hidden
    hidden: int = 0
    examples: list[Replaced] = field(default_factory=list)

    @property
    def replaced(self) -> int:
        return sum(column.replaced for column in self.columns)


def _key_column(table: MetadataTable, names: NameMatcher, chosen: str) -> str:
    headers = list(table.types)
    if chosen:
        if found := [one for one in headers if one == chosen] or [
            one for one in headers if folded(one) == folded(chosen)
        ]:
            return found[0]
        message = _("The table has no column “{key}”. Its columns are: {columns}.")
        raise Refused(message.format(key=chosen, columns=", ".join(headers)))
    best, most = "", 0
    for header in headers:
        cells = {row.texts[header] for row in table.rows if header in row.texts}
        if len(cells) > most and (count := len({names.find(cell) for cell in cells} - {None})) > most:
            best, most = header, count
    if not best:
        message = _("No column holds names of this project's documents, such as “{name}”.")
        raise Refused(message.format(name=min(names.names)))
    return best


def _columns(sight: Sight, table: MetadataTable, headers: Iterable[str]) -> list[Column]:
    keys = keys_of(sight)
    alike = {folded(key): key for key in reversed(keys)}
    columns = []
    for header in headers:
        key = alike.get(folded(header), header)
        key = header if header in keys or key in table.types else key
        is_list = table.types[header] == "text" and usual_type(sight, key) == "list"
        columns.append(Column(header, key, "list" if is_list else table.types[header]))
    for key, count in Counter(column.key for column in columns).items():
        if count > 1:
            raise Refused(_("Two columns stand for the key “{key}”. Rename one.").format(key=key))
    return columns


def _values(row: MetadataRow, columns: list[Column]) -> Meta:
    return {
        column.key: read("list", value) if column.type == "list" else value
        for column in columns
        if (value := row.values.get(column.header)) is not None
    }


def plan_join(sight: Sight, table: MetadataTable, key: str = "", left_out: Collection[str] = ()) -> Join:
    """What joining would do. An empty cell leaves the document's value as it is."""
    sight.member.require(Role.MANAGER)
    ids = dict(sight.member.project.documents.order_by().values_list("name", "pk"))
    if not ids:
        raise Refused(_("The project has no documents yet. Upload them first."))
    names = NameMatcher(ids)
    key = _key_column(table, names, key)
    join = Join(key, _columns(sight, table, (one for one in table.types if one not in (key, *left_out))))
    first_rows: dict[int, int] = {}
    for row in table.rows:
        if (name := names.find(row.texts.get(key, ""))) is None:
            join.unmatched.append((row.number, row.texts.get(key, "")))
            continue
        values, pk = _values(row, join.columns), ids[name]
        earlier, first = join.values.setdefault(pk, values), first_rows.setdefault(pk, row.number)
        for own, value in values.items() if first != row.number else ():
            if differs(earlier.setdefault(own, value), value):
                message = _("Rows {first} and {row} both name “{name}”, and differ in “{key}”. Keep one.")
                raise Refused(message.format(first=first, row=row.number, name=name, key=own))
    join.without_row, join.hidden = len(ids) - len(join.values), len(sight.hidden & join.values.keys())
    _compare(sight, join, {pk: name for name, pk in ids.items()})
    return join


def _compare(sight: Sight, join: Join, names: dict[int, str]) -> None:
    columns = {column.key: column for column in join.columns}
    for part in in_parts((pk for pk in join.values if pk not in sight.hidden), AT_ONCE):
        metas = metadata_of(sight.member.project, part)
        for pk in (pk for pk in part if pk in metas):
            changes = [
                (key, old, new)
                for key, new in join.values[pk].items()
                if differs(old := metas[pk].get(key), new)
            ]
            join.changed += bool(changes)
            for key, old, new in changes:
                if old is None:
                    columns[key].added += 1
                    continue
                columns[key].replaced += 1
                if len(join.examples) < EXAMPLES:
                    join.examples.append(Replaced(names[pk], key, old, new))


def apply_join(manager: Member, join: Join, file_name: str) -> None:
    if not join.values:
        raise Refused(_("No row of the column “{key}” names a document.").format(key=join.key))
    if not join.columns:
        raise Refused(_("The table has no column to take besides the names."))
    event = nphrase(
        "joined the metadata of {file} to {count} document",
        "joined the metadata of {file} to {count} documents",
        len(join.values),
        file=file_name,
    )
    edit_each(manager, join.values, lambda pk, meta: meta | join.values[pk], event)
