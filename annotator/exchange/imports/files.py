"""Importing many files, each on its own."""

import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db import connection, transaction
from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import phrase, translate
from annotator.exchange.imports.fitting import fitted
from annotator.exchange.imports.storing import describe, import_records
from annotator.exchange.releases import package as release_file
from annotator.exchange.releases.package import ReleaseResult
from annotator.formats.options import Options
from annotator.formats.reading import FileResult, read_files
from annotator.formats.tables.columns import key
from annotator.projects.models import Member
from annotator.projects.services import log, manage
from segmenters.text.scheme import Scheme, gold_sheets

# SQLite has no queue: a waiting writer tries again every 0.1 s, and must find the lock free once.
_TURN_SECONDS, _PAUSE_SECONDS = 0.8, 0.11


@dataclass
class Outcome:
    name: str
    summary: str  # what was added; empty if the file was skipped or broken
    warnings: list[str]
    error: str | None


def read_all(
    files: Iterable[Path | tuple[str, bytes]], options: Options | None = None
) -> Iterator[FileResult]:
    """As `read_files`, but a release is one file and not a zip of several."""
    releases = []

    def others() -> Iterator[Path | tuple[str, bytes]]:
        for file in files:
            if packed := release_file.files_of(file):
                releases.append((file.as_posix() if isinstance(file, Path) else file[0], packed))
            else:
                yield file

    for result in read_files(others(), options):
        result.warnings[:0] = _lookalikes(result)
        yield result
    for name, packed in releases:
        yield release_file.read(name, packed)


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


def import_results(
    manager: Member, results: Iterable[FileResult], scheme: Scheme | None = None
) -> Iterator[Outcome]:
    """One transaction a file, so that none is ever half imported."""
    turn_began = time.monotonic()
    for result in fitted(manager.project, results):
        outcome = Outcome(result.name, "", result.warnings, result.error)
        if result.records:
            try:
                if isinstance(result, ReleaseResult):
                    added = _import_release(manager, result)
                else:
                    added = import_records(
                        manager, Path(result.name).name, result.records, {**result.scheme, **(scheme or {})}
                    )
                outcome.summary = translate(describe(added).wording)
            except Refused as error:
                outcome.error = str(error)
        elif result.format:
            outcome.summary = _("imported with the other files on its documents")
        if connection.vendor == "sqlite" and time.monotonic() - turn_began > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            turn_began = time.monotonic()
        yield outcome


@transaction.atomic
def _import_release(manager: Member, release: ReleaseResult) -> Counter[str]:
    project = manage(manager)
    present = list(project.guidelines.values_list("text", flat=True))
    known_rounds = set(project.rounds.values_list("name", flat=True))
    if len(present) == 1 and not known_rounds and release.guidelines:
        present = []  # only the preset, under which nobody has worked
        project.guidelines.all().delete()
    fits = all(ours == theirs for ours, theirs in zip(present, release.guidelines, strict=False))
    if not fits:
        release.warnings.append(
            _("the project keeps its own guidelines; the imported sheets' versions refer to the release's")
        )
    elif newer := release.guidelines[len(present) :]:
        for version, text in enumerate(newer, len(present) + 1):
            project.guidelines.create(version=version, text=text)
        log(manager, phrase("took the guidelines from {file}", file=Path(release.name).name))
    added = import_records(
        manager, Path(release.name).name, release.records, release.scheme, list(release.rounds)
    )
    for name in release.rounds.keys() - known_rounds if fits else ():
        project.rounds.filter(name=name).update(guidelines_version=release.rounds[name])
    return added
