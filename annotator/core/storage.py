"""Walking Django's default storage, which may be a folder or an object store."""

from collections.abc import Iterator
from contextlib import suppress

from django.core.files.storage import default_storage


def _listing(folder: str) -> tuple[list[str], list[str]]:
    prefix = f"{folder}/" if folder else ""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
    return [prefix + name for name in folders], [prefix + name for name in files]


def stored_files(folder: str = "") -> Iterator[str]:
    folders, files = _listing(folder)
    yield from files
    for inner in folders:
        yield from stored_files(inner)


def delete_folder(folder: str) -> None:
    folders, files = _listing(folder)
    for name in files:
        default_storage.delete(name)
    for inner in folders:
        delete_folder(inner)
    with suppress(OSError):  # a job that is being cancelled may have written to it meanwhile
        default_storage.delete(folder)
