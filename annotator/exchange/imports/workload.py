"""How much work an upload's files are, found out without reading them. It is counted in bytes of markup."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

from annotator.formats.archive import markup_size, member_name, open_zip, unpack
from annotator.formats.checks import FormatError
from annotator.formats.reading import is_hidden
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


class Meter:
    """The share of the files that is read, by their sizes. A zip counts as the files in it."""

    def __init__(self) -> None:
        self.waiting: dict[PurePosixPath, list[int]] = {}
        self.total = self.done = 0

    def add(self, name: str, file: IO[bytes]) -> None:
        sizes = {name: file.seek(0, io.SEEK_END)}
        if name.lower().endswith(".zip"):
            with suppress(zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
                members = zipfile.ZipFile(file).infolist()
                sizes = {f"{name}/{member_name(one)}": one.file_size for one in members if one.file_size}
        for path, size in sizes.items():
            if not is_hidden(PurePosixPath(path).parts[1:]):
                self.waiting.setdefault(PurePosixPath(path), []).append(A_FILE + size)
                self.total += A_FILE + size

    def advance(self, name: str) -> float:
        """The share that was done before this file."""
        before, path = self.done, PurePosixPath(name)
        if sizes := next((self.waiting[one] for one in (path, *path.parents) if one in self.waiting), None):
            self.done += sizes.pop(0)
        return before / max(1, self.total)
