"""Which format one file has, by its content and else its suffix, and the call to that format's reader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from annotator.formats.archive import check_office_size, open_zip, transitional
from annotator.formats.checks import FormatError, NoDocument, Warn, decode, json_values, place
from annotator.formats.corpora import conll, iob, jsonl, thesis_json
from annotator.formats.corpora.tools import brat, doccano, label_studio, label_studio_min, prodigy
from annotator.formats.corpora.tools.drafts import Draft
from annotator.formats.corpora.uima import inception, webanno, xmi_reading
from annotator.formats.options import Options
from annotator.formats.sources import encodings, judgment_xml, plain_text, statute_xml
from annotator.formats.sources.markup import parse_xml
from annotator.formats.sources.pdf import reading as pdf
from annotator.formats.sources.web import page as web_page
from annotator.formats.sources.word import reading as word
from annotator.formats.tables import cells as table_cells
from annotator.formats.tables import coding
from annotator.formats.tables import reading as table_reading
from annotator.formats.tables.columns import known_headers, roles_of
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

_KINDS = {
    "text": [".txt", ".text", ".md"],
    "json": [".json", ".jsonl", ".ndjson"],
    "csv": [".csv", ".tsv"],
    "xml": [".xml", ".xmi"],
    "html": [".html", ".htm", ".xhtml"],
    "conllu": [".conllu", ".conll"],
    "iob": [".iob", ".iob2", ".bio", ".bioes", ".bilou", ".biluo"],
    "brat": [".ann"],
    "pdf": [".pdf"],
    "docx": [".docx"],
    "xlsx": [".xlsx"],
    "zip": [".zip"],
}
SUFFIXES = {suffix: kind for kind, suffixes in _KINDS.items() for suffix in suffixes}
SAVE_AS = {".doc": ".docx", ".rtf": ".docx", ".odt": ".docx", ".xls": ".xlsx", ".ods": ".xlsx"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BLANK = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_OPENINGS = {
    "html": re.compile(rb"<!doctype html|<html", re.IGNORECASE),
    "xml": re.compile(rb"<\?xml"),
    "json": re.compile(rb'\[?\s*\{\s*"'),
    # Excel saves tab-separated tables as .txt.
    "csv": re.compile(
        rb"(?=.*\t)(?:[^\t\n.]{0,40}\t)*(?:text|satz|sentence)(?:\t[^\t\n.]{0,40})*\r?\n", re.I
    ),
    "conllu": re.compile(rb"# (sent_id|newdoc|text =|global\.columns)"),
}


@dataclass
class Read:
    format: str
    records: list[Record] = field(default_factory=list)
    scheme: Scheme = field(default_factory=dict)
    drafts: list[Draft] = field(default_factory=list)
    about_others: dict[str, Any] = field(default_factory=dict)


def kind_of(path: str, data: bytes) -> str:
    suffix = PurePosixPath(path).suffix.lower()
    kind = SUFFIXES.get(suffix)
    # Without byte order marks and zero bytes, the start of a file looks the same in every encoding.
    opening = data[:1024].replace(b"\0", b"").lstrip(_BLANK)
    if kind == "brat":  # it may be empty
        return kind
    if not opening and not data.strip(_BLANK + b"\0"):
        raise FormatError(_("the file is empty; check that it was saved, or leave it out"))
    if opening.startswith(b"%PDF-") or (kind == "pdf" and b"%PDF-" in opening):
        return "pdf"
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and (packed := _packed_kind(data, suffix)):
        return packed
    if data.startswith(_OLD_OFFICE) and kind in ("docx", "xlsx"):
        raise FormatError(
            _(
                "the file is encrypted or in the old Office format; save it as {suffix} without a password"
            ).format(suffix=suffix)
        )
    if suffix in SAVE_AS or data.startswith((_OLD_OFFICE, b"{\\rtf")):
        raise FormatError(
            _("this Office format cannot be read; open it and save it as {suffix}").format(
                suffix=SAVE_AS.get(suffix, ".docx")
            )
        )
    if kind in ("pdf", "docx", "xlsx", "zip"):
        raise FormatError(
            _("this is not a {suffix} file, despite its name; save or download it again").format(
                suffix=suffix
            )
        )
    if opening.startswith(b"#FORMAT=WebAnno TSV 3"):
        return "webanno"
    if (kind in (None, "text", "conllu") or suffix == ".tsv") and iob.recognises(opening.decode("latin-1")):
        return "iob"
    if suffix == ".conll" and not re.search(
        rb"(?m)^\d+\t(?:[^\t\n]*\t){8}|^# (sent_id|newdoc|text)", opening
    ):
        return "iob"
    if kind in (None, "text"):
        kind = next((name for name, pattern in _OPENINGS.items() if pattern.match(opening)), kind)
    if kind is None and re.fullmatch(r"\.[a-z]\w{0,7}", suffix):
        raise NoDocument(
            _("{suffix} files cannot be read; save it as text, PDF, DOCX, HTML or a table").format(
                suffix=suffix
            )
        )
    return kind or "text"


def _packed_kind(data: bytes, suffix: str) -> str | None:
    package = open_zip(data, suffix)
    names = package.namelist()
    if "[Content_Types].xml" not in names:
        return None if {"mimetype", "content.xml"} <= set(names) else "zip"
    check_office_size(package)
    folders = {name.partition("/")[0] for name in names}
    return "docx" if "word" in folders else "xlsx" if "xl" in folders else None


def encoding_sample(kind: str, data: bytes) -> bytes:
    """Words from a file that leaves its encoding to the reader. Else empty."""
    says_so = kind in ("pdf", "docx", "xlsx", "xml") or (kind == "html" and encodings.declared(data))
    return b"" if says_so else encodings.sample(data)


def read_table(kind: str, data: bytes, options: Options, warn: Warn) -> table_cells.Table:
    known = partial(known_headers, options=options)
    return table_cells.read_table(kind, data, known, warn, options.encoding)


def read(kind: str, path: str, data: bytes, options: Options, warn: Warn) -> Read:
    name = PurePosixPath(path)
    stem = name.stem if name.suffix.lower() in SUFFIXES or kind != "text" else name.name
    match kind:
        case "pdf":
            return Read("PDF", [pdf.read(data, stem, warn, options.keep_everything)])
        case "docx":
            return Read("Word", [word.read(transitional(data), stem, warn)])
        case "csv" | "xlsx":
            return _read_table(read_table(kind, data, options, warn), stem, options, warn)
        case "html":
            return Read(
                "HTML", [web_page.read(decode(data, encodings.declared(data) or options.encoding), stem)]
            )
        case "xml":
            return _read_xml(data, stem, options, warn)
        case "json":
            return _read_json(decode(data, options.encoding), stem, options, warn)
        case "brat":
            return Read("brat")
        case "iob":
            return Read("IOB", drafts=iob.read(decode(data, options.encoding), stem, warn))
        case "webanno":
            return Read("WebAnno TSV", drafts=[webanno.read(decode(data, options.encoding), stem, warn)])
        case "conllu":
            return Read("CoNLL-U", conll.read(decode(data, options.encoding), stem, warn))
    return Read(gettext_lazy("text"), [plain_text.read(decode(data, options.encoding), stem)])


def is_of_a_tool(table: table_cells.Table) -> bool:
    return bool(doccano.table_entries(table) or label_studio_min.table_entries(table))


def _read_table(table: table_cells.Table, stem: str, options: Options, warn: Warn) -> Read:
    if entries := doccano.table_entries(table):
        return Read("doccano", drafts=doccano.read(entries, stem, options, warn))
    if entries := label_studio_min.table_entries(table):
        return Read("Label Studio", drafts=label_studio.read(entries, options, warn))
    roles = roles_of(table.headers, options)
    if "field" in roles.values():
        records, form = coding.read(table, roles, options, warn)
        return Read(gettext_lazy("coding table"), records, {form.name: form})
    return Read(gettext_lazy("sentence table"), table_reading.read(table, roles, stem, options, warn))


def _read_xml(data: bytes, stem: str, options: Options, warn: Warn) -> Read:
    root = parse_xml(data)
    match root.tag.rpartition("}")[2]:
        case "dokumente":
            return Read(gettext_lazy("statute XML"), [statute_xml.read(root, stem)])
        case "dokument":
            return Read(gettext_lazy("judgment XML"), [judgment_xml.read(root, stem)])
        case "XMI":
            return Read("UIMA XMI", drafts=[xmi_reading.read(root, stem, warn)])
        case "html":
            return Read(
                "HTML", [web_page.read(decode(data, encodings.declared(data) or options.encoding), stem)]
            )
        case "typeSystemDescription":
            raise NoDocument(_("this is a UIMA type system, which the XMI files are read without"))
        case other:
            raise FormatError(
                _(
                    "XML that opens with <{other}> cannot be read; use the XML of gesetze-im-internet.de "
                    "or rechtsprechung-im-internet.de, or UIMA XMI"
                ).format(other=other)
            )


def _json_entries(source: str) -> Iterator[tuple[str, Any]]:
    for line, value in json_values(source):
        if isinstance(value := prodigy.as_example(value), list):
            for number, item in enumerate(value, 1):
                yield _("entry {number}").format(number=number), prodigy.as_example(item)
        else:
            yield _("line {line}").format(line=line), value


def _read_json(source: str, stem: str, options: Options, warn: Warn) -> Read:
    rest = _json_entries(source)  # one at a time, as parsed JSON takes far more memory than its record
    opening = list(islice(rest, 2))
    entries = chain(opening, rest)
    first = opening[0][1] if opening else None
    if isinstance(first, dict) and (inception.recognises(first) or brat.KEY in first):
        return Read("brat" if brat.KEY in first else "INCEpTION", about_others=first)
    if isinstance(first, dict) and "layers" in first and "text" not in first:
        raise NoDocument(_("this is a label scheme, not a document"))
    if thesis_json.recognises(first) and len(opening) == 1:
        return Read(gettext_lazy("JSON of Moser's corpus"), [thesis_json.to_record(opening[0][1], stem)])
    if label_studio.recognises(first):
        return Read("Label Studio", drafts=label_studio.read(list(entries), options, warn))
    if prodigy.is_prodigy(first):
        return Read("Prodigy", drafts=prodigy.read_prodigy(list(entries), warn))
    if doccano.recognises(first) or prodigy.is_spacy([first]):
        listed = list(entries)
        if prodigy.is_spacy([entry for _where, entry in listed]):
            return Read("spaCy", drafts=prodigy.read_spacy(listed, warn))
        return Read("doccano", drafts=doccano.read(listed, stem, options, warn))
    records = []
    for where, entry in entries:
        with place(where):
            records.append(jsonl.to_record(entry, warn))
    return Read("JSON Lines", records)
