"""Importing many files, each on its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from annotator.errors import Refused
from annotator.exchange.importing import describe, import_records
from annotator.formats.options import Options
from annotator.formats.reading import read_files
from annotator.projects.models import Member
from segmenters.scheme import Scheme


@dataclass
class Outcome:
    name: str
    summary: str  # what was added; empty if the file was skipped or broken
    warnings: list[str]
    error: str | None


def import_files(
    manager: Member,
    files: Iterable[Path | tuple[str, bytes]],
    options: Options | None = None,
    scheme: Scheme | None = None,
) -> Iterator[Outcome]:
    for result in read_files(files, options):
        outcome = Outcome(result.name, "", result.warnings, result.error)
        if result.records:
            try:
                added = import_records(manager, Path(result.name).name, result.records, scheme)
                outcome.summary = describe(added)
            except Refused as error:
                outcome.error = str(error)
        elif result.format:
            outcome.summary = "imported with the other files on its documents"
        yield outcome
