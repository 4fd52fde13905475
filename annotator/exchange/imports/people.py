"""Recognising someone whom the project has under another name, so that no person is split in two.

Two people can set the same marks, so equal sheets alone prove nothing. The names must also be two that one
person gets in two exports of a study.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from annotator.annotation.marks import marks_of
from annotator.annotation.queries import counted_sheets
from annotator.core.id_sets import among, in_parts
from annotator.curation.records import definitions_of
from annotator.projects.models import Member, Project
from segmenters.text.record import Record, SheetRecord
from segmenters.text.values import folded

_PSEUDONYM = re.compile("annotator-[0-9]+")
_NUMBERED = re.compile("label-studio-[0-9]+")  # a short export has numbers for addresses

Sheets = dict[tuple[str, str], list[tuple[Any, ...]]]  # one person's marks, by document and layer


def recognise_people(project: Project, records: list[Record], known: dict[str, str]) -> list[str]:
    """Give sheets their authors' names in the project, and say so. `known` grows from file to file."""
    names = {sheet.annotator for record in records for sheet in record.sheets}
    if not names:
        return []
    members = list(project.members.all())
    strangers = sorted(names - {member.name for member in members} - known.keys())
    absent = [member for member in members if member.name not in {known.get(one, one) for one in names}]
    said = []
    for name in strangers:
        for member in _candidates(project, records, name, absent):
            known[name] = member.name
            absent.remove(member)
            break
        else:
            if twin := next((member for member in absent if member.pseudonym == name), None):
                message = _('"{name}" becomes a new person, although it is the pseudonym of {member} here')
                said.append(message.format(name=name, member=twin))
    renamed = {name: known[name] for name in sorted(names & known.keys()) if known[name] not in names}
    for at, record in enumerate(records if renamed else []):
        for sheet in record.sheets:
            sheet.annotator = renamed.get(sheet.annotator, sheet.annotator)
        records[at] = record  # the list may lie on disk
    message = _('"{name}" is taken to be {member}, whom the project has already')
    return said + [message.format(name=name, member=member) for name, member in renamed.items()]


def _candidates(
    project: Project, records: Sequence[Record], name: str, absent: list[Member]
) -> Iterator[Member]:
    yield from (member for member in absent if folded(member.name) == folded(name))
    given: Sheets = defaultdict(list)
    exported = False
    for record in records:
        for sheet in (sheet for sheet in record.sheets if sheet.annotator == name):
            given[record.name, sheet.layer].append(_marks(sheet))
            exported |= sheet.round is not None
    for member in absent:
        if _may_be(name, member, exported) and _same_work(given, _stored(project, member, given)):
            yield member


def _may_be(name: str, member: Member, exported: bool) -> bool:
    if _PSEUDONYM.fullmatch(name):
        return name == member.pseudonym
    if _PSEUDONYM.fullmatch(member.name):
        return exported
    return any(
        _NUMBERED.fullmatch(one) and "@" in other for one, other in ((name, member.name), (member.name, name))
    )


def _marks(sheet: SheetRecord) -> tuple[Any, ...]:
    return set(sheet.boundaries), set(sheet.labels), set(sheet.spans), len(sheet.links), sheet.values


def _same_work(given: Sheets, stored: Sheets) -> bool:
    """Wherever both have sheets, one of them is the same, and not all of those are empty."""
    equal = [[marks for marks in given[place] if marks in stored[place]] for place in given.keys() & stored]
    return all(equal) and any(any(marks) for some in equal for marks in some)


def _stored(project: Project, member: Member, given: Sheets) -> Sheets:
    names = {document for document, _layer in given}
    documents = {pk: name for pk, name in project.documents.values_list("pk", "name") if name in names}
    sheets = counted_sheets().filter(member=member, document__in=among(documents)).select_related("layer")
    layers, found = definitions_of(project), defaultdict(list)
    for some in in_parts(sheets, 500):
        marks = marks_of(some)
        for sheet in some:
            layer, written = layers[sheet.layer_id], SheetRecord("", "")
            sheet.layer.plugin.records.write_sheet(layer, written, marks[sheet.pk])
            found[documents[sheet.document_id], layer.name].append(_marks(written))
    return found
