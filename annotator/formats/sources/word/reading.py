"""DOCX as Word shows it with all changes accepted. Footnotes and endnotes follow the text."""

import io
from collections.abc import Iterator
from contextlib import nullcontext

from annotator.formats.archive import library_errors
from annotator.formats.checks import FormatError, Remark, Warn
from annotator.formats.sources.markup import Composer, Element, parse_xml, unknown_signs
from annotator.formats.sources.word.numbering import Numbering, Styles, W, by_attribute, spelled, value
from annotator.formats.sources.word.symbols import UNKNOWN, M, equation, in_font, sign
from segmenters.text.record import Record
from segmenters.translation import gettext as _
from segmenters.translation import ngettext, thousands

# A text box comes twice: once more as a fallback for old versions.
_LEFT_OUT = {
    f"{W}del",
    f"{W}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_SIGNS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_BODY_LEVEL = 9


def read(data: bytes, stem: str, warn: Warn) -> Record:
    import docx

    with library_errors(_("this Word file is damaged ({cause}); save or download it again")):
        document = docx.Document(io.BytesIO(data))
        parts = {
            kind: parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if (kind := link.reltype.rpartition("/")[2]) in ("styles", "numbering", "footnotes", "endnotes")
        }
        writer = _Writer(parts)
        writer.blocks(document.element.body)
        writer.notes()
        meta = {"title": document.core_properties.title if _has_properties(document) else ""}
    if not writer.out.length:
        raise FormatError(
            _("the Word file holds no text; if its pages are pictures, run text recognition (OCR)")
        )
    record = writer.out.record(stem, meta)
    if writer.hidden:
        message = ngettext(
            "left out {count} hidden character", "left out {count} hidden characters", writer.hidden
        )
        warn(Remark(message.format(count=thousands(writer.hidden))))
    if unknown := record.text.count(UNKNOWN):
        warn(unknown_signs(unknown))
    if document.element.body.find(f".//{W}altChunk") is not None:
        warn(_("an embedded document was left out; open the file in Word and save it again"))
    return record


def _has_properties(document: Element) -> bool:
    # Where there are none, python-docx makes up a title.
    return any(link.reltype.endswith("/core-properties") for link in document.part.package.rels.values())


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from _outermost(child, *tags)


class _Writer:
    def __init__(self, parts: dict[str, Element]) -> None:
        self.out = Composer()
        self.hidden = 0  # characters
        self.styles = Styles(parts.get("styles"))
        self.numbering = Numbering(parts.get("numbering"), self.styles)
        self.note_texts = {kind: by_attribute(parts.get(f"{kind}s"), kind, "id") for kind in _NOTES.values()}
        self.cited: dict[str, list[tuple[str, Element]]] = {kind: [] for kind in _NOTES.values()}

    def blocks(self, parent: Element) -> None:
        runs: list[Element] = []
        for paragraph in _outermost(parent, f"{W}p"):
            style = value(paragraph, "pPr/pStyle")
            for run in _outermost(paragraph, f"{W}r", f"{M}oMath"):
                if self.styles.hides(run, style):
                    self.hidden += sum(len(text.text or "") for text in run.iter(f"{W}t"))
                else:
                    runs.append(run)
            # A paragraph whose end is deleted or hidden runs on into the next.
            end = paragraph.find(f"{W}pPr")
            ends = end is None or not (
                any(value(end, f"rPr/{change}") is not None for change in ("del", "moveFrom"))
                or self.styles.hides(end, style)
            )
            if ends or (runs and next(paragraph.itersiblings(f"{W}p", f"{W}tbl"), parent).tag != f"{W}p"):
                self._paragraph(paragraph, runs)
                runs = []

    def _paragraph(self, paragraph: Element, runs: list[Element]) -> None:
        level = int(self.styles.setting(paragraph, "pPr/outlineLvl") or _BODY_LEVEL)
        self.out.line()
        with self.out.heading(level + 1) if 0 <= level < _BODY_LEVEL else nullcontext():
            if marker := self.numbering.next_marker(paragraph):
                self.out.marker(marker)
            for run in runs:
                if run.tag == f"{M}oMath":
                    self.out.write(equation(run))
                else:
                    self._run(run)
        self.out.end_item()
        for run in runs:
            self.blocks(run)  # text boxes

    def _run(self, run: Element) -> None:
        write, font = self.out.write, ""
        if (settings := run.find(f"{W}rPr")) is not None:
            if self.styles.setting(run, "rPr/vertAlign") == "superscript":
                write = self.out.raised
            if (fonts := settings.find(f"{W}rFonts")) is not None:
                font = fonts.get(f"{W}ascii", "")
        for child in run:
            if child.tag == f"{W}t":
                write(in_font(font, child.text or ""))
            elif child.tag == f"{W}sym":
                write(sign(child.get(f"{W}font", ""), int(child.get(f"{W}char", "F000"), 16)))
            elif child.tag in (f"{W}br", f"{W}cr"):
                self.out.line()
            elif child.tag in _SIGNS:
                self.out.write(_SIGNS[child.tag])
            elif kind := _NOTES.get(child.tag):
                self._cite(kind, child.get(f"{W}id"))

    def _cite(self, kind: str, note_id: str) -> None:
        if (note := self.note_texts[kind].pop(note_id, None)) is not None:
            number = spelled(len(self.cited[kind]) + 1, "lowerRoman" if kind == "endnote" else None)
            self.cited[kind].append((number, note))
            self.out.note_mark(number)

    def notes(self) -> None:
        for cited in self.cited.values():
            for number, note in cited:
                self.out.note(number)
                self.blocks(note)
