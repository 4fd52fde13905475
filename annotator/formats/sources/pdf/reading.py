"""The text layer of a PDF, line by line, without what the pages put between a sentence's words."""

import re
from collections import defaultdict

from annotator.formats.checks import FormatError, Remark, Warn
from annotator.formats.sources.markup import Composer, unknown_signs
from annotator.formats.sources.pdf.footnotes import Footnote, cited_openings, footnotes
from annotator.formats.sources.pdf.hyphens import mender
from annotator.formats.sources.pdf.lines import Line, Page, read_pages
from annotator.formats.sources.pdf.margins import PAGE_NUMBER, running_lines
from segmenters.text.record import Record
from segmenters.text.words import WORD
from segmenters.translation import gettext as _
from segmenters.translation import ngettext, thousands

_SENTENCE_NUMBER = re.compile(
    r"(?:^|(?<=[.:)] ))(\d{1,2}|[⁰¹²³⁴-⁹]{1,2})(?=[A-ZÄÖÜ][a-zäöü]|§)", re.MULTILINE
)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LOOSE_UMLAUT = re.compile("¨([aouAOU])")  # as TeX sets it
_AROUND_MARK = "\x01"  # no line holds it
_EXAMPLES = 3


def read(data: bytes, stem: str, warn: Warn, keep_everything: bool = False) -> Record:
    pages = read_pages(data)
    _check_text_layer(pages, warn)
    notes: list[Footnote] = []
    if not keep_everything:
        running = running_lines(pages, spared=set(cited_openings(pages)))
        if any(rest := _without(pages, running)):
            pages = rest
            _report(running, warn)
        if notes := footnotes(pages):
            pages = _without(pages, [line for note in notes for line in note.lines])
            message = ngettext(
                "moved {count} footnote behind the text",
                "moved {count} footnotes behind the text",
                len(notes),
            )
            warn(Remark(message.format(count=thousands(len(notes)))))
    return _compose([line for page in pages for line in page], notes).record(stem, {})


def _check_text_layer(pages: list[Page], warn: Warn) -> None:
    blank = [str(at) for at, page in enumerate(pages, 1) if not any(WORD.search(line.text) for line in page)]
    if len(blank) == len(pages):
        raise FormatError(
            _("the PDF has no text layer, so it is probably a scan; run text recognition (OCR) on it")
        )
    if blank:
        message = _("no text on page {pages}; if that is a scan, run text recognition (OCR) on it")
        if len(blank) > 10:
            message = _(
                "no text on page {pages} and {count} more; if that is a scan, run text recognition (OCR) "
                "on it"
            )
        warn(message.format(pages=", ".join(blank[:10]), count=len(blank) - 10))
    if unknown := sum(line.text.count("\ufffd") for page in pages for line in page):
        warn(unknown_signs(unknown))


def _without(pages: list[Page], lines: list[Line]) -> list[Page]:
    gone = set(lines)
    return [[line for line in page if line not in gone] for page in pages]


def _report(running: list[Line], warn: Warn) -> None:
    numbers = [line.text for line in running if PAGE_NUMBER.fullmatch(line.text)]
    heads = [line.text for line in running if not PAGE_NUMBER.fullmatch(line.text)]
    of_numbers = ngettext(
        "took out {count} page number: {examples}", "took out {count} page numbers: {examples}", len(numbers)
    )
    of_heads = ngettext(
        "took out {count} line of running heads and feet: {examples}",
        "took out {count} lines of running heads and feet: {examples}",
        len(heads),
    )
    for message, texts in ((of_numbers, numbers), (of_heads, heads)):
        if distinct := list(dict.fromkeys(texts)):
            examples = [f'"{_readable(text)}"' for text in distinct[:_EXAMPLES]]
            examples += ["…"] * (len(distinct) > _EXAMPLES)
            warn(Remark(message.format(count=thousands(len(texts)), examples=", ".join(examples))))


def _readable(text: str) -> str:
    # PDFium gives a character beyond U+FFFF as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
    return _LOOSE_UMLAUT.sub("\\1\u0308", text)


def _compose(body: list[Line], notes: list[Footnote]) -> Composer:
    cited = defaultdict(list)
    for note in notes:
        if note.citation:
            line, start, end = note.citation
            cited[line].append((start, end, note.mark))

    def marked(line: Line) -> str:
        text = line.text
        for start, end, mark in sorted(cited.get(line, ()), reverse=True):
            text = _AROUND_MARK.join(
                [text[:start].rstrip(), mark, " " * text[end : end + 1].isalnum() + text[end:]]
            )
        return text

    texts = [_readable("\n".join(map(marked, body)))]
    texts += [_readable("\n".join(line.text for line in note.lines)[note.start :]) for note in notes]
    mend = mender("\n".join(texts))
    out = Composer()
    for mark, text in zip(["", *(note.mark for note in notes)], texts, strict=True):
        if mark:
            out.note(mark)
        for row in _SENTENCE_NUMBER.sub(r"\1 ", mend(text)).split("\n"):
            for at, piece in enumerate(row.split(_AROUND_MARK)):
                (out.note_mark if at % 2 else out.write)(piece)
            out.line()
    return out
