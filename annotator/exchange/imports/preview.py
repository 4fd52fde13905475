"""What was understood of a file, for the manager to check before anything is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotator.core.id_sets import in_parts
from annotator.documents.texts import checksum
from annotator.exchange.imports.conflicts import Conflicts
from annotator.exchange.imports.fitting import fitted
from annotator.exchange.imports.planning import about, name_is_taken, updated_meta
from annotator.formats.reading import FileResult
from annotator.projects.models import Project
from segmenters.text.record import Record, SheetRecord
from segmenters.text.scheme import gold_sheets

EXCERPT_CHARACTERS = 160
_START, _END = 4000, 1000  # characters shown of a text: past its first page, and its last footnotes
_TEXTS_SHOWN = 100


@dataclass
class Finding:
    name: str
    format: str
    reader: str  # the format in English
    warnings: list[str]
    error: str | None
    documents: int
    known: int  # of the documents, those that the project or an earlier file has
    gold_marks: int
    sheet_marks: int
    layers: list[str]
    annotators: list[str]
    excerpt: str  # the start of its first text, in which wrong umlauts or columns show
    text: str  # more of it, for the first files that hold one document
    meta: dict[str, str]
    sample: str  # as `FileResult.sample`, in hexadecimal


def findings(project: Project, results: Iterable[FileResult]) -> Iterator[Finding]:
    checksums = dict(project.documents.values_list("name", "checksum"))
    conflicts = Conflicts(project)
    for number, result in enumerate(fitted(project, results)):
        records, error = result.records, result.error
        known = sum(one.name in checksums for one in records)
        own: dict[str, str] = {}
        for one in (one for one in records if one.text):
            digest = checksum(one.text)
            if checksums.get(one.name, own.setdefault(one.name, digest)) != digest:
                error = error or about(one, name_is_taken())
        if records and not error:
            error, changes = conflicts.of(result)
            result.warnings += changes
        if not error:
            checksums |= own
        marks: Counter[tuple[str, str]] = Counter()  # by annotator and layer; gold has no annotator
        for sheet in (sheet for one in records for sheet in (*gold_sheets(one), *one.sheets)):
            marks[sheet.annotator, sheet.layer] += _marks(sheet)
        if changed := _with_other_metadata(project, records) if known and not error else 0:
            result.warnings.append(
                _("documents whose metadata will be updated: {count}").format(count=changed)
            )
        shown = records[0] if len(records) == 1 and number < _TEXTS_SHOWN else None
        yield Finding(
            name=result.name,
            format=str(result.format),
            reader=str.__str__(result.format),
            warnings=result.warnings,
            error=error,
            documents=len(records),
            known=known,
            gold_marks=sum(count for (name, _layer), count in marks.items() if not name),
            sheet_marks=sum(count for (name, _layer), count in marks.items() if name),
            layers=sorted({layer for _name, layer in marks}),
            annotators=sorted({name for name, _layer in marks if name}),
            excerpt=records[0].text[:EXCERPT_CHARACTERS] if records else "",
            text=_shortened(shown.text) if shown else "",
            meta={key: str(value)[:EXCERPT_CHARACTERS] for key, value in shown.meta.items()} if shown else {},
            sample=result.sample.hex(),
        )


def _with_other_metadata(project: Project, records: Iterable[Record]) -> int:
    count = 0
    for part in in_parts((one for one in records if one.meta), 500):
        stored = dict(
            project.documents.filter(name__in=[one.name for one in part]).values_list("name", "meta")
        )
        count += sum(
            updated_meta(stored[one.name], one.meta) is not None for one in part if one.name in stored
        )
    return count


def _marks(sheet: SheetRecord) -> int:
    return len(sheet.boundaries) + len(sheet.labels) + len(sheet.spans) + len(sheet.links) + len(sheet.values)


def _shortened(text: str) -> str:
    return text if len(text) <= _START + _END else f"{text[:_START]}\n\n[…]\n\n{text[-_END:]}"
