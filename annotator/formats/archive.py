"""Zip files: opened within limits, and written as a stream that is the same every time."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from annotator.formats.checks import MAX_BYTES, FormatError, check_size
from segmenters.translation import gettext as _
from segmenters.translation import thousands

MAX_FILES = 20_000
MAX_UNPACKED = 1024**3
MAX_DEPTH = 3
MAX_WORD_MARKUP = 50 * 1024**2  # parsed, it takes some 14 times as much memory
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_PICTURES = re.compile(r"/media/.*\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf)$", re.I)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNSAFE_IN_NAME = re.compile(
    r'[\x00-\x1f\x7f<>:"/\\|?*]|^[.~]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.I
)


@contextmanager
def library_errors(damaged: str) -> Iterator[None]:
    """Libraries answer a damaged file with any exception at all. `damaged` has a place for the {cause}."""
    try:
        yield
    except (FormatError, MemoryError):
        raise
    except Exception as error:
        raise FormatError(damaged.format(cause=str(error)[:100])) from error


def open_zip(data: bytes, suffix: str = "") -> zipfile.ZipFile:
    # Counted in the raw bytes, as listing millions of members would itself take long.
    if data.count(b"PK\x01\x02") > 2 * MAX_FILES:
        raise FormatError(
            _("the zip holds more than {limit} files; split it").format(limit=thousands(MAX_FILES))
        )
    with library_errors(_("this zip file is damaged ({cause}); save or download it again")):
        try:
            return zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            # The list of members comes last.
            message = _("this {suffix} file is damaged or incomplete; save or download it again")
            raise FormatError(message.format(suffix=suffix or ".zip")) from None


def check_office_size(package: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in package.infolist()) > MAX_BYTES:
        raise FormatError(
            _("the file unpacks to more than {limit} MB; split it").format(limit=MAX_BYTES // 1024**2)
        )
    if (
        any(name.startswith("word/") for name in package.namelist())
        and markup_size(package) > MAX_WORD_MARKUP
    ):
        raise FormatError(
            _("without its pictures, the file unpacks to more than {limit} MB; split it").format(
                limit=MAX_WORD_MARKUP // 1024**2
            )
        )


def markup_size(package: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in package.infolist() if not _PICTURES.search(member.filename))


def transitional(data: bytes) -> bytes:
    """A DOCX or XLSX with the namespaces that libraries know. Strict Open XML has others."""
    package = open_zip(data)
    members = {member.filename: member for member in package.infolist()}
    if "_rels/.rels" not in members or not _STRICT.search(unpack(package, members["_rels/.rels"])):
        return data
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as out:
        for name, member in members.items():
            out.writestr(
                name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", unpack(package, member))
            )
    return copy.getvalue()


@dataclass
class Allowance:
    """What one zip, with all zips inside it, has used of the limits."""

    files: int = 0
    size: int = 0

    def spend(self, members: list[zipfile.ZipInfo], depth: int) -> None:
        self.files += len(members)
        self.size += sum(member.file_size for member in members)
        if depth > MAX_DEPTH:
            raise FormatError(
                _("zips are nested more than {limit} deep; unpack them").format(limit=MAX_DEPTH)
            )
        if self.files > MAX_FILES:
            raise FormatError(
                _("the zip holds more than {limit} files; split it").format(limit=thousands(MAX_FILES))
            )
        if self.size > MAX_UNPACKED:
            raise FormatError(
                _("the zip unpacks to more than {limit} GB; split it").format(limit=MAX_UNPACKED // 1024**3)
            )


def member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without the flag; Windows writes the DOS code page that zipfile assumes.
        as_utf8 = name.encode("cp437", "replace").decode("utf-8", "replace")
        name = name if "\ufffd" in as_utf8 or as_utf8.count("?") > name.count("?") else as_utf8
    return name.replace("\\", "/")


def unpack(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    check_size(member.file_size)
    if member.flag_bits & _ENCRYPTED:
        raise FormatError(_("the file is encrypted; pack it again without a password"))
    with (
        library_errors(_("this packed file is damaged ({cause}); save or download it again")),
        package.open(member) as file,
    ):
        return file.read(member.file_size + 1)  # bounded, in case the stated size is false


class _Outlet(io.RawIOBase):
    """Takes what zipfile writes. As it cannot seek, zipfile never goes back."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def drain(self) -> Iterator[bytes]:
        chunk, self.chunks = b"".join(self.chunks), []
        if chunk:
            yield chunk


def zip_chunks(members: Iterable[tuple[str, Iterable[bytes]]], level: int | None = None) -> Iterator[bytes]:
    """A zip of these names and contents, free of clock and platform. A member may have up to 2 GB."""
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as package:
        for name, chunks in members:
            with package.open(name, "w") as file:  # dated 1980
                for chunk in chunks:
                    file.write(chunk)
                    yield from outlet.drain()
            member = package.infolist()[-1]
            member.create_system, member.external_attr = 3, 0o100644 << 16
    yield from outlet.drain()


def file_name(name: str, suffix: str, taken: set[str]) -> str:
    """A document's name as a file name that every system accepts. Adds it to `taken`."""
    stem = _UNSAFE_IN_NAME.sub("_", name).encode()[:230].decode(errors="ignore")
    chosen = stem + suffix
    while chosen.lower() in taken:
        stem += f"-{len(taken) + 1}"
        chosen = stem + suffix
    taken.add(chosen.lower())
    return chosen
