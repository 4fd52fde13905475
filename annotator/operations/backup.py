"""Writing a backup: a zip of every table and every stored file, with a manifest that has their checksums."""

import hashlib
import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.core.storage import stored_files
from annotator.core.whole_files import whole_file
from annotator.operations import backup_tables
from segmenters.errors import SatzwerkError

FORMAT = 1
MANIFEST = "satzwerk-backup.json"

Entry = dict[str, Any]  # where a table or a file lies in the zip, and its checksum
Manifest = dict[str, Any]


def _add(archive: ZipFile, path: str, chunks: Iterable[bytes]) -> Entry:
    digest = hashlib.sha256()
    with archive.open(path, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            member.write(chunk)
    return {"path": path, "sha256": digest.hexdigest()}


class _Files:
    """Copies the storage while people add and delete files."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.entries: dict[str, Entry] = {}
        self.versions: dict[str, tuple[int, datetime]] = {}

    def catch_up(self) -> tuple[set[str], bool]:
        """Copy what is new or changed. Returns the names found, and whether all could still be read."""
        names, complete = set(stored_files()), True
        for name in sorted(names):
            try:
                version = (default_storage.size(name), default_storage.get_modified_time(name))
                if self.versions.get(name) != version:
                    with default_storage.open(name) as file:
                        path = f"files/{len(self.archive.filelist)}"
                        self.entries[name] = _add(self.archive, path, file.chunks())
                    self.versions[name] = version
            except FileNotFoundError:
                complete = False
        return names, complete

    def forget_deleted(self) -> None:
        for name in self.entries.keys() - self.catch_up()[0]:
            del self.entries[name], self.versions[name]


def add_tables(archive: ZipFile) -> Manifest:
    migrations = backup_tables.applied_migrations()
    tables = {
        label: _add(archive, f"tables/{label}.jsonl", backup_tables.lines_of(table))
        for label, table in backup_tables.tables_at(migrations).items()
    }
    return {"migrations": migrations, "tables": tables}


def _add_everything(archive: ZipFile) -> Manifest:
    # A file is stored before its row and deleted after it. So what the storage held just before the
    # snapshot and just after it, taken together, has every file that the snapshot's rows name.
    files = _Files(archive)
    files.catch_up()
    for _ in range(10):
        files.forget_deleted()
        with backup_tables.snapshot():
            if files.catch_up()[1]:
                return {**add_tables(archive), "files": files.entries}
    raise SatzwerkError("Files kept vanishing while they were copied. Try again when fewer jobs run.")


def write_backup(path: Path) -> Manifest:
    with whole_file(path, mode=0o600) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        manifest = {"format": FORMAT, "created_at": timezone.now().isoformat(), **_add_everything(archive)}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def write_safety_backup(occasion: str) -> Path:
    path = settings.DATA_DIR / "backups" / f"before-{occasion}-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    path.parent.mkdir(exist_ok=True)
    write_backup(path)
    return path
