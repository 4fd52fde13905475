"""The zip of a release: writing it, recognising it and reading it. docs/releases.md describes it."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from annotator.formats import scheme_json
from annotator.formats.archive import Allowance, open_zip, unpack, zip_chunks
from annotator.formats.checks import (
    FormatError,
    check_size,
    clean_name,
    decode,
    expect,
    parse_json,
    place,
    storable,
)
from annotator.formats.reading import FileResult, read_bytes

FORMAT, VERSION = "satzwerk-release", 1
MANIFEST, CHECKSUMS, CARD, SCHEME = "release.json", "SHA256SUMS", "README.md", "scheme.json"
PARTS = ("train", "dev", "test")

Files = Mapping[str, Callable[[], bytes]]


@dataclass
class ReleaseResult(FileResult):
    guidelines: list[str] = field(default_factory=list)  # from version 1 on
    rounds: dict[str, int | None] = field(default_factory=dict)  # in their order, with guideline versions


def guidelines_name(version: int) -> str:
    return f"guidelines/version-{version}.md"


def write(members: Iterable[tuple[str, Iterable[bytes]]], manifest: dict[str, Any]) -> Iterator[bytes]:
    lines = []

    def summed(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        lines.append(f"{digest.hexdigest()}  {name}\n".encode())

    def everything() -> Iterator[tuple[str, Iterable[bytes]]]:
        stated = json.dumps({"format": FORMAT, "version": VERSION, **manifest}, ensure_ascii=False, indent=1)
        yield MANIFEST, summed(MANIFEST, [stated.encode(), b"\n"])
        for name, chunks in members:
            yield name, summed(name, chunks)
        yield CHECKSUMS, lines

    return zip_chunks(everything())


def is_unpacked(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / CHECKSUMS).is_file()


def files_of(file: Path | tuple[str, bytes]) -> Files | None:
    """The files of a release, packed or not. None for anything else, a damaged zip included."""
    if isinstance(file, Path) and is_unpacked(file):
        found = (path for path in file.rglob("*") if path.is_file())
        return {path.relative_to(file).as_posix(): partial(_load, path) for path in found}
    try:
        if isinstance(file, Path) and not (file.is_file() and zipfile.is_zipfile(file)):
            return None
        data = _load(file) if isinstance(file, Path) else file[1]
        check_size(len(data))
        package = open_zip(data)
        Allowance().spend(package.infolist(), depth=1)
    except FormatError:
        return None
    members = {member.filename: member for member in package.infolist()}
    # Packed again by hand, a release lies in a folder.
    for folder in (name.removesuffix(MANIFEST) for name in members if name.endswith(MANIFEST)):
        if folder + CHECKSUMS in members:
            return {name.removeprefix(folder): partial(unpack, package, one) for name, one in members.items()}
    return None


def _load(path: Path) -> bytes:
    check_size(path.stat().st_size)
    return path.read_bytes()


def read(name: str, files: Files) -> ReleaseResult:
    result = ReleaseResult(name, _("Satzwerk release"))
    try:
        _fill(result, files)
    except FormatError as error:
        return ReleaseResult(name, error=str(error))
    return result


def _fill(result: ReleaseResult, files: Files) -> None:
    listed = decode(files[CHECKSUMS]()).split("\n")

    def checked(name: str) -> bytes:
        data = files[name]() if name in files else None
        if data is None or f"{hashlib.sha256(data).hexdigest()}  {name}" not in listed:
            raise FormatError(
                _("{file} is missing or was changed; download the release again").format(file=name)
            )
        return data

    manifest = expect(parse_json(decode(checked(MANIFEST))), dict, MANIFEST)
    if (manifest.get("format"), manifest.get("version")) != (FORMAT, VERSION):
        raise FormatError(
            _("this release is not of version {version}; upgrade Satzwerk to read it").format(version=VERSION)
        )
    result.scheme = scheme_json.read(checked(SCHEME), stored=True)
    for version in range(1, expect(manifest.get("guidelines"), int, '"guidelines"') + 1):
        result.guidelines.append(storable(decode(checked(guidelines_name(version))), '"guidelines"'))
    for entry in expect(manifest.get("rounds"), list, '"rounds"'):
        used = expect(entry, dict, '"rounds"').get("guidelines")
        known = used in range(1, len(result.guidelines) + 1)
        result.rounds[clean_name(entry.get("name"), '"name"')] = used if known else None
    for name in (f"{part}.jsonl" for part in PARTS):
        if data := checked(name):
            with place(name):
                result.records += read_bytes(name, data, result.warnings.append)
    result.records.sort(key=lambda record: record.name)
