"""Starting, updating and removing runs, and keeping them in step with labels and texts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight, glance
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import enqueue
from annotator.kinds.marks import Pinned
from annotator.kinds.relabelling import Merge
from annotator.learning.applying import folds, scopes, sheets
from annotator.learning.applying.reading import run_job
from annotator.learning.applying.sheets import State
from annotator.learning.applying.summaries import knows
from annotator.learning.catalogue.entries import find_model
from annotator.learning.catalogue.services import release_reference
from annotator.learning.models import Run
from annotator.projects.models import Layer, Member
from annotator.projects.services import log, manage
from segmenters.text.moves import Moves
from segmenters.text.words import Words


@dataclass
class Standing:
    """How many documents a run has in each state."""

    read: int
    seen: int  # of those read, by a model that was trained on them
    failed: int
    unread: int  # new or corrected, or with another scope by now
    miscounted: int  # read under other labels

    @property
    def is_behind(self) -> bool:
        return bool(self.unread or self.failed or self.miscounted)


def standing_of(sight: Sight, run: Run) -> Standing:
    states = dict(sight.of(run.summaries.all()).values_list("state").annotate(Count("pk")))
    unread = 0
    if folds.can_read(run):
        failed = run.summaries.filter(state=State.FAILED).values("document")
        wanted = sight.of(matching(sight, run.documents), "pk").exclude(pk__in=failed)
        unread = scopes.unread(run, wanted).count()
    return Standing(
        read=states.get(State.DONE, 0) + states.get(State.SEEN, 0),
        seen=states.get(State.SEEN, 0),
        failed=states.get(State.FAILED, 0),
        unread=unread,
        miscounted=sight.of(sheets.miscounted(run, sheets.basis_of(run, run.layer.definition()))).count(),
    )


def _check_scope(layer: Layer, documents: Any, scope: Run | None, for_findings: bool) -> None:
    if scope is None:
        if (
            layer.scope
            and for_findings
            and (lacking := scopes.without_gold(layer.scope.layer, documents).count())
        ):
            message = _(
                "Documents without gold in “{layer}”, which limits this layer: {count}. "
                "Make a run in “{layer}” first, and take the scope from it."
            )
            raise Refused(message.format(layer=layer.scope.layer, count=lacking))
    elif layer.scope is None or not layer.scope.layer.runs.filter(pk=scope.pk).exists():
        raise Refused(_("The scope must come from a run in the layer that limits this one."))
    elif for_findings and not scope.for_findings:
        raise Refused(_("A run for findings must take its scope from a run for findings."))
    elif scope.sheets.exists() and not knows(scope, layer.scope.pk):
        message = _("This model does not know the label “{label}”. Choose another.")
        raise Refused(message.format(label=layer.scope))


@transaction.atomic
def create_run(
    manager: Member, layer: Layer, reference: str, documents: Filter, scope: Run | None, for_findings: bool
) -> Run:
    """Without a job. Where the same run exists already, it is that one."""
    manage(manager)
    entry = find_model(layer, reference)
    if entry.run:
        raise Refused(_("Only this model's marks were uploaded, so it cannot be used on other texts."))
    if not (wanted := matching(glance(manager), documents)).exists():
        raise Refused(_("No document fits. Change the filter, or upload documents first."))
    _check_scope(layer, wanted, scope, for_findings)
    alike = {"reference": reference, "scope": scope, "for_findings": for_findings}
    if same := next((one for one in layer.runs.filter(**alike) if one.documents == documents), None):
        return same
    taken = set(layer.runs.values_list("title", flat=True))
    titles = (entry.title if number == 1 else f"{entry.title} ({number})" for number in count(1))
    log(manager, phrase("started a run of {model} in {layer}", model=entry.title, layer=layer))
    return layer.runs.create(
        **alike,
        title=next(title for title in titles if title not in taken),
        documents=documents,
        gold_sentences=not for_findings or scopes.all_have_sentences(layer, wanted),
        scope_labels=scopes.scope_labels(layer),
        member_id=manager.pk,
    )


@transaction.atomic
def update_run(manager: Member, run: Run, budget: int | None = None) -> Job:
    """Have it read what is new or corrected, and try again where it failed.

    `budget` is the tokens that a language model may spend from now on.
    """
    manage(manager)
    run.refresh_from_db()
    if not (run.job and run.job.active):
        if budget:
            run.budget = run.usage.get("tokens", 0) + budget
        title = phrase("Run of {model} in {layer}", model=run, layer=run.layer)
        run.job = enqueue(manager, title, run_job, slow=True, run_id=run.pk)
        run.save(update_fields=["job", "budget"])
    return run.job


@transaction.atomic
def start_run(
    manager: Member,
    layer: Layer,
    reference: str,
    documents: Filter,
    scope: Run | None = None,
    for_findings: bool = True,
    budget: int | None = None,
) -> Run:
    run = create_run(manager, layer, reference, documents, scope, for_findings)
    update_run(manager, run, budget)
    return run


@transaction.atomic
def remove_run(manager: Member, run: Run) -> None:
    manage(manager)
    run = Run.objects.select_for_update().get(pk=run.pk)  # waits for the batches that are being stored
    if inner := run.scoped_runs.first():
        message = _("The run “{run}” in “{layer}” takes its scope from this one. Remove that first.")
        raise Conflict(message.format(run=inner, layer=inner.layer))
    release_reference(run.layer, run.key)
    jobs = run.layer.project.jobs.filter(state__in=ACTIVE, arguments__run_id=run.pk)
    jobs.update(state=Job.State.CANCELLED, message="")
    for file in run.fold_models.values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, file))
    log(manager, phrase("removed the run {run} from {layer}", run=run, layer=run.layer))
    run.delete()


def follow_labels(layer: Layer, merge: Merge) -> None:
    """Call with the project locked. No sheet is rewritten, so a merge takes no longer for a large run."""
    for run in layer.runs.all():
        run.merges.append(merge)
        run.save(update_fields=["merges"])


def follow_correction(
    document: Document, moves: Moves, words: Words, moved: Callable[[Layer, Iterable[Any]], list[Any]]
) -> None:
    """Call with the document locked, before its text is replaced.

    A model that is here reads the document again. The marks of any other cannot be made again, so they move.
    """
    for run in Run.objects.filter(summaries__document=document).select_related("layer"):
        output = sheets.outputs_of(run, [document]).get(document.pk)
        if output is None or folds.can_read(run):
            sheets.forget(run, [document.pk])
            continue
        cuts, scope = output.pinned
        scope = scope and [new for span in scope if (new := moves.span(span))]
        pinned, layer = Pinned(cuts and moves.all_boundaries(cuts), scope), run.layer.definition()
        output = output._replace(marks=moved(run.layer, output.marks), rejected=[], pinned=pinned)
        state, version = run.summaries.values_list("state", "scope_version").get(document=document)
        summary = sheets.encoded(sheets.summary_of(run, layer, words, output))
        result = sheets.Result(document, state, sheets.encoded(output), summary, version)
        sheets.write(run, sheets.basis_of(run, layer), [result])
