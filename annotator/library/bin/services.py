"""Deleting documents, bringing them back, and deleting them for good."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import msgspec
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation import history
from annotator.annotation.blindness import Sight
from annotator.annotation.models import OPEN, Note, Round, Sheet, Vacancy
from annotator.core.database import atomic_in_turn
from annotator.core.errors import Conflict
from annotator.core.id_sets import among, in_parts
from annotator.core.phrases import nphrase, phrase
from annotator.curation.case import turnout_of
from annotator.curation.gold import refresh
from annotator.curation.models import Decision, Gold
from annotator.documents.fulltext import index
from annotator.documents.indexing import index_new
from annotator.documents.models import DeletedBatch, Deletion, Document
from annotator.documents.texts import batches, sources_of
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import name_of
from annotator.jobs.services import Attempt, enqueue
from annotator.library.bin import rows
from annotator.projects.models import Member, Project
from annotator.projects.services import log, manage

WITHOUT_A_JOB = 400  # documents

Progress = Callable[[float], None]


@dataclass
class Loss:
    """The work on some documents, leaving out those on which the asker is blind."""

    finished: int
    begun: int
    waiting: int
    notes: int
    final: int
    decisions: int
    rounds: list[Round]
    hidden: int

    @property
    def lines(self) -> list[tuple[str, int]]:
        counts = {
            _("Finished sheets"): self.finished,
            _("Sheets in progress"): self.begun,
            _("Sheets not begun"): self.waiting,
            _("Notes"): self.notes,
            _("Final gold, by document and layer"): self.final,
            _("Experts' decisions"): self.decisions,
        }
        return [(title, count) for title, count in counts.items() if count]


def loss_of(sight: Sight, ids: Collection[int]) -> Loss:
    visible = among(set(ids) - sight.hidden)
    sheets = Sheet.objects.filter(document__in=visible)
    states = ("finished", "begun", "waiting")
    return Loss(
        **sheets.aggregate(**{state: Count("pk", filter=Q(state=state)) for state in states}),
        notes=Note.objects.filter(sheet__document__in=visible).count(),
        final=Gold.objects.filter(document__in=visible, final=True).count(),
        decisions=Decision.objects.filter(gold__document__in=visible, undone=False).count(),
        rounds=list(sight.member.project.rounds.filter(pk__in=sheets.values("round"))),
        hidden=len(sight.hidden.intersection(ids)),
    )


def size_of(deletion: Deletion) -> int:
    return deletion.batches.aggregate(size=Sum("count"))["size"] or 0


def delete_documents(manager: Member, ids: Collection[int]) -> Job | None:
    """Move them to the bin. Many are left to a job."""
    with transaction.atomic():
        project = manage(manager)
        if not (ids := sorted(project.documents.filter(pk__in=among(ids)).values_list("pk", flat=True))):
            raise Conflict(_("These documents are deleted already."))
        deletion = project.deletions.create(member_id=manager.pk)
        log(manager, nphrase("deleted {count} document", "deleted {count} documents", len(ids)))
        if len(ids) > WITHOUT_A_JOB:
            return enqueue(manager, phrase("Deleting documents"), deletion_job, deletion=deletion.pk, ids=ids)
    _fill(manager, deletion.pk, ids, lambda share: None)
    return None


def deletion_job(attempt: Attempt, deletion: int, ids: list[int]) -> None:
    _fill(attempt.member, deletion, ids, attempt.progress)
    attempt.result["url"] = reverse("bin", args=[attempt.job.project_id])


def _current(project: Project, deletion_id: int) -> Deletion:
    if (deletion := project.deletions.filter(pk=deletion_id).first()) is None:
        raise Conflict(_("These documents are no longer in the bin."))
    return deletion


def _fill(manager: Member, deletion_id: int, ids: list[int], progress: Progress) -> None:
    """Each batch is a transaction, so a job that is started again goes on where it was."""
    for number, part in enumerate(in_parts(ids, 1000)):
        progress(1000 * number / len(ids))
        for batch in batches(manager.project.documents.filter(pk__in=among(part)).only("length", "project")):
            with atomic_in_turn():
                _move(_current(manage(manager), deletion_id), [document.pk for document in batch])


def _move(deletion: Deletion, ids: list[int]) -> None:
    # Wait for the saves that are under way, and keep out new ones.
    documents = Document.objects.filter(pk__in=ids).order_by("pk").select_for_update()
    if not (names := list(documents.values_list("name", flat=True))):
        return
    list(Sheet.objects.filter(document__in=ids).select_for_update().values_list("pk"))
    taken = rows.take_out(ids)
    index.remove(ids)
    deletion.batches.create(count=len(names), names=sorted(names), rows=msgspec.json.encode(taken).decode())
    deletion.layers.add(*rows.layers_of(taken))
    for table, highest in rows.highest_ids(taken).items():
        deletion.highest_ids[table] = max(highest, deletion.highest_ids.get(table, 0))
    deletion.save(update_fields=["highest_ids"])


def _settled(manager: Member, deletion_id: int) -> Deletion:
    project = manage(manager)
    if project.jobs.filter(
        state__in=ACTIVE, function__in=[name_of(deletion_job), name_of(restoring_job)]
    ).exists():
        raise Conflict(_("A job is still deleting or restoring documents. Let it finish, or cancel it."))
    return _current(project, deletion_id)


def _require_free(project: Project, names: Collection[str]) -> None:
    for part in in_parts(names, 500):
        if name := project.documents.filter(name__in=part).values_list("name", flat=True).first():
            message = _("Another document is named “{name}” by now. Rename or delete that one first.")
            raise Conflict(message.format(name=name))


def restore_documents(manager: Member, deletion_id: int) -> Job | None:
    with transaction.atomic():
        deletion = _settled(manager, deletion_id)
        names = [name for some in deletion.batches.values_list("names", flat=True) for name in some]
        _require_free(manager.project, names)
        log(manager, nphrase("restored {count} document", "restored {count} documents", len(names)))
        if len(names) > WITHOUT_A_JOB:
            return enqueue(manager, phrase("Restoring documents"), restoring_job, deletion=deletion.pk)
    _empty(manager, deletion_id, lambda share: None)
    return None


def restoring_job(attempt: Attempt, deletion: int) -> None:
    _empty(attempt.member, deletion, attempt.progress)
    attempt.result["url"] = reverse("documents", args=[attempt.job.project_id])


def _empty(manager: Member, deletion_id: int, progress: Progress) -> None:
    left = DeletedBatch.objects.filter(deletion=deletion_id, deletion__project=manager.project)
    total = left.count()
    for done in range(total + 1):
        progress(done / (total + 1))
        with atomic_in_turn():
            project = manage(manager)
            if batch := left.first():
                _bring_back(manager, batch)
            else:
                project.deletions.filter(pk=deletion_id).delete()


def _bring_back(manager: Member, batch: DeletedBatch) -> None:
    """A round that was closed meanwhile is closed for these documents too."""
    project = manager.project
    _require_free(project, batch.names)
    rows.put_back(msgspec.json.decode(batch.rows, type=rows.Taken))
    documents = list(project.documents.filter(name__in=batch.names))
    sources = sources_of(documents)
    index_new(project, [(document, sources[document.pk].text) for document in documents])
    closed = {"document__in": documents, "round__closed_at__isnull": False}
    Vacancy.objects.filter(**closed).delete()
    sheets = Sheet.objects.filter(pk__in=Sheet.objects.filter(**closed).values("pk"))
    unfinished = list(sheets.filter(state__in=OPEN).values_list("pk", flat=True))
    history.withdraw(unfinished, manager, phrase("withdrew the sheet, as the round was closed"))
    history.lock_finished(sheets, manager, phrase("locked the sheet, as the round was closed"))
    for gold in Gold.objects.filter(document__in=documents).select_related("document", "layer"):
        if turnout_of(gold).ids != gold.sheets:  # as when an exclusion was taken back meanwhile
            refresh(gold)
    batch.delete()


@transaction.atomic
def delete_for_good(manager: Member, deletion_id: int) -> None:
    deletion = _settled(manager, deletion_id)
    count = size_of(deletion)
    log(manager, nphrase("deleted {count} document for good", "deleted {count} documents for good", count))
    deletion.batches.only("pk").delete()
    deletion.delete()


def edit_lines(project: Project, edit: Callable[[rows.Row], None]) -> None:
    """Change the lines of history that lie in the bin. Call with the project locked."""
    for batch in DeletedBatch.objects.filter(deletion__project=project, rows__contains='"wording"').iterator(
        1
    ):
        taken = msgspec.json.decode(batch.rows, type=rows.Taken)
        for row in (row for table in taken.rows.values() for row in table if "wording" in row):
            edit(row)
        batch.rows = msgspec.json.encode(taken).decode()
        batch.save(update_fields=["rows"])
