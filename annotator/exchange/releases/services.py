"""Making a release, and handing it out."""

import hashlib
import tempfile
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotator.agreement.measuring.loading import measured_sheets
from annotator.agreement.report import Report, build_report
from annotator.agreement.services import sight_of
from annotator.annotation.blindness import glance, reveal, reveal_all, unfinished_documents
from annotator.annotation.exclusions import not_counted
from annotator.annotation.queries import counted_sheets
from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.curation.models import Gold
from annotator.documents.models import Document
from annotator.exchange.exports.records import records
from annotator.exchange.methods import wording
from annotator.exchange.methods.facts import facts_of
from annotator.exchange.models import Release
from annotator.exchange.releases import data_card
from annotator.exchange.releases import package as release_file
from annotator.findings.services import frozen_findings
from annotator.formats import scheme_json
from annotator.formats.checks import clean_name
from annotator.formats.corpora import jsonl
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.learning.prompting import versions
from annotator.projects.layers import scheme_of
from annotator.projects.models import OVERSEERS, Member, Project, Role
from annotator.projects.services import log, manage
from segmenters.scoring.alignment import DEFAULT_TOLERANCE

HELD_OUT_SHARE = 0.1  # for dev, and again for test
MAX_DESCRIPTION = 10_000
MAX_SEED = 10**9


def _final_golds(project: Project) -> QuerySet[Gold]:
    return Gold.objects.filter(layer__project=project, final=True)


def _check_new(manager: Member, name: str) -> None:
    manager.require(Role.MANAGER)
    golds = _final_golds(manager.project)
    if manager.project.releases.filter(name=name).exists():
        raise Conflict(_('The project has a release "{name}" already.').format(name=name))
    if not golds.exists():
        raise Conflict(_("There is no final gold to release yet."), "no_gold")
    if golds.filter(document__in=unfinished_documents(manager)).exists():
        raise Conflict(
            _("You are still annotating a document that belongs in the release. Finish it first."), "blind"
        )


def request_release(manager: Member, name: str, description: str = "", seed: int = 1) -> Job:
    name = clean_name(name, _("A release's name"))
    _check_new(manager, name)
    title = phrase("Making the release {name}", name=name)
    description = description.replace("\r\n", "\n")
    return enqueue(manager, title, release_job, name=name, description=description, seed=seed)


def split(documents: Iterable[Document], seed: int) -> dict[str, list[Document]]:
    """By a hash of seed and text, so that copies stay together and every installation draws the same."""
    copies: dict[str, list[Document]] = {}
    for document in documents:
        copies.setdefault(hashlib.sha256(f"{seed} {document.fingerprint}".encode()).hexdigest(), []).append(
            document
        )
    drawn = sorted(copies)
    held = max(1, round(HELD_OUT_SHARE * len(drawn))) if len(drawn) >= 3 else 0
    parts = {"train": drawn[2 * held :], "dev": drawn[held : 2 * held], "test": drawn[:held]}
    return {part: [document for key in keys for document in copies[key]] for part, keys in parts.items()}


def _state(project: Project) -> list[Any]:
    """It differs after any change to what a release holds, as a finished sheet revises its gold too."""
    return [sorted(_final_golds(project).values_list("pk", "revision")), scheme_of(project)]


def release_job(attempt: Attempt, name: str, description: str, seed: int) -> None:
    project = attempt.job.project
    _check_new(attempt.member, name)
    # No lock is held while writing. If gold changes meanwhile, the file is thrown away.
    before = _state(project)
    documents = list(project.documents.filter(pk__in=_final_golds(project).values("document")))
    release = Release(project=project, name=name, documents=[document.pk for document in documents])
    release.created_at = timezone.now()
    with tempfile.TemporaryFile() as file:
        with translation.override("en"):
            file.writelines(_chunks(attempt.member, release, description, seed, documents, attempt.progress))
        release.size = file.tell()
        file.seek(0)
        release.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        release.path = default_storage.save(f"releases/{uuid.uuid4()}.zip", File(file))
    try:
        with attempt.finishing():
            manage(attempt.member)
            _check_new(attempt.member, name)
            if _state(project) != before:
                raise Conflict(_("Gold changed while the release was being written. Start again."), "stale")
            release.save()
            log(attempt.member, phrase("made the release {name}", name=name))
            attempt.result = {"release": release.pk, "url": reverse("release", args=[project.pk, release.pk])}
    except BaseException:
        default_storage.delete(release.path)
        raise


def _chunks(
    manager: Member,
    release: Release,
    description: str,
    seed: int,
    documents: list[Document],
    progress: Callable[..., None],
) -> Iterator[bytes]:
    project = release.project
    scheme, guidelines = scheme_of(project), list(project.guidelines.all())
    released = counted_sheets().filter(
        Exists(_final_golds(project).filter(document=OuterRef("document"), layer=OuterRef("layer")))
    )
    rounds = project.rounds.filter(pk__in=released.values("round"))
    manifest = {
        "project": project.name,
        "name": release.name,
        "description": description,
        "created": release.created_at.isoformat(timespec="seconds"),
        "seed": seed,
        "guidelines": len(guidelines),
        "rounds": [{"name": round_.name, "guidelines": round_.guidelines_version} for round_ in rounds],
    }
    counts = data_card.Counts(scheme)
    findings = frozen_findings(manager)
    manifest |= {"findings": findings.listed} if findings.listed else {}

    def lines(part: str, chosen: list[Document]) -> Iterator[bytes]:
        for record in records(project, chosen, annotators=True):
            # Sheets whose gold is not final would become gold, or disputes, wherever the release is imported.
            record.sheets = [sheet for sheet in record.sheets if sheet.layer in record.provenance]
            record.pins = [pin for pin in record.pins if pin.layer in record.provenance]
            counts.add(part, record)
            progress(0.7 * sum(found["documents"] for found in counts.parts.values()) / len(documents))
            yield jsonl.write(record).encode()

    def members() -> Iterator[tuple[str, Iterable[bytes]]]:
        for part, chosen in split(documents, seed).items():
            yield f"{part}.jsonl", lines(part, chosen)
        yield release_file.SCHEME, [scheme_json.write(scheme).encode()]
        yield from versions.for_a_release(project)
        for one in guidelines:
            yield release_file.guidelines_name(one.version), [one.text.encode()]
        reports = _agreement(manager, release)
        hidden = glance(manager).hidden
        apart = {layer.name: not_counted(layer, hidden) for layer in project.layers.all()}
        yield release_file.CARD, [data_card.write(manifest, counts, reports, apart).encode()]
        layers = list(project.layers.filter(pk__in=_final_golds(project).values("layer")))
        for name, text in wording.files(
            facts_of(reveal(manager, release.documents), layers, reports)
        ).items():
            yield name, [text.encode()]
        yield from ((name, [data]) for name, data in findings.files.items())
        release.measured = sorted(findings.documents.union(release.measured).difference(release.documents))

    return release_file.write(members(), manifest)


def _agreement(manager: Member, release: Release) -> list[Report]:
    """As the manager's agreement page has it: gold that is not final yet is where people disagree."""
    reports, measured = [], set[int]()
    layers = manager.project.layers.filter(pk__in=_final_golds(manager.project).values("layer"))
    for layer in layers.filter(pk__in=counted_sheets().values("layer")):
        hidden = sight_of(manager, layer).hidden
        reports.append(build_report(layer, DEFAULT_TOLERANCE, hidden))
        measured.update(measured_sheets(layer, hidden).values_list("document", flat=True))
    release.measured = sorted(measured.difference(release.documents))
    return reports


def _require_sight(member: Member, release: Release) -> None:
    member.require(*OVERSEERS)
    if not reveal_all(member, release.documents + release.measured):
        raise PermissionDenied(_("You are still annotating a document of this release. Finish it first."))


def open_release(member: Member, release: Release) -> IO[bytes]:
    _require_sight(member, release)
    return default_storage.open(release.path)


def card_of(member: Member, release: Release) -> str:
    _require_sight(member, release)
    with default_storage.open(release.path) as file, zipfile.ZipFile(file) as package:
        return package.read(release_file.CARD).decode()
