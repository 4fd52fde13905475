"""Receiving a large upload. Django would keep each of its files open, and 1,024 is a usual limit."""

import io
import os
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class _Part(io.BufferedIOBase):
    """A stretch of a file, read as if it were a whole one. The last part to be closed closes the file."""

    def __init__(self, whole: IO[bytes], start: int, length: int, open_parts: set[int]) -> None:
        self.whole, self.start, self.length, self.position = whole, start, length, 0
        self.open_parts = open_parts
        open_parts.add(id(self))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.length}[whence]
        self.position = max(origin + offset, 0)
        return self.position

    def read(self, size: int | None = -1) -> bytes:
        left = max(self.length - self.position, 0)
        self.whole.seek(self.start + self.position)
        data = self.whole.read(left if size is None or size < 0 else min(size, left))
        self.position += len(data)
        return data

    read1 = read

    def close(self) -> None:
        self.open_parts.discard(id(self))
        if not self.open_parts:
            self.whole.close()
        super().close()


class OneFileHandler(FileUploadHandler):
    """Writes a request's files into one temporary file, one after the other."""

    whole: IO[bytes] | None = None

    def new_file(self, *args: Any, **options: Any) -> None:
        super().new_file(*args, **options)
        if self.whole is None:
            self.whole = TemporaryFile()  # noqa: SIM115 (Django closes the parts when the request ends)
            self.open_parts: set[int] = set()
        self.start = self.whole.seek(0, os.SEEK_END)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self.whole
        self.whole.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        assert self.whole
        part: Any = _Part(self.whole, self.start, file_size, self.open_parts)
        return UploadedFile(
            part, self.file_name, self.content_type, file_size, self.charset, self.content_type_extra
        )
