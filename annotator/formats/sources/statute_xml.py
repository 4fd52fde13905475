"""Statutes as gesetze-im-internet.de publishes them: a flat list of `norm` elements."""

import re

from annotator.formats.sources.markup import Composer, Element, contents, plain
from segmenters.text.record import Record

_META = {
    "abbreviation": "jurabk",
    "title": "langue",
    "short_title": "kurzue",
    "date": "ausfertigung-datum",
    "gazette": "fundstelle/periodikum",
    "citation": "fundstelle/zitstelle",
    "status": "standangabe/standkommentar",
}
_BLOCKS = {"DL", "DD", "LA", "row", "table", "pre", "Title", "Subtitle", "Ident", "Revision"}
_PARAGRAPH_NUMBER = re.compile(r"\s*\(\d+[a-z]*\)")
_DIGITS_A_LEVEL = 3  # in a gliederungskennzahl
_MAX_DIVISIONS = 12


def read(root: Element, stem: str) -> Record:
    out = Composer()
    depth = 0
    _number_footnotes(root)
    for norm in root.iter("norm"):
        if (division := norm.find("metadaten/gliederungseinheit")) is not None and (
            norm.find("metadaten/enbez") is None
        ):
            digits = len(plain(division.find("gliederungskennzahl")))
            depth = min(max(1, digits // _DIGITS_A_LEVEL), _MAX_DIVISIONS)
            _heading(out, 1 + depth, division.find("gliederungsbez"), division.find("gliederungstitel"))
        _heading(out, 1, norm.find("metadaten/langue"), None)
        _heading(out, 2 + depth, norm.find("metadaten/enbez"), norm.find("metadaten/titel"))
        # textdaten/fussnoten are the publisher's notes, but for those that the statute cites.
        for body in norm.xpath("textdaten/text/* | textdaten/fussnoten/Footnotes/Footnote[@cited]"):
            (_footnote if body.tag == "Footnote" else _write_contents)(out, body)
            out.end_item()
            out.cut()
    meta = {key: plain(root.find(f"norm/metadaten/{path}")) for key, path in _META.items()}
    return out.record(stem, {"type": "law", **meta, "document_number": root.get("doknr")})


def _number_footnotes(root: Element) -> None:
    """Gives each reference the sign of its note."""
    notes = {note.get("ID"): note for note in root.iter("Footnote")}
    # An FnArea only says where notes are printed.
    for reference in root.xpath("//FnR[not(ancestor::FnArea or ancestor::fussnoten)]"):
        if (note := notes.get(reference.get("ID"))) is not None:
            note.set("cited", "")
            reference.set("FnZ", _sign(note))


def _sign(note: Element) -> str:
    return note.get("FnZ", "").strip("() ") or "*"


def _footnote(out: Composer, note: Element) -> None:
    out.note(_sign(note))
    _write_contents(out, note)
    out.end_item()


def _heading(out: Composer, level: int, number: Element | None, title: Element | None) -> None:
    with out.heading(level):
        out.write(plain(number))
        if plain(number) and plain(title):
            out.join()
        out.write(f" {plain(title)}")
        for part in (number, title):
            for sign in [] if part is None else part.xpath(".//FnR/@FnZ"):
                out.note_mark(sign)


def _write_contents(out: Composer, element: Element) -> None:
    for item in contents(element):
        if isinstance(item, str):
            out.write(item)
        elif item.tag == "P":
            _paragraph(out, item)
        elif item.tag == "DT":
            out.marker(plain(item) + "".join(f"[{sign}]" for sign in item.xpath(".//FnR/@FnZ")))
        elif item.tag == "SUP" and item.get("class") == "Rec":
            # The boundary says all that the number does. The first follows its paragraph's or item's number.
            out.space()
            if plain(item) != "1":
                out.cut()
        elif item.tag == "SUP":
            out.raised(plain(item))
        elif item.tag == "FnR" and item.get("FnZ"):
            out.note_mark(item.get("FnZ"))
        elif item.tag == "Footnote":
            _footnote(out, item)
        elif item.tag == "BR":
            out.line()
        elif item.tag in _BLOCKS:
            out.line()
            _write_contents(out, item)
            out.end_item()
        else:
            _write_contents(out, item)
            if item.tag == "entry":
                out.space()


def _paragraph(out: Composer, element: Element) -> None:
    out.line()
    start = out.length
    numbered = element.find(".//SUP[@class='Rec']") is not None
    if number := _PARAGRAPH_NUMBER.match(element.text or ""):
        out.cut()
        out.write(number.group())
        out.join()
        element.text = element.text[number.end() :]
    _write_contents(out, element)
    out.line()
    if numbered:
        out.numbered.append((start, out.length))
