"""Reading an import's files. Records that are many, or have to wait for other files, lie on disk."""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from annotator.exchange.imports.authorship import attributed
from annotator.exchange.imports.progress import Meter, weight_of
from annotator.exchange.imports.shelf import Shelf
from annotator.exchange.releases import package as release_file
from annotator.formats.options import Options
from annotator.formats.reading import MAX_BYTES, FileResult, gathered, read_alone, with_texts
from annotator.formats.tables.columns import key
from segmenters.text.scheme import gold_sheets

Given = Path | tuple[str, bytes | IO[bytes]]

PIECE_BYTES = 1024**2
_RECORDS_IN_MEMORY = 200


def read_all(
    files: Iterable[Given], options: Options | None = None, meter: Meter | None = None
) -> Iterator[FileResult]:
    """As `read_files`, but a release is one file and not a zip of several."""
    options, meter, shelf = options or Options(), meter or Meter(), Shelf()
    releases = []

    def others() -> Iterator[FileResult]:
        kept = 0
        for given in with_texts(files):
            if result := _in_pieces(given, options, shelf, meter):
                yield result
                continue
            file = given if isinstance(given, Path) else (given[0], _content(given[1]))
            if packed := release_file.files_of(file):
                releases.append((_name(file), packed))
                continue
            for result in read_alone(file, options):
                meter.read(result)
                kept += len(result.records)
                if kept > _RECORDS_IN_MEMORY and _may_wait(result):
                    result.records = shelf.holding(result.records)
                yield result

    for result in gathered(others(), options):
        result.warnings[:0] = _lookalikes(result)
        yield attributed(result, options)
    for name, packed in releases:
        meter.read(release := release_file.read(name, packed))
        yield attributed(release, options)


def _name(given: Given) -> str:
    return given.as_posix() if isinstance(given, Path) else given[0]


def _content(content: bytes | IO[bytes]) -> bytes:
    if isinstance(content, bytes):
        return content
    content.seek(0)
    return content.read(MAX_BYTES + 1)


def _may_wait(result: FileResult) -> bool:
    """A coding table's rows are small, and are changed when they are given their texts."""
    return any(one.sheets for one in result.records) and all(one.text for one in result.records)


def _in_pieces(given: Given, options: Options, shelf: Shelf, meter: Meter) -> FileResult | None:
    """A large file of the corpus format, some lines at a time.

    None for any other, and for one with a fault, whose line and cause only reading it whole can name.
    """
    name = _name(given)
    source = given if isinstance(given, Path) else given[1]
    if isinstance(source, bytes) or not name.lower().endswith((".jsonl", ".ndjson")):
        return None
    whole = FileResult(name, records=shelf.holding([]))
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            if not PIECE_BYTES < file.seek(0, io.SEEK_END) <= MAX_BYTES:
                return None
            file.seek(0)
            while piece := file.read(PIECE_BYTES) + file.readline():
                if piece.isspace():
                    continue
                result, *more = read_alone((name, piece), options)
                if more or result.sample or result.format != "JSON Lines":
                    meter.found -= weight_of(whole.records)
                    return None
                meter.read(result, len(piece))
                whole.format = result.format
                whole.records += result.records
                whole.warnings += result.warnings
    except OSError:
        return None
    return whole if whole.records else None


def _lookalikes(result: FileResult) -> Iterator[str]:
    """A typing slip such as "Merits" beside "merits" would count as disagreement."""
    spellings = defaultdict(set)
    for one in result.records:
        for sheet in (*gold_sheets(one), *one.sheets):
            for name in {mark[2] for mark in (*sheet.labels, *sheet.spans)}:
                spellings[sheet.layer, key(unicodedata.normalize("NFKC", name)) or name].add(name)
    for layer in result.scheme.values():
        for spec in layer.fields:
            for name in (option.name for option in spec.options):
                spellings[f"{layer.name}/{spec.name}", key(name) or name].add(name)
    for names in spellings.values():
        if len(names) > 1:
            yield _("these labels look alike but count as different ones: {names}").format(
                names=", ".join(f'"{name}"' for name in sorted(names))
            )
