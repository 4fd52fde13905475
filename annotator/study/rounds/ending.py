"""Withdrawing a person, closing a round, and deleting one.

Gold has to be worked out anew for each document, so these go through a few documents at a time, and
others can save in between. One that was cut off is completed by asking for it again.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.annotation import handover, history, rounds
from annotator.annotation.blindness import Sight
from annotator.annotation.models import COUNTING, OPEN, Change, Exclusion, Mark, Note, Pin, Round, Sheet
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict, Refused
from annotator.core.id_sets import in_parts
from annotator.core.phrases import phrase
from annotator.curation.gold import refresh
from annotator.curation.models import Decision, Gold
from annotator.curation.sentence_counts import count_sentences
from annotator.documents.models import Document
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds import stored_names
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Member, Role
from annotator.projects.services import log, manage

DOCUMENTS_AT_ONCE = 10
CHARACTERS_AT_ONCE = 100_000
MOST_WITHOUT_A_JOB = 100  # documents
PAUSE = 0.01  # seconds between two transactions, in which a waiting save gets its turn

Progress = Callable[[float], None]


def _documents_of(round_: Round) -> QuerySet[Document]:
    tables = (round_.sheets, round_.vacancies, round_.pins)
    dealt = [Q(pk__in=rows.values("document")) for rows in tables]
    return Document.objects.filter(Q(*dealt, _connector=Q.OR))


def _portions(lengths: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    for part in in_parts(lengths, DOCUMENTS_AT_ONCE):
        if sum(length for _pk, length in part) <= CHARACTERS_AT_ONCE:
            yield [pk for pk, _length in part]
        else:
            yield from ([pk] for pk, _length in part)


def _in_turns(
    manager: Member, documents: QuerySet[Document], step: Callable[[list[int]], None], progress: Progress
) -> None:
    lengths, done = list(documents.order_by("pk").values_list("pk", "length")), 0
    for portion in _portions(lengths):
        time.sleep(PAUSE if done else 0)
        with atomic_in_turn():
            manage(manager)
            list(Document.objects.filter(pk__in=portion).order_by("pk").select_for_update(no_key=True))
            step(portion)
        progress((done := done + len(portion)) / len(lengths))


def _golds(sheets: QuerySet[Sheet]) -> QuerySet[Gold]:
    same = sheets.filter(COUNTING, document=OuterRef("document"), layer=OuterRef("layer"))
    return Gold.objects.filter(Exists(same), document__in=sheets.values("document"))


def _withdraw(manager: Member, sheets: QuerySet[Sheet], text: str) -> None:
    unfinished = sheets.filter(state__in=OPEN).select_for_update(no_key=True)
    history.withdraw(list(unfinished.values_list("pk", flat=True)), manager, text)


def withdraw(manager: Member, round_: Round, leaver: Member) -> None:
    """Take back a person's unfinished sheets. Their documents go on with the others', or back to the pool."""
    if round_.is_pool:
        return handover.remove_from_pool(manager, round_, leaver)
    with transaction.atomic():
        manage(manager)
        handover.leave(locked(round_), leaver)
        text = phrase("withdrew the unfinished sheets of {member} in {round}", member=leaver, round=round_)
        log(manager, text)
    unfinished = round_.sheets.filter(member=leaver, state__in=OPEN)

    def step(documents: list[int]) -> None:
        golds = list(_golds(sheets := unfinished.filter(document__in=documents)))
        _withdraw(manager, sheets, phrase("withdrew the sheet"))
        for gold in golds:
            refresh(gold)

    return _in_turns(manager, Document.objects.filter(pk__in=unfinished.values("document")), step, _quietly)


def _quietly(_fraction: float) -> None:
    pass


def _close(manager: Member, round_: Round, progress: Progress) -> None:
    with transaction.atomic():
        manage(manager)
        if not (round_ := locked(round_)).closed_at:
            Round.objects.filter(pk=round_.pk).update(closed_at=timezone.now())
            log(manager, phrase("closed the round {round}", round=round_))
            at_work = round_.sheets.filter(state__in=OPEN).values_list("member", flat=True)
            text = phrase("The round {round} is closed. Your unfinished sheets are withdrawn.", round=round_)
            rounds.tell(round_, set(at_work), text)

    def step(documents: list[int]) -> None:
        sheets = round_.sheets.filter(document__in=documents)
        vacancies = round_.vacancies.filter(document__in=documents)
        awaited = {*sheets.filter(state__in=OPEN).values_list("document", "layer")}
        awaited.update(vacancies.values_list("document", "layer"))
        vacancies.delete()
        _withdraw(manager, sheets, phrase("withdrew the sheet, as the round was closed"))
        history.lock_finished(sheets, manager, phrase("locked the sheet, as the round was closed"))
        for gold in _golds(sheets):
            if (gold.document_id, gold.layer_id) in awaited:
                refresh(gold)

    _in_turns(manager, _documents_of(round_), step, progress)


@dataclass
class Losses:
    """What goes with a round. Gold is counted by document and layer."""

    finished: int
    begun: int
    notes: int
    final: int  # stays as it is
    unsettled: int  # is worked out anew, from the sheets of other rounds if there are any
    decisions: int  # on gold that is not final and rests on this round alone
    unpinned: int  # final labels whose sentences only this round knew


def _rests_on_other_rounds(round_: Round) -> Q:
    others = Sheet.objects.filter(COUNTING, state=Sheet.State.FINISHED).exclude(round=round_)
    has_sheet = Exists(others.filter(document=OuterRef("document"), layer=OuterRef("layer")))
    return Q(final=True) | Q(standing__isnull=False) | Q(has_sheet)


def losses(sight: Sight, round_: Round) -> Losses:
    sheets = sight.of(round_.sheets.all())
    golds = _golds(sheets.filter(state=Sheet.State.FINISHED))
    own_sentences = Gold.objects.filter(layer=sentence_layer(round_.project), final=True).values("document")
    other_pins = Pin.objects.filter(document=OuterRef("document"), boundaries__isnull=False)
    labelled = golds.filter(final=True, layer__kind__in=stored_names(needs_sentences=True))
    unpinned = labelled.exclude(document__in=own_sentences).exclude(Exists(other_pins.exclude(round=round_)))
    gone = golds.exclude(_rests_on_other_rounds(round_))
    return Losses(
        finished=sheets.filter(state=Sheet.State.FINISHED).count(),
        begun=sheets.filter(state=Sheet.State.BEGUN).count(),
        notes=Note.objects.filter(sheet__in=sheets).count(),
        final=golds.filter(final=True).count(),
        unsettled=golds.filter(final=False).count(),
        decisions=Decision.objects.filter(gold__in=gone, undone=False).count(),
        unpinned=unpinned.values("document").distinct().count(),
    )


def _delete_sheets(round_: Round, documents: list[int]) -> None:
    sheets = round_.sheets.filter(document__in=documents)
    ids = list(sheets.select_for_update().values_list("pk", flat=True))
    _golds(sheets).exclude(_rests_on_other_rounds(round_)).delete()
    golds = list(_golds(sheets.filter(state=Sheet.State.FINISHED)))
    for model in (Mark, Change):  # in one statement each
        model.objects.filter(sheet__in=ids).delete()
    for rows in (round_.sheets, round_.vacancies, round_.suggestions):
        rows.filter(document__in=documents).delete()
    unpinned, _counts = round_.pins.filter(document__in=documents).delete()
    for gold in golds:
        if gold.final:  # from here on it needs neither the sheets nor the decisions that led to it
            gold.standing_on = gold.sheets if gold.standing is None else gold.standing_on
            gold.standing, gold.standing_since = gold.marks, gold.revision
        refresh(gold)
    if unpinned:
        for document in Document.objects.filter(pk__in=documents, sentence_counts__isnull=False):
            count_sentences(document)


def _delete(manager: Member, round_: Round, progress: Progress) -> None:
    with transaction.atomic():  # so that nobody deals or takes a document meanwhile
        project = manage(manager)
        Round.objects.filter(pk=round_.pk, closed_at=None).update(closed_at=timezone.now())
        suggesting = project.jobs.filter(function="suggestions", arguments__round_id=round_.pk)
        suggesting.filter(state__in=ACTIVE).update(state=Job.State.CANCELLED, message="")
    _in_turns(manager, _documents_of(round_), lambda documents: _delete_sheets(round_, documents), progress)
    with transaction.atomic():
        manage(manager)
        if Round.objects.filter(pk=round_.pk).delete()[0]:
            Exclusion.objects.filter(member__project=project, whole_person=False, sheets=None).delete()
            log(manager, phrase("deleted the round {round}", round=round_))


def ending_job(run: Attempt, round_id: int, delete: bool) -> None:
    project = run.job.project
    if round_ := project.rounds.filter(pk=round_id).first():
        (_delete if delete else _close)(run.member, round_, run.progress)
    run.result = {"url": reverse("rounds", args=[project.pk])}


def _end(manager: Member, round_: Round, title: str, delete: bool) -> Job | None:
    manager.require(Role.MANAGER)
    if _documents_of(round_).count() > MOST_WITHOUT_A_JOB:
        return enqueue(manager, title, ending_job, round_id=round_.pk, delete=delete)
    (_delete if delete else _close)(manager, round_, _quietly)
    return None


def close_round(manager: Member, round_: Round) -> Job | None:
    """Unfinished sheets are withdrawn and finished ones locked. Documents go on with the sheets they have."""
    if round_.is_imported:
        raise Conflict(_("An imported round has nothing to close."))
    return _end(manager, round_, phrase("Closing {round}", round=round_), delete=False)


def delete_round(manager: Member, round_: Round, typed_name: str) -> Job | None:
    """With all its sheets. Final gold stays as it is."""
    manager.require(Role.MANAGER)
    if typed_name.split() != round_.name.split():
        raise Refused(_("That is not the round's name. Nothing was deleted."))
    return _end(manager, round_, phrase("Deleting {round}", round=round_), delete=True)
