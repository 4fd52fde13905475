"""Importing many files. Each stands or falls on its own, although small ones are stored together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import phrase, translate
from annotator.exchange.imports.authorship import ModelResult
from annotator.exchange.imports.fitting import Fitting
from annotator.exchange.imports.layers import open_to_models
from annotator.exchange.imports.progress import Meter
from annotator.exchange.imports.reading import read_all
from annotator.exchange.imports.storing import PART_CHARACTERS, PART_DOCUMENTS, File, Import, describe
from annotator.exchange.releases.package import ReleaseResult
from annotator.formats.reading import FileResult
from annotator.projects.models import Member
from annotator.projects.services import log
from segmenters.text.scheme import Scheme

__all__ = ["Outcome", "import_results", "read_all"]


@dataclass
class Outcome:
    name: str
    summary: str  # what was added; empty if the file was skipped or broken
    warnings: list[str]
    error: str | None


def import_results(
    manager: Member, results: Iterable[FileResult], scheme: Scheme | None = None, meter: Meter | None = None
) -> Iterator[Outcome]:
    meter = meter or Meter()
    for group in _groups(Fitting(manager.project), results, meter):
        yield from _import_group(manager, group, scheme or {}, meter)


def _groups(fitting: Fitting, results: Iterable[FileResult], meter: Meter) -> Iterator[list[FileResult]]:
    """Each is stored before the next is asked for."""
    group: list[FileResult] = []
    documents = characters = 0
    people: set[str] = set()
    for result in results:
        alone = (
            isinstance(result, ReleaseResult) or bool(result.scheme) or len(result.records) > PART_DOCUMENTS
        )
        few = [] if alone else list(result.records)
        names = {sheet.annotator for one in few for sheet in one.sheets}
        # Rows without a text and new people are held against the project, which must have the earlier files.
        if group and (alone or names - people or not all(one.text for one in few)):
            yield group
            fitting.forget()
            group, documents, characters = [], 0, 0
        people |= names
        group.append(fitting.fit(result))
        documents, characters = documents + len(few), characters + sum(len(one.text) for one in few)
        if alone or max(documents, len(group)) >= PART_DOCUMENTS or characters >= PART_CHARACTERS:
            yield group
            fitting.forget()
            group, documents, characters = [], 0, 0
        else:
            meter.queued(few)
    if group:
        yield group


def _import_group(
    manager: Member, group: list[FileResult], scheme: Scheme, meter: Meter
) -> Iterator[Outcome]:
    wanted = [result for result in group if result.records]
    try:
        added = iter(_import(manager, wanted, scheme, meter) if wanted else [])
    except Refused as error:
        if len(group) == 1:
            yield Outcome(group[0].name, "", group[0].warnings, str(error))
        else:  # to find the file that was refused
            yield from _import_group(manager, group[: len(group) // 2], scheme, meter)
            yield from _import_group(manager, group[len(group) // 2 :], scheme, meter)
        return
    for result in group:
        summary = _("imported with the other files on its documents") if result.format else ""
        if result.records:
            summary = translate(describe(next(added)).wording)
        yield Outcome(result.name, summary, result.warnings, result.error)


def _import(manager: Member, results: list[FileResult], scheme: Scheme, meter: Meter) -> list[Counter[str]]:
    files, first = [File(Path(result.name).name, result.records) for result in results], results[0]
    if isinstance(first, ReleaseResult):
        work = _of_release(manager, first, files)
    elif isinstance(first, ModelResult):
        work = Import(
            manager, files, {**open_to_models(manager.project, first.scheme), **scheme}, of_models=True
        )
    else:
        work = Import(manager, files, {**first.scheme, **scheme})
    return work.run(meter.checked, meter.stored)


def _of_release(manager: Member, release: ReleaseResult, files: list[File]) -> Import:
    project = manager.project

    def own_guidelines() -> list[str]:
        present = list(project.guidelines.values_list("text", flat=True))
        only_the_preset = len(present) == 1 and not project.rounds.exists()  # nobody has worked under it
        return [] if only_the_preset and release.guidelines else present

    def take_guidelines() -> None:
        if not (present := own_guidelines()):
            project.guidelines.all().delete()
        if newer := release.guidelines[len(present) :]:
            for version, text in enumerate(newer, len(present) + 1):
                project.guidelines.create(version=version, text=text)
            log(manager, phrase("took the guidelines from {file}", file=files[0].name))

    if all(ours == theirs for ours, theirs in zip(own_guidelines(), release.guidelines, strict=False)):
        return Import(manager, files, release.scheme, release.rounds, take_guidelines)
    release.warnings.append(
        _("the project keeps its own guidelines; the imported sheets' versions refer to the release's")
    )
    return Import(manager, files, release.scheme, dict.fromkeys(release.rounds))
