"""Writing a file that is either whole or not there, whenever the process is killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from segmenters.errors import SatzwerkError


def _without_a_name(folder: Path, mode: int) -> int | None:
    """A file that vanishes with its process. Only Linux has them, and not on every file system."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _give_name(descriptor: int, path: Path) -> None:
    descriptors = os.open(
        "/proc/self/fd", os.O_RDONLY
    )  # only relative to a folder does Python follow the link
    try:
        os.link(str(descriptor), path, src_dir_fd=descriptors)
    finally:
        os.close(descriptors)


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """It replaces `path` only once all of it is on the disk."""
    path = path.resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise SatzwerkError(f"{path} cannot be written: name a file in a folder that exists.")
    draft = path.with_name(f"{path.name}.{os.getpid()}.unfinished")  # in plain view, should it be left behind
    draft.unlink(missing_ok=True)
    nameless = _without_a_name(path.parent, mode)
    try:
        with open(draft, "xb", opener=lambda name, flags: nameless or os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                _give_name(nameless, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
