"""A model folder as a zip file, and such files in the default storage."""

import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from segmenters.store import folders
from segmenters.store.folders import CorruptModelError, Model


@contextmanager
def zipped(model: Model) -> Iterator[IO[bytes]]:
    """Unpacked, it is a folder as `train` writes it."""
    with TemporaryDirectory() as workplace:
        folder, path = Path(workplace, "model"), Path(workplace, "model.zip")
        folders.save(model, folder)
        with zipfile.ZipFile(path, "w") as archive:
            for file in sorted(folder.iterdir()):
                archive.write(file, file.name)
        with path.open("rb") as opened:
            yield opened


@contextmanager
def storing(model: Model) -> Iterator[str]:
    """Store the model and give its file's name. The file goes again unless the block succeeds."""
    name = f"models/{uuid.uuid4().hex}.zip"
    try:
        with zipped(model) as file:
            name = default_storage.save(name, File(file))
        yield name
    except BaseException:
        default_storage.delete(name)
        raise


def read(name: str, title: str) -> Model:
    with TemporaryDirectory() as folder:
        try:
            with default_storage.open(name) as file, zipfile.ZipFile(file) as archive:
                archive.extractall(folder)
        except (FileNotFoundError, zipfile.BadZipFile):
            raise CorruptModelError(title, _("its file is missing or cannot be read")) from None
        return folders.read(folder)
