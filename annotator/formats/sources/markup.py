"""From marked-up sources to a text with its outline, settled boundaries and suggested labels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import unescape
from typing import Any

from annotator.formats.checks import FormatError, SourceText, check_length, clean_name
from segmenters.text.record import Heading, LabelSpan, Record
from segmenters.text.words import Span, Words
from segmenters.translation import gettext as _
from segmenters.translation import ngettext, thousands

Element = Any  # of lxml, which is slow to import and has no type stubs

PART = "part"  # the preset's layer of text parts
_SPACE = re.compile(r"[ \t\r\n\f]+")
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_POSSIBLE_END = re.compile(r"[.:;?!\n]")
_GOES_ON = re.compile(r"\s*[a-zäöü]\w*[\s,]")  # unlike the outline mark "aa)"
_ROMAN = [(1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")]
_ROMAN += [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


def parse_xml(data: bytes) -> Element:
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(
            _("not valid XML ({cause}); download or export the file again").format(cause=error.msg)
        ) from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise FormatError(_("the XML declares entities, which are never loaded; write their text in place"))
    return root


def contents(element: Element) -> Iterator[str | Element]:
    """An element's texts and child elements, in order."""
    yield element.text or ""
    for child in element:
        # What is no element is an entity, such as &nbsp;, of a DTD that was not loaded.
        yield child if isinstance(child.tag, str) else unescape(child.text)
        yield child.tail or ""


def plain(element: Element | None) -> str:
    """An element's text on one line."""

    def texts(parent: Element) -> Iterator[str]:
        for item in contents(parent):
            yield from [item] if isinstance(item, str) else [" "] if item.tag in ("br", "BR") else texts(item)

    return "" if element is None else " ".join("".join(texts(element)).split())


def unknown_signs(count: int) -> str:
    message = ngettext(
        "{count} sign of a special font cannot be read, and stands as {sign}",
        "{count} signs of special fonts cannot be read, and stand as {sign}",
        count,
    )
    return message.format(count=thousands(count), sign="\ufffd")


def roman(number: int) -> str:
    signs = ""
    for value, sign in _ROMAN:
        count, number = divmod(number, value)
        signs += sign * count
    return signs


class Composer:
    """Collects a text piece by piece. White space collapses as in a browser, and a block is a line."""

    def __init__(self) -> None:
        self.length = 0
        self.outline: list[Heading] = []
        self.parts: list[LabelSpan] = []
        self.numbered: list[Span] = []  # stretches in which every sentence has its number
        self._pieces: list[str] = []
        self._gap = ""  # written only once more text follows
        self._glued = False
        self._raised = ""
        self._cuts: list[int] = []
        self._joins: list[int] = []

    def write(self, text: str) -> None:
        if self._raised and text:
            self._write_raised(following=text[0])
        text = _SPACE.sub(" ", text).replace("\xad", "")  # a soft hyphen would make two words of one
        if text[:1].isspace():
            self._gap = self._gap or text[0]
        if visible := text.strip():
            self._pieces.append((self._gap if self.length else "") + visible)
            self.length += len(self._pieces[-1])
            check_length(self.length)
            self._gap, self._glued = text[len(text.rstrip()) :][:1], False

    def space(self) -> None:
        self._write_raised()
        self._gap = self._gap or " "

    def line(self) -> None:
        self._write_raised()
        if not self._glued:
            self._gap = "\n"

    def cut(self) -> None:
        """There is a boundary here."""
        self._cuts.append(self.length)

    def join(self) -> None:
        """There is no boundary here, unless one is settled too."""
        self._joins.append(self.length)

    def marker(self, text: str) -> None:
        """A list item's number or bullet, which stays with the item's text."""
        self.end_item()
        self.write(f"{text} ")
        self._glued = True
        if any(map(str.isalnum, text)):
            self.join()

    def end_item(self) -> None:
        """Ends the line even if no text has followed its marker."""
        self._glued = False
        self.line()

    def margin_number(self, number: str, following: str) -> None:
        """A sentence of its own, unless it interrupts one."""
        settle = self.join if _GOES_ON.match(following) else self.cut
        self.line()
        settle()
        self.write(number)
        settle()
        self.line()

    def note_mark(self, number: str) -> None:
        """A reference to a footnote, which belongs to the words before it."""
        self._write_raised()
        if any(map(str.isalnum, number)):  # an asterisk lies in the gap, which may well end a sentence
            self.join()
        self.write(f"[{number}]")

    def note(self, number: str) -> None:
        """The start of a footnote's text."""
        self.cut()
        self.marker(f"[{number}]")

    def raised(self, text: str) -> None:
        """Superscript. What follows tells a sentence number from an exponent."""
        if text.strip().lstrip("+-").isdecimal():
            self._raised += text.strip()
            if text[-1].isspace():
                self._write_raised(following="§" if self._gap else "")
                self.space()
        else:
            self.write(text)

    def _write_raised(self, following: str = "") -> None:
        number, self._raised = self._raised, ""
        if not number:
            return
        apart = bool(self._gap) or not self._pieces
        opens = following.isupper() or following in ("§", "„", '"')
        numbers_sentence = (apart or not self._pieces[-1][-1].isalnum()) and opens
        if numbers_sentence:
            self.space()
            if number != "1":  # the first follows the number of its paragraph
                self.cut()
        self.write(number.translate(_RAISED))
        if numbers_sentence:
            self.join()
        if numbers_sentence or following.isalpha():
            self.space()

    @contextmanager
    def heading(self, level: int) -> Iterator[None]:
        self.line()
        before, first = self.length, len(self._pieces)
        yield
        self.line()
        if written := "".join(self._pieces[first:]).lstrip():
            self._cuts += [before, self.length]
            self.outline.append((self.length - len(written), self.length, level))

    def record(self, stem: str, meta: dict[str, Any]) -> Record:
        self.line()
        original = "".join(self._pieces)
        source = SourceText(original)
        words = Words(source.text)

        def stored(offsets: list[int]) -> list[int]:
            return words.boundaries(source.span(at, at, _("a mark"))[0] for at in offsets)

        def moved(start: int, end: int) -> Span:
            return source.span(start + original[start : start + 1].isspace(), end, _("a mark"))

        numbered = words.inside(moved(*span) for span in self.numbered)
        inner = (gap for first, last in numbered for gap in range(first + 1, last))
        unnumbered = words.gaps(
            words.offsets(gap for gap in inner if _POSSIBLE_END.search(words.gap_text(gap)))
        )
        joins = stored(self._joins) + words.offsets(unnumbered)
        parts = [(*moved(start, end), label) for start, end, label in self.parts if start < end]
        return Record(
            clean_name(stem, _("the file's name")),
            source.text,
            {key: value for key, value in meta.items() if value},
            outline=sorted((*moved(start, end), level) for start, end, level in self.outline),
            settled=dict.fromkeys(joins, False) | dict.fromkeys(stored(self._cuts), True),
            suggested={PART: sorted(parts)} if parts else {},
        )
