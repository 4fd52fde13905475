"""From files and folders to records, whatever the format."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from charset_normalizer import from_bytes

from annotator.formats import jsonl, plain_text, thesis_json
from annotator.formats.checks import FormatError, Warn, parse_json
from segmenters.record import Record

MAX_BYTES = 200 * 1024 * 1024


def _read_json(source: str, stem: str, warn: Warn) -> list[Record]:
    """A .json file: the thesis's format, or our own as one object, a list or lines."""
    if "}\n{" in source.replace("\r", "").replace("\n\n", "\n"):
        return jsonl.read(source, stem, warn)
    value = parse_json(source)
    if thesis_json.recognises(value):
        return [thesis_json.to_record(value, stem)]
    return [jsonl.to_record(item, warn) for item in (value if isinstance(value, list) else [value])]


READERS = {
    "": plain_text.read,
    ".txt": plain_text.read,
    ".json": _read_json,
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
}


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FormatError(f"the file is larger than {MAX_BYTES // 1024**2} MB; split it")


def decode(data: bytes) -> str:
    # Left to choose freely, the library takes German Windows-1252 for other code pages.
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=10,
        language_threshold=1,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise FormatError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(found)


def read_bytes(file_name: str, data: bytes, warn: Warn) -> list[Record]:
    """All documents of one file. The error for a broken file gives the cause, and the caller names the file."""
    check_size(len(data))
    name = PurePath(file_name)
    if (reader := READERS.get(name.suffix.lower())) is None:
        raise FormatError(f"{name.suffix} files cannot be read; save it as .txt, .json or .jsonl")
    source = decode(data)
    if not source.strip() or not (records := reader(source, name.stem, warn)):
        raise FormatError("the file is empty")
    return records


def read_path(path: Path, warn: Warn) -> list[Record]:
    try:
        check_size(path.stat().st_size)
        return read_bytes(path.name, path.read_bytes(), lambda message: warn(f"{path}: {message}"))
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from None
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None


def files_in(paths: Iterable[str | Path], warn: Warn) -> Iterator[Path]:
    """The named files, and the readable ones in the named folders."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        found = False
        for file in sorted(path.rglob("*")):
            if not file.is_file() or any(part.startswith(".") for part in file.relative_to(path).parts):
                continue
            if file.suffix and file.suffix.lower() in READERS:
                found = True
                yield file
            else:
                warn(f"{file}: skipped, as it is not a .txt, .json or .jsonl file")
        if not found:
            raise FormatError(f"{path}: the folder holds no .txt, .json or .jsonl file")


def read_paths(paths: Iterable[str | Path], warn: Warn) -> Iterator[Record]:
    """Every document in these files and folders. The first broken file raises FormatError."""
    for path in files_in(paths, warn):
        yield from read_path(path, warn)
