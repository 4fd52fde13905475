"""Decisions as rechtsprechung-im-internet.de publishes them: named sections of rows with margin numbers."""

import re

from annotator.formats.sources.markup import Composer, Element, plain
from annotator.formats.sources.web.page import write_html
from segmenters.text.record import Record

_META = {
    "court": "gertyp",
    "place": "gerort",
    "chamber": "spruchkoerper",
    "file_number": "aktenzeichen",
    "kind": "doktyp",
    "ecli": "ecli",
    "title": "titelzeile",
    "norms": "norm",
    "lower_courts": "vorinstanz",
    "document_number": "doknr",
    "url": "identifier",
}
# Each section's heading, as the site prints it, and the part that it suggests.
_SECTIONS = {
    "leitsatz": ("Leitsatz", None),
    "sonstosatz": ("Orientierungssatz", None),
    "tenor": ("Tenor", None),
    "tatbestand": ("Tatbestand", "facts"),
    "entscheidungsgruende": ("Entscheidungsgründe", "merits"),
    "gruende": ("Gründe", "merits"),
    "abwmeinung": ("Abweichende Meinung", None),
    "sonstlt": ("Sonstiger Langtext", None),
}
_DIVISION = re.compile(r"(?:([IVX]+)|[A-H])\.")
_NAMES = re.compile(r"[^\d;:§]{1,300}(?<!\.)")


def read(root: Element, stem: str) -> Record:
    out = Composer()
    meta = {key: plain(root.find(tag)) for key, tag in _META.items()}
    with out.heading(1):
        out.write(meta["title"])
    for tag, (title, part) in _SECTIONS.items():
        if plain(section := root.find(tag)):
            start = out.length
            with out.heading(1):
                out.write(title)
            divisions, signed = _write_section(out, section)
            # Undivided into facts and reasons, "Gründe" open with the facts under I. or A.
            if tag == "gruende" and len(divisions) > 1:
                out.parts.append((start, divisions[1], "facts"))
                start = divisions[1]
            if part:
                out.parts += [(start, signed, part), (signed, out.length, "signatures")]
    date = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", plain(root.find("entsch-datum")))
    return out.record(stem, {"type": "judgment", "date": date, **meta})


def _write_section(out: Composer, section: Element) -> tuple[list[int], int]:
    """Returns where its top divisions start, and where the judges' names do (else its end)."""
    rows = [row for row in section.xpath("dl|div/*|*[not(self::dl or self::div)]") if plain(row)]
    if "".join("".join(map(plain, rows)).split()) != "".join(plain(section).split()):
        rows = [section]  # text outside rows
    styles: list[bool] = []  # whether each level of division counts in Roman numerals
    divisions = []
    for row in rows:
        start = out.length
        if division := _DIVISION.fullmatch(plain(row)):
            if bool(division[1]) not in styles:
                styles.append(bool(division[1]))
            level = styles.index(bool(division[1]))
            divisions += [start] * (level == 0)
            with out.heading(2 + level):
                out.write(division.group())
            continue
        out.line()
        write_html(out, row, top_level=2)
    if rows[-1].find(".//table") is not None and _NAMES.fullmatch(plain(rows[-1])):
        return divisions, start
    return divisions, out.length
