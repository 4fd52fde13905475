"""The text layer of a PDF, line by line."""

import re
import threading
from collections.abc import Iterator

from annotator.formats.checks import FormatError, Warn, check_length
from annotator.formats.sources import plain_text
from segmenters.text.record import Record
from segmenters.text.words import WORD
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_PAGES = 20_000
_PDFIUM = threading.Lock()  # the library crashes when two threads use it
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?(?=(\\w*))")  # how PDFium marks a hyphen at a line's end
_CONJUNCTIONS = {"und", "oder", "bzw", "sowie", "als", "noch"}  # as in "Bundes- und Landesrecht"
_SENTENCE_NUMBER = re.compile(
    r"(?:^|(?<=[.:)] ))(\d{1,2}|[⁰¹²³⁴-⁹]{1,2})(?=[A-ZÄÖÜ][a-zäöü]|§)", re.MULTILINE
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read(data: bytes, stem: str, warn: Warn) -> Record:
    with _PDFIUM:
        pages = list(_pages(data))
    blank = [str(number) for number, page in enumerate(pages, 1) if not WORD.search(page)]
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
    text = _BROKEN_WORD.sub(_mend, "\n".join(page.strip() for page in pages if page.strip()))
    text = _NOT_TEXT.sub("", text).translate(_LIGATURES)
    return plain_text.read(_SENTENCE_NUMBER.sub(r"\1 ", text), stem)


def _mend(hyphen: re.Match[str]) -> str:
    following = hyphen[1]
    return "-\n" if following in _CONJUNCTIONS else "" if following[:1].islower() else "-"


def _pages(data: bytes) -> Iterator[str]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise FormatError(
                    _("the PDF has more than {limit} pages; split it").format(limit=thousands(MAX_PAGES))
                )
            length = 0
            for page in document:
                text = page.get_textpage().get_text_range()
                page.close()
                check_length(length := length + len(text))
                yield text
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise FormatError(_("the PDF is encrypted; open it and save a copy without a password")) from None
        raise FormatError(_("this PDF is damaged; save or download it again")) from None
