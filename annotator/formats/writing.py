"""The table of export formats."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotator.formats import conll, jsonl, plain_text, table_writing, thesis_json, xmi
from annotator.formats.archive import file_name, zip_chunks
from segmenters.record import Record
from segmenters.scheme import Scheme


@dataclass(frozen=True)
class ExportFormat:
    name: str
    title: str
    suffix: str
    media_type: str
    # Takes one record at a time. A table has a column for each layer of the scheme.
    write: Callable[[Iterable[Record], Scheme], Iterator[bytes]]
    cannot_hold: str  # a sentence for the user; empty if nothing is lost


def _thesis_files(records: Iterable[Record], scheme: Scheme) -> Iterator[bytes]:
    taken: set[str] = set()
    return zip_chunks(
        (file_name(record.name, ".json", taken), [thesis_json.write(record).encode()]) for record in records
    )


_TABLE_LOSES = (
    "A table leaves out metadata, provenance, earlier rounds, the white space between sentences, and "
    "documents without marks. Labels apply to whole sentences."
)

FORMATS = {
    export.name: export
    for export in (
        ExportFormat(
            "jsonl",
            "JSON Lines",
            ".jsonl",
            "application/x-ndjson",
            lambda records, scheme: (jsonl.write(record).encode() for record in records),
            "",
        ),
        ExportFormat(
            "text",
            "One sentence a line",
            ".txt",
            "text/plain; charset=utf-8",
            lambda records, scheme: map(str.encode, plain_text.write(records)),
            "Plain text leaves out names, metadata, labels, provenance, annotators' sheets, line breaks "
            "inside sentences, and documents without gold.",
        ),
        ExportFormat(
            "csv",
            "Sentence table (CSV)",
            ".csv",
            "text/csv; charset=utf-8",
            lambda records, scheme: map(str.encode, table_writing.write_csv(records, list(scheme))),
            f"{_TABLE_LOSES} Text that could run as a formula gets an apostrophe in front.",
        ),
        ExportFormat(
            "xlsx",
            "Sentence table (Excel)",
            ".xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            lambda records, scheme: table_writing.write_xlsx(records, list(scheme)),
            _TABLE_LOSES,
        ),
        ExportFormat(
            "thesis",
            "JSON of Moser's corpus",
            ".zip",
            "application/zip",
            _thesis_files,
            "This format leaves out metadata, labels, provenance and annotators' sheets. In a document's "
            "name, signs that a file name cannot hold become underscores.",
        ),
        ExportFormat(
            "conllu",
            "CoNLL-U",
            ".conllu",
            "text/plain; charset=utf-8",
            lambda records, scheme: map(str.encode, conll.write(records)),
            "CoNLL-U leaves out metadata, provenance, annotators' sheets and documents without gold. "
            "Labels apply to whole sentences.",
        ),
        ExportFormat(
            "xmi",
            "UIMA XMI",
            ".zip",
            "application/zip",
            xmi.write,
            "XMI leaves out metadata, provenance, annotators' sheets and layers without a mark. Control "
            "characters become spaces, and signs that a file name cannot hold become underscores.",
        ),
    )
}
