"""How far an import has come: its files are read by their sizes, and stored by what they held."""

import io
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from annotator.formats.archive import member_name
from annotator.formats.reading import FileResult, is_hidden
from segmenters.text.record import Record
from segmenters.translation import thousands

Progress = Callable[[float, str], None]

_A_FILE = _A_DOCUMENT = 2000  # what each takes however small it is, in bytes and in characters
_READING, _CHECKING = 0.25, 0.15  # shares of the time that a file of the corpus format takes


def _weight(text: str, people: int) -> int:
    """The shares of a document weigh as much as the record that is made of them."""
    return (_A_DOCUMENT + len(text)) * max(1, people)


def weight_of(records: Iterable[Record]) -> int:
    return sum(_weight(one.text, len({sheet.annotator for sheet in one.sheets})) for one in records)


class Meter:
    def __init__(self, report: Progress = lambda fraction, message: None, only_reading: bool = False) -> None:
        self.report, self.reading = report, 1 if only_reading else _READING
        self.unread: dict[PurePosixPath, list[int]] = {}
        self.bytes = self.bytes_read = 0
        self.found, self.done = 0, 0.0  # weights: of all that was read, and of what needs no more work
        self.credit = 0.0  # what counts as done although it is only queued
        self.fraction, self.documents = 0.0, 0

    def add(self, name: str, file: IO[bytes]) -> None:
        """A zip counts as the files in it."""
        sizes = {name: file.seek(0, io.SEEK_END)}
        if name.lower().endswith(".zip"):
            with suppress(zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
                sizes = {
                    f"{name}/{member_name(one)}": one.file_size
                    for one in zipfile.ZipFile(file).infolist()
                    if one.file_size and not is_hidden(PurePosixPath(member_name(one)).parts)
                }
        for path, size in sizes.items():
            self.unread.setdefault(PurePosixPath(path), []).append(_A_FILE + size)
            self.bytes += _A_FILE + size

    def read(self, result: FileResult, size: int | None = None) -> None:
        """A file, or a piece of that size."""
        path = PurePosixPath(result.name)
        if sizes := next((self.unread[one] for one in (path, *path.parents) if one in self.unread), None):
            if size is None or sizes[0] - size <= _A_FILE:
                self.bytes_read += sizes.pop(0)
            else:
                self.bytes_read, sizes[0] = self.bytes_read + size, sizes[0] - size
        self.found += weight_of(result.records) + sum(
            _weight(one.text, len(one.authors)) for one in result.drafts
        )
        self._tell(_("Reading {file}").format(file=result.name))

    def queued(self, records: Iterable[Record]) -> None:
        """Small files wait for each other. They may have been slow to read, and are stored in a moment."""
        self.credit += weight_of(records)

    def checked(self, records: list[Record]) -> None:
        self._advance(_CHECKING / (1 - _READING) * weight_of(records), _("Checking the documents"))

    def stored(self, records: list[Record]) -> None:
        self.documents += len(records)
        message = _("Documents stored so far: {count}").format(count=thousands(self.documents))
        self._advance((1 - _CHECKING / (1 - _READING)) * weight_of(records), message)

    def _advance(self, weight: float, message: str) -> None:
        self.done += weight
        self.credit = max(0, self.credit - weight)
        self._tell(message)

    def _tell(self, message: str) -> None:
        stored = min(1, (self.done + self.credit) / max(1, self.found))
        share = self.bytes_read / max(1, self.bytes) * (self.reading + (1 - self.reading) * stored)
        self.fraction = max(self.fraction, share)
        self.report(self.fraction, message)
