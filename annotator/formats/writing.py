"""The table of export formats."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotator.formats.archive import file_name, zip_chunks
from annotator.formats.corpora import conll, jsonl, thesis_json, xmi
from annotator.formats.sources import plain_text
from annotator.formats.tables import writing as table_writing
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme
from segmenters.translation import gettext_lazy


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
            gettext_lazy("One sentence a line"),
            ".txt",
            "text/plain; charset=utf-8",
            lambda records, scheme: map(str.encode, plain_text.write(records)),
            gettext_lazy(
                "Plain text leaves out names, metadata, labels, provenance, annotators' sheets, line "
                "breaks inside sentences, and documents without gold."
            ),
        ),
        ExportFormat(
            "csv",
            gettext_lazy("Sentence table (CSV)"),
            ".csv",
            "text/csv; charset=utf-8",
            lambda records, scheme: map(str.encode, table_writing.write_csv(records, list(scheme))),
            gettext_lazy(
                "A table leaves out metadata, provenance, earlier rounds, the white space between "
                "sentences, and documents without marks. Labels apply to whole sentences. Text that "
                "could run as a formula gets an apostrophe in front."
            ),
        ),
        ExportFormat(
            "xlsx",
            gettext_lazy("Sentence table (Excel)"),
            ".xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            lambda records, scheme: table_writing.write_xlsx(records, list(scheme)),
            gettext_lazy(
                "A table leaves out metadata, provenance, earlier rounds, the white space between "
                "sentences, and documents without marks. Labels apply to whole sentences."
            ),
        ),
        ExportFormat(
            "thesis",
            gettext_lazy("JSON of Moser's corpus"),
            ".zip",
            "application/zip",
            _thesis_files,
            gettext_lazy(
                "This format leaves out metadata, labels, provenance and annotators' sheets. In a "
                "document's name, signs that a file name cannot hold become underscores."
            ),
        ),
        ExportFormat(
            "conllu",
            "CoNLL-U",
            ".conllu",
            "text/plain; charset=utf-8",
            lambda records, scheme: map(str.encode, conll.write(records)),
            gettext_lazy(
                "CoNLL-U leaves out metadata, provenance, annotators' sheets and documents without gold. "
                "Labels apply to whole sentences."
            ),
        ),
        ExportFormat(
            "xmi",
            "UIMA XMI",
            ".zip",
            "application/zip",
            xmi.write,
            gettext_lazy(
                "XMI leaves out metadata, provenance, annotators' sheets and layers without a mark. "
                "Control characters become spaces, and signs that a file name cannot hold become "
                "underscores."
            ),
        ),
    )
}
