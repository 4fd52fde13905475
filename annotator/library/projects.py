"""Renaming, archiving and copying a project."""

from collections.abc import Callable

from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.annotation.models import OPEN, Sheet, Vacancy
from annotator.core.database import atomic_in_turn
from annotator.core.errors import Conflict
from annotator.core.id_sets import among, in_parts
from annotator.core.phrases import phrase
from annotator.documents.filters import Filter
from annotator.documents.indexing import index_new
from annotator.documents.models import Document, Source
from annotator.documents.texts import batches
from annotator.formats.checks import clean_name
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import Attempt, enqueue
from annotator.projects.layers import add_scheme, scheme_of
from annotator.projects.models import Member, Project
from annotator.projects.services import create_project, log, manage


@transaction.atomic
def rename_project(manager: Member, name: str) -> Project:
    project = manage(manager)
    old, project.name = project.name, clean_name(name, _("A project's name"))
    try:
        project.save(update_fields=["name"])
    except IntegrityError:
        raise Conflict(_('A project named "{name}" exists already.').format(name=name)) from None
    if old != project.name:
        log(manager, phrase("renamed the project from {old} to {new}", old=old, new=project.name))
    return project


@transaction.atomic
def set_archived(manager: Member, archived: bool) -> None:
    """Only a project at rest is archived, so that no annotator's unsent marks are refused."""
    project = manage(manager, even_archived=True)
    if project.archived == archived:
        return
    if archived:
        unfinished = Sheet.objects.filter(round__project=project, state__in=OPEN)
        waiting = Vacancy.objects.filter(round__project=project)
        if found := unfinished.first() or waiting.first():
            message = _("The round “{round}” has unfinished sheets. Close it first.")
            raise Conflict(message.format(round=found.round))
        if project.jobs.filter(state__in=ACTIVE).exists():
            raise Conflict(_("A job is still running. Let it finish, or cancel it."))
    project.archived = archived
    project.save(update_fields=["archived"])
    log(
        manager, phrase("archived the project") if archived else phrase("took the project out of the archive")
    )


@transaction.atomic
def copy_project(manager: Member, name: str, with_documents: bool) -> tuple[Project, Job | None]:
    """Layers and guidelines, and on request texts and metadata. No people, marks, gold or models."""
    source = manage(manager, even_archived=True)
    if with_documents and glance(manager).hidden:
        raise Conflict(
            _("A copy would show you the metadata of documents that you are still annotating. Finish first.")
        )
    copy = create_project(manager.user, name)
    owner = copy.members.get()
    add_scheme(owner, scheme_of(source))
    copy.guidelines.update(text=source.guidelines.latest().text)
    copy.visible_meta = source.visible_meta
    copy.save(update_fields=["visible_meta"])
    log(manager, phrase("copied the project as {name}", name=copy))
    if not with_documents:
        return copy, None
    for saved in source.saved_filters.all():
        if (one := saved.filter) == Filter(one.name, one.words, one.meta):  # it names no ids
            copy.saved_filters.create(name=saved.name, filter=saved.filter)
    return copy, enqueue(owner, phrase("Copying documents"), copying_job, source=source.pk)


def copying_job(attempt: Attempt, source: int) -> None:
    _copy_documents(attempt.member, source, attempt.progress)
    attempt.result["url"] = reverse("documents", args=[attempt.job.project_id])


def _copy_documents(owner: Member, source: int, progress: Callable[[float], None]) -> None:
    """Names that the copy has are skipped, so a job that is started again goes on where it was."""
    ids = list(Document.objects.filter(project=source).order_by("pk").values_list("pk", flat=True))
    for number, part in enumerate(in_parts(ids, 1000)):
        progress(1000 * number / len(ids))
        for batch in batches(Document.objects.filter(pk__in=among(part)).order_by("pk")):
            with atomic_in_turn():
                project = manage(owner)
                done = project.documents.filter(name__in=[one.name for one in batch]).values("name")
                # In one query, so that a text and its checksum belong together.
                sources = Source.objects.filter(document__in=batch).exclude(document__name__in=done)
                _add(project, list(sources.select_related("document").order_by("pk")))


def _add(project: Project, sources: list[Source]) -> None:
    documents = [source.document for source in sources]
    for document in documents:
        document.pk, document.project, document.former_fingerprints = None, project, []
    for source, document in zip(sources, Document.objects.bulk_create(documents), strict=True):
        source.document = document
    Source.objects.bulk_create(sources)
    index_new(project, [(source.document, source.text) for source in sources])
