"""Checking a backup, bringing an older one up to date, and putting it into the installation."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from annotator.core.database import migration_lock, unknown_migrations
from annotator.core.storage import stored_files
from annotator.documents.deletions import reserve_ids
from annotator.documents.fulltext import index
from annotator.operations import backup_tables
from annotator.operations.backup import FORMAT, MANIFEST, Entry, Manifest, add_tables, write_safety_backup
from annotator.projects.models import Project, User
from segmenters.errors import SatzwerkError

# What zipfile and json raise on damaged bytes, and what a manifest of the wrong shape leads to.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError, TypeError)


def _migrations(manifest: Manifest) -> list[backup_tables.Migration]:
    return sorted((app, name) for app, name in manifest["migrations"])


def _check(archive: ZipFile) -> Manifest:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT or unknown_migrations(MigrationLoader(None), set(_migrations(manifest))):
        raise SatzwerkError("A newer version of Satzwerk made this backup. Install that version first.")
    if manifest["tables"].keys() != backup_tables.tables_at(_migrations(manifest)).keys():
        raise ValueError("its tables do not fit its version")
    for entry in (*manifest["tables"].values(), *manifest["files"].values()):
        with archive.open(entry["path"]) as member:
            if hashlib.file_digest(member, "sha256").hexdigest() != entry["sha256"]:  # type: ignore[call-overload]
                raise ValueError(f"{entry['path']} fails its checksum")
    if any(name.startswith("/") or ".." in name.split("/") for name in manifest["files"]):
        raise ValueError("it names a file outside the storage")
    return manifest


def _lines(archive: ZipFile, entry: Entry) -> Iterator[bytes]:
    with archive.open(entry["path"]) as member:
        yield from member


def _load_tables(archive: ZipFile, manifest: Manifest) -> None:
    tables = backup_tables.tables_at(_migrations(manifest))
    backup_tables.replace_rows(
        (tables[label], _lines(archive, entry)) for label, entry in manifest["tables"].items()
    )


@contextmanager
def scratch_database(path: Path) -> Iterator[None]:
    """Stand in for the default database, which is the one that migrations write their data to."""
    real = connections["default"]
    scratch = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}})[
        "default"
    ]
    connections["default"] = scratch
    try:
        yield
    finally:
        scratch.close()
        connections["default"] = real


def load_as_it_was(archive: ZipFile, manifest: Manifest) -> None:
    """Give an empty database the backup's tables and rows, as the version that made it had them."""
    executor, wanted = MigrationExecutor(connection), _migrations(manifest)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(wanted, [step for step in whole if (step[0].app_label, step[0].name) in wanted])
    with transaction.atomic():
        _load_tables(archive, manifest)


@contextmanager
def _up_to_date(archive: ZipFile, manifest: Manifest) -> Iterator[tuple[ZipFile, Manifest]]:
    """An older backup goes through the migrations in a database of its own, where a failure harms nothing."""
    if _migrations(manifest) == backup_tables.applied_migrations():
        yield archive, manifest
        return
    with (
        TemporaryDirectory(dir=settings.DATA_DIR) as folder,
        ZipFile(Path(folder, "tables.zip"), "w", ZIP_DEFLATED, compresslevel=1) as migrated,
    ):
        with scratch_database(Path(folder, "scratch.sqlite3")):
            load_as_it_was(archive, manifest)
            executor = MigrationExecutor(connection)
            executor.migrate(executor.loader.graph.leaf_nodes())
            tables = add_tables(migrated)
        yield migrated, tables


def _store_files(archive: ZipFile, files: dict[str, Entry]) -> None:
    for name, entry in files.items():
        default_storage.delete(name)
        with archive.open(entry["path"]) as member:
            content = File(member)
            content.size = archive.getinfo(entry["path"]).file_size
            default_storage.save(name, content)


def restore(path: Path, overwrite: bool = False) -> Path | None:
    """Returns the backup that it first made of the data that it replaced."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        try:
            archive = stack.enter_context(ZipFile(file))
            manifest = _check(archive)
        except _DAMAGE as error:
            raise SatzwerkError(
                f"{path} is damaged, or is no backup ({error}). Nothing was changed."
            ) from None
        stack.enter_context(migration_lock())
        old_files = set(stored_files())
        occupied = old_files or User.objects.exists() or Project.objects.exists()
        if occupied and not overwrite:
            raise SatzwerkError(
                "This installation holds data already. To replace all of it, add --overwrite."
            )
        safety = write_safety_backup("restore") if occupied else None
        unwanted = manifest["files"].keys() - old_files
        try:
            with _up_to_date(archive, manifest) as tables, transaction.atomic():
                _load_tables(*tables)
                index.rebuild()
                reserve_ids()
                _store_files(archive, manifest["files"])
            unwanted = old_files - manifest["files"].keys()
        except (DatabaseError, OSError) as error:
            kept = f" The earlier files are in {safety}." if safety else ""
            raise SatzwerkError(
                f"The restore failed, and the database is unchanged: {error}.{kept}"
            ) from None
        finally:
            for name in unwanted:
                default_storage.delete(name)
    return safety
