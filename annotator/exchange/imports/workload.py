"""How much work an upload's files are, found out without reading them. It is counted in bytes of markup."""

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from annotator.formats.archive import markup_size, open_zip, unpack
from annotator.formats.checks import FormatError
from annotator.formats.sources.pdf.lines import count_pages

MAX_INLINE = 2 * 1024**2  # more than this is left to a job
A_FILE = A_PAGE = 32 * 1024
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_USUAL_PACKING = 20


def is_light(files: Iterable[bytes]) -> bool:
    """Whether a request may read these files."""
    left = MAX_INLINE
    return all((left := left - _work(data, left)) >= 0 for data in files)


def _work(data: bytes, limit: int) -> int:
    """Stops counting once past the limit."""
    work = A_FILE + len(data)
    if work > limit:
        return work
    with suppress(FormatError):  # reading the file reports it
        if b"%PDF-" in data[:2048]:
            work += _inflated(data, limit)
            return work if work > limit else work + A_PAGE * count_pages(data)
        if data.startswith(b"PK"):
            package = open_zip(data)
            if "[Content_Types].xml" in package.namelist():
                return work + markup_size(package)
            for member in package.infolist():
                if work + member.file_size > limit:
                    return work + member.file_size
                with suppress(FormatError):
                    work += _work(unpack(package, member), limit - work - A_FILE)
    return work


def _inflated(pdf: bytes, limit: int) -> int:
    size = 0
    for part in _STREAM.split(pdf)[1:]:
        if size > limit:
            break
        try:
            size += len(zlib.decompressobj().decompress(part, limit - size + 1))
        except zlib.error:
            size += _USUAL_PACKING * len(part)
    return size
