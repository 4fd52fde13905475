"""Text that is not Unicode does not say how it is encoded. A person can tell from a sample."""

import codecs
import re

from annotator.formats.checks import FormatError, decode
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

ENCODINGS = {
    "cp1252": gettext_lazy("Western European (Windows-1252)"),
    "cp1250": gettext_lazy("Central European (Windows-1250)"),
    "iso8859-2": gettext_lazy("Central European (ISO 8859-2)"),
    "cp1257": gettext_lazy("Baltic (Windows-1257)"),
    "cp1254": gettext_lazy("Turkish (Windows-1254)"),
    "cp1253": gettext_lazy("Greek (Windows-1253)"),
    "cp1251": gettext_lazy("Cyrillic (Windows-1251)"),
    "mac-roman": gettext_lazy("Western European (old Mac)"),
    "cp850": gettext_lazy("Western European (DOS)"),
}
_GERMAN = "äöüÄÖÜß§„“”‚‘’–—…•€°²³«»\xa0\xad".encode("cp1252")
_UNUSUAL = re.compile(b"[^\x00-\x7f%s]" % _GERMAN)
_BEYOND_ASCII = re.compile(b"[\x80-\xff]")
_CONTINUATION = bytes(range(0x80, 0xC0))
_AROUND = 40


def checked(name: str) -> str:
    """Python's name for an encoding."""
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise FormatError(
            _('there is no encoding "{name}"; try one of {names}').format(
                name=name, names=", ".join(ENCODINGS)
            )
        ) from None
    return codecs.lookup(name).name


def declared(page: bytes) -> str:
    """What a web page says of itself, unless that is what editors write whatever the truth."""
    from charset_normalizer.utils import any_specified_encoding

    name = any_specified_encoding(page) or ""
    return "" if name.startswith("utf") or name in ("ascii", "latin_1", "cp1252") else name


def sample(data: bytes) -> bytes:
    """A few words in which the choice of an encoding shows. Empty where it makes no difference."""
    found = _UNUSUAL.search(data) or _BEYOND_ASCII.search(data)
    if not found or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return b""
    start, end = max(0, found.start() - _AROUND), found.start() + _AROUND
    # From blank to blank, or at least so as not to halve a character of UTF-8.
    if start:
        start = data.find(b" ", start, found.start()) + 1 or start
    words = data[start:end].lstrip(_CONTINUATION if start else b"")
    if end < len(data):
        blank = words.rfind(b" ", found.start() - start)
        words = words[:blank] if blank > 0 else words.rstrip(_CONTINUATION)[:-1]
    return words if decode(words, "cp850") != decode(words, "mac-roman") else b""


def doubt(words: bytes) -> str:
    """A warning where Windows-1252 gives other signs than German has."""
    if not _UNUSUAL.search(words):
        return ""
    message = _('read as Windows-1252: "{sample}"; if that is garbled, choose its encoding')
    return message.format(sample=shown(words, "cp1252"))


def shown(words: bytes, encoding: str) -> str:
    return " ".join(words.decode(encoding, "replace").replace("\0", "").split())
