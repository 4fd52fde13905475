"""The table of export formats."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotator.formats.archive import file_name, zip_chunks
from annotator.formats.checks import Warn
from annotator.formats.corpora import conll, iob, jsonl, thesis_json
from annotator.formats.corpora.tools import brat_writing
from annotator.formats.corpora.uima import xmi_writing
from annotator.formats.losses import Losses, count_unheld, listed
from annotator.formats.sources import plain_text
from annotator.formats.tables import documents, workbook
from annotator.formats.tables import writing as table_writing
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy


@dataclass(frozen=True)
class ExportFormat:
    name: str
    title: str
    suffix: str
    media_type: str
    produce: Callable[[Iterable[Record], Scheme, Losses], Iterator[bytes]]
    cannot_hold: str  # a sentence for the user; empty if nothing is lost
    holds: str = ""  # the keys of `losses.PARTS` that it has a place for. Empty: nothing is counted

    def write(self, records: Iterable[Record], scheme: Scheme, warn: Warn | None = None) -> Iterator[bytes]:
        """Takes one record at a time. After the last bytes, `warn` hears how much was left out."""
        losses: Losses = Counter()
        holds = frozenset(self.holds.split())

        def counted() -> Iterator[Record]:
            for record in records:
                count_unheld(record, holds, losses)
                yield record

        yield from self.produce(counted() if holds and warn else records, scheme, losses)
        if warn and losses.total():
            warn(_("Left out or changed in this export: {things}.").format(things=listed(losses)))


def _thesis_files(records: Iterable[Record], scheme: Scheme, losses: Losses) -> Iterator[bytes]:
    taken: set[str] = set()
    return zip_chunks(
        (file_name(record.name, ".json", taken), [thesis_json.write(record).encode()]) for record in records
    )


_ONLY_FIGURES = gettext_lazy(
    "A row for each document holds its metadata, its gold answers and how often each label occurs. It "
    "leaves out texts, the places of marks and annotators' sheets."
)

FORMATS = {
    export.name: export
    for export in (
        ExportFormat(
            "jsonl",
            "JSON Lines",
            ".jsonl",
            "application/x-ndjson",
            lambda records, scheme, losses: (jsonl.write(record).encode() for record in records),
            "",
        ),
        ExportFormat(
            "text",
            gettext_lazy("One sentence a line"),
            ".txt",
            "text/plain; charset=utf-8",
            lambda records, scheme, losses: map(str.encode, plain_text.write(records)),
            gettext_lazy(
                "Plain text leaves out names, metadata, labels, provenance, annotators' sheets, line "
                "breaks inside sentences, and documents without gold."
            ),
            "sentences",
        ),
        ExportFormat(
            "csv",
            gettext_lazy("Sentence table (CSV)"),
            ".csv",
            "text/csv; charset=utf-8",
            lambda records, scheme, losses: map(str.encode, table_writing.write_csv(records, scheme)),
            gettext_lazy(
                "A table leaves out metadata, provenance, earlier rounds, the white space between "
                "sentences, and documents without marks. Labels apply to whole sentences. Text that "
                "could run as a formula gets an apostrophe in front."
            ),
            "sentences labels sheets",
        ),
        ExportFormat(
            "xlsx",
            gettext_lazy("Sentence table (Excel)"),
            ".xlsx",
            workbook.MEDIA_TYPE,
            lambda records, scheme, losses: table_writing.write_xlsx(records, scheme),
            gettext_lazy(
                "A table leaves out metadata, provenance, earlier rounds, the white space between "
                "sentences, and documents without marks. Labels apply to whole sentences."
            ),
            "sentences labels sheets",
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
            "sentences",
        ),
        ExportFormat(
            "conllu",
            "CoNLL-U",
            ".conllu",
            "text/plain; charset=utf-8",
            lambda records, scheme, losses: map(str.encode, conll.write(records)),
            gettext_lazy(
                "CoNLL-U leaves out metadata, provenance, annotators' sheets and documents without gold. "
                "Labels apply to whole sentences."
            ),
            "sentences labels",
        ),
        ExportFormat(
            "xmi",
            "UIMA XMI",
            ".zip",
            "application/zip",
            xmi_writing.write,
            gettext_lazy(
                "XMI leaves out metadata, provenance, answers and annotators' sheets. Control characters "
                "become spaces. In INCEpTION, import TypeSystem.xml as layers first, or it drops the marks."
            ),
            "sentences labels spans links",
        ),
        ExportFormat(
            "brat",
            "brat",
            ".zip",
            "application/zip",
            brat_writing.write,
            gettext_lazy("brat leaves out metadata, provenance, sentences, answers and earlier rounds."),
            "labels spans links sheets",
        ),
        ExportFormat(
            "iob",
            gettext_lazy("IOB columns"),
            ".iob",
            "text/plain; charset=utf-8",
            iob.write,
            gettext_lazy(
                "IOB holds only gold sentences and spans, with no links. "
                "Of spans that overlap, the first stays."
            ),
            "sentences spans",
        ),
        ExportFormat(
            "documents",
            gettext_lazy("Document table (CSV)"),
            ".csv",
            "text/csv; charset=utf-8",
            lambda records, scheme, losses: documents.write_csv(records, scheme),
            _ONLY_FIGURES,
        ),
        ExportFormat(
            "documents-xlsx",
            gettext_lazy("Document table with codebook (Excel)"),
            ".xlsx",
            workbook.MEDIA_TYPE,
            lambda records, scheme, losses: documents.write_xlsx(records, scheme),
            _ONLY_FIGURES,
        ),
        ExportFormat(
            "documents-codebook",
            gettext_lazy("Document table with codebook, for R, Stata and SPSS"),
            ".zip",
            "application/zip",
            lambda records, scheme, losses: documents.write_with_codebook(records, scheme),
            _ONLY_FIGURES,
        ),
    )
}
