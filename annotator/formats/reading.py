"""From files, zips and folders to records, whatever the format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

from annotator.formats import recognition
from annotator.formats.archive import Allowance, member_name, open_zip, unpack
from annotator.formats.checks import MAX_BYTES, FormatError, NoDocument, Warn, check_size, decode, printable
from annotator.formats.corpora.tools.brat_writing import CONFIGURATION
from annotator.formats.corpora.uima.types import TYPE_SYSTEM
from annotator.formats.gathering import FileResult, Gathering
from annotator.formats.options import Options
from annotator.formats.sources import encodings
from annotator.formats.tables import reading as table_reading
from annotator.formats.tables.reading import Preview
from segmenters.text.record import Record
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

__all__ = [
    "MAX_BYTES",
    "SUFFIXES",
    "FileResult",
    "check_size",
    "decode",
    "files_in",
    "preview_table",
    "read_bytes",
    "read_files",
    "read_path",
    "read_paths",
]

SUFFIXES = tuple(recognition.SUFFIXES)
Content = TypeVar("Content")
_TABLES = ("csv", "xlsx")
_SKIPPED = gettext_lazy("skipped, as files of this kind cannot be read")


def read_files(
    files: Iterable[Path | tuple[str, bytes]], options: Options | None = None
) -> Iterator[FileResult]:
    """One result for each file and each member of a zip, broken or not.

    A path may be a folder. Files that can hold a share of a document's sheets come last, with each
    document whole in the first of them.
    """
    options = options or Options()
    yield from gathered((one for file in with_texts(files) for one in read_alone(file, options)), options)


def gathered(results: Iterable[FileResult], options: Options) -> Iterator[FileResult]:
    """Puts together what files mean only together."""
    gathering = Gathering(options)
    for result in results:
        yield from map(_told, gathering.add(result))
    yield from map(_told, gathering.finish())


def _told(result: FileResult) -> FileResult:
    result.error, result.warnings = (
        result.error and printable(result.error),
        [*map(printable, result.warnings)],
    )
    return result


def is_standoff(name: str) -> bool:
    """brat's .ann, which has to be read before its .txt."""
    return name.lower().endswith(".ann")


def with_texts(files: Iterable[Path | tuple[str, Content]]) -> Iterator[Path | tuple[str, Content]]:
    if isinstance(files, Sequence):
        files = sorted(
            files, key=lambda file: not is_standoff(file.name if isinstance(file, Path) else file[0])
        )
    brought = set()
    for file in files:
        if not isinstance(file, Path) or file not in brought:
            yield file
        if isinstance(file, Path) and is_standoff(file.name) and (text := file.with_suffix(".txt")).is_file():
            brought.add(text)
            yield text


def read_alone(file: Path | tuple[str, bytes], options: Options) -> Iterator[FileResult]:
    if not isinstance(file, Path):
        yield from _read(*file, options, Allowance(), depth=0, named=True)
        return
    useful = False
    for path in _in_folder(file) if file.is_dir() else [file]:
        for result in _read_found(
            path.as_posix(), partial(_load, path), options, Allowance(), 0, path is file
        ):
            useful = useful or bool(result.format or result.error)
            yield result
    if not useful:
        yield FileResult(file.as_posix(), error=_useless_folder())


def _useless_folder() -> str:
    return _("the folder holds no file that can be read ({suffixes})").format(suffixes=", ".join(SUFFIXES))


def _in_folder(folder: Path) -> Iterator[Path]:
    found = sorted(folder.rglob("*"))
    return (file for file in found if file.is_file() and not is_hidden(file.relative_to(folder).parts))


def _read_found(
    name: str, load: Callable[[], bytes], options: Options, allowance: Allowance, depth: int, named: bool
) -> Iterator[FileResult]:
    if not named and not _is_wanted(PurePosixPath(name).suffix):
        yield FileResult(name, warnings=[str(_SKIPPED)])
        return
    try:
        data = load()
    except FormatError as error:
        yield FileResult(name, error=str(error))
    else:
        yield from _read(name, data, options, allowance, depth, named)


def _load(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise FormatError(str(error.strerror)) from None


def _read(
    name: str, data: bytes, options: Options, allowance: Allowance, depth: int, named: bool
) -> Iterator[FileResult]:
    """`named`: the user gave this very file, rather than a folder or zip around it."""
    result = FileResult(name, data=data if name.lower().endswith((".txt", ".ann")) else b"")
    try:
        check_size(len(data))
        kind = recognition.kind_of(name, data)
        if kind == "zip":
            yield from _read_zip(name, data, options, allowance, depth + 1)
            return
        result.sample = recognition.encoding_sample(kind, data)
        read = recognition.read(kind, name, data, options, result.warnings.append)
        if not (read.records or read.drafts or read.about_others or kind == "brat"):
            raise FormatError(_("the file is empty; check that it was saved, or leave it out"))
        result.format, result.records, result.scheme = read.format, read.records, read.scheme
        result.drafts, result.about_others = read.drafts, read.about_others
        if not options.encoding and (doubt := encodings.doubt(result.sample)):
            result.warnings.append(doubt)
    except RecursionError:
        result.error = _("the markup is nested too deeply; save the document as plain text")
    except FormatError as error:
        if isinstance(error, NoDocument) and not named:
            result.warnings.append(_("skipped: {error}").format(error=error))
        else:
            result.error = str(error)
    yield result


def _read_zip(
    name: str, data: bytes, options: Options, allowance: Allowance, depth: int
) -> Iterator[FileResult]:
    package = open_zip(data)
    files = [member for member in package.infolist() if member_name(member)[-1:] not in ("/", "")]
    allowance.spend(files, depth)
    useful = False
    for member in sorted(files, key=member_name):
        path = PurePosixPath(member_name(member))
        if is_hidden(path.parts):
            continue
        load = partial(unpack, package, member)
        for result in _read_found(f"{name}/{path}", load, options, allowance, depth, named=False):
            useful = useful or bool(result.format or result.error)
            yield result
    if not useful:
        raise NoDocument(
            _("the zip holds no file that can be read ({suffixes})").format(suffixes=", ".join(SUFFIXES))
        )


def is_hidden(parts: tuple[str, ...]) -> bool:
    """What systems, Office and annotation tools leave beside people's files."""
    if parts and (parts[-1] in (TYPE_SYSTEM, CONFIGURATION) or parts[-1].endswith(".ser")):
        return True
    return any(part != ".." and part.startswith((".", "~$", "__MACOSX")) for part in parts)


def _is_wanted(suffix: str) -> bool:
    # An old Office file was meant to be imported, so it gets its error.
    return suffix.lower() in recognition.SUFFIXES or suffix.lower() in recognition.SAVE_AS


def preview_table(file_name: str, data: bytes, encoding: str = "") -> Preview | None:
    """The start of a table, or of a zip's first table, and a guess at its columns. Else None."""
    check_size(len(data))
    kind = recognition.kind_of(file_name, data)
    if kind == "zip":
        package = open_zip(data)
        for member in sorted(package.infolist(), key=member_name):
            path = PurePosixPath(member_name(member))
            if recognition.SUFFIXES.get(path.suffix.lower()) in _TABLES and not is_hidden(path.parts):
                data = unpack(package, member)
                kind = recognition.kind_of(path.name, data)
                break
    if kind not in _TABLES:
        return None
    options = Options(encoding=encoding)
    table = recognition.read_table(kind, data, options, lambda message: None)
    return None if recognition.is_of_a_tool(table) else table_reading.preview(table)


def _records(
    results: Iterable[FileResult], warn: Warn, named_by_caller: str | None = None
) -> Iterator[Record]:
    for result in results:
        inner = result.name.removeprefix(f"{named_by_caller}/") if named_by_caller else result.name
        prefix = "" if result.name == named_by_caller else f"{inner}: "
        for warning in result.warnings:
            warn(prefix + warning)
        if result.error:
            raise FormatError(prefix + result.error)
        yield from result.records


def read_bytes(file_name: str, data: bytes, warn: Warn, options: Options | None = None) -> list[Record]:
    """All documents of one file. An error gives the cause, and the caller names the file."""
    return list(_records(read_files([(file_name, data)], options), warn, named_by_caller=file_name))


def read_path(path: Path, warn: Warn, options: Options | None = None) -> list[Record]:
    return list(_records(read_files([path], options), warn))


def files_in(paths: Iterable[str | Path], warn: Warn) -> Iterator[Path]:
    """The named files, and the readable ones in the named folders."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        found = False
        for file in _in_folder(path):
            if _is_wanted(file.suffix):
                found = True
                yield file
            else:
                warn(f"{file}: {_SKIPPED}")
        if not found:
            raise FormatError(f"{path}: {_useless_folder()}")


def read_paths(paths: Iterable[str | Path], warn: Warn, options: Options | None = None) -> Iterator[Record]:
    """Every document in these files and folders. The first broken file raises FormatError."""
    for record in _records(read_files([*map(Path, paths)], options), warn):
        if not record.text:
            raise FormatError(_("a coding table holds no texts; import it into a project that has them"))
        yield record
