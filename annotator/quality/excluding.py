"""Excluding a sheet or a person from agreement and gold, and taking that back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation import handover, pool
from annotator.annotation.blindness import reveal_all
from annotator.annotation.history import record
from annotator.annotation.models import Exclusion, Round, Sheet
from annotator.annotation.rounds import annotators_of, shares_of
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation import recalling
from annotator.curation.models import Gold
from annotator.curation.queries import gold_of
from annotator.documents.models import Document
from annotator.projects.models import Member
from annotator.projects.services import log, manage


class Outcome(NamedTuple):
    excluded: int
    withdrawn: int
    dealt: int
    not_dealt: int
    recalled: int  # golds


def _locked(manager: Member, sheets: QuerySet[Sheet]) -> list[Sheet]:
    """With their rounds and documents. The manager learns what happens to gold, so must not be blind."""
    list(Round.objects.filter(pk__in=sheets.values("round")).order_by("pk").select_for_update(no_key=True))
    documents = Document.objects.filter(pk__in=sheets.values("document")).order_by("pk")
    ids = list(documents.select_for_update(no_key=True).values_list("pk", flat=True))
    if not reveal_all(manager, ids):
        raise Conflict(_("You are still annotating some of these documents. Finish them first."))
    rows = sheets.select_related("document", "layer", "round").order_by("pk")
    return list(rows.select_for_update(no_key=True, of=["self"]))


def _is_real(sheet: Sheet) -> bool:
    return not (sheet.is_check or sheet.round.is_practice)


def _golds(sheets: Sequence[Sheet]) -> list[tuple[Gold, list[int]]]:
    places = defaultdict(list)
    for sheet in filter(_is_real, sheets):
        places[sheet.document, sheet.layer].append(sheet.pk)
    return [(gold_of(*place), ids) for place, ids in places.items()]


def _deal_again(manager: Member, sheets: Sequence[Sheet]) -> list[Sheet]:
    """Those that got a successor, or went back to their pool."""
    by_round: dict[Round, list[Sheet]] = defaultdict(list)
    for sheet in sheets:
        if not sheet.round.is_imported and not sheet.round.closed_at:
            by_round[sheet.round].append(sheet)
    dealt: list[Sheet] = []
    for round_, lost in by_round.items():
        if (round_ := locked(round_)).is_pool:
            pool.add_places(lost)
            dealt += lost
        else:
            people = annotators_of(manager.project).filter(pk__in=shares_of(round_))
            dealt += handover.deal_again(round_, lost, list(people.values_list("pk", flat=True)))
    for gold, _ids in _golds(dealt):
        if gold.pk:  # the successor is waited for
            waited = {sheet.round_id for sheet in dealt if sheet.document_id == gold.document_id}
            gold.closed_rounds = [one for one in gold.closed_rounds if one not in waited]
            gold.save(update_fields=["closed_rounds"])
    return dealt


def _exclude(manager: Member, exclusion: Exclusion, chosen: QuerySet[Sheet], deal_again: bool) -> Outcome:
    if not exclusion.reason.strip():
        raise Refused(_("Give a reason."))
    sheets = _locked(manager, chosen.filter(exclusion=None).exclude(state=Sheet.State.WITHDRAWN))
    exclusion.withdrawn = [sheet.pk for sheet in sheets if sheet.is_open]
    exclusion.save()
    Sheet.objects.filter(pk__in=[sheet.pk for sheet in sheets]).update(exclusion=exclusion)
    for sheet in sheets:
        sheet.exclusion, sheet.state = exclusion, Sheet.State.WITHDRAWN if sheet.is_open else sheet.state
        record(sheet, manager, phrase("excluded the sheet"))
    real = list(filter(_is_real, sheets))
    # Before gold is worked out, which would else go on without waiting for the successors.
    dealt = _deal_again(manager, real) if deal_again else []
    exclusion.replaced = [sheet.pk for sheet in dealt]
    exclusion.save()
    recalled = sum(recalling.sheets_excluded(gold, ids) for gold, ids in _golds(real))
    finished = sum(sheet.state == Sheet.State.FINISHED for sheet in real)
    return Outcome(
        finished, len(real) - finished, len(dealt), deal_again * (len(real) - len(dealt)), recalled
    )


@transaction.atomic
def exclude_person(manager: Member, person: Member, reason: str, deal_again: bool = False) -> Outcome:
    manage(manager)
    if person.exclusions.filter(whole_person=True).exists():
        raise Conflict(_("This person is excluded already."))
    exclusion = Exclusion(member=person, whole_person=True, reason=reason)
    outcome = _exclude(manager, exclusion, person.sheets.all(), deal_again)
    log(manager, phrase("excluded all work of {member}: “{reason}”", member=person, reason=reason))
    return outcome


@transaction.atomic
def exclude_sheet(manager: Member, sheet: Sheet, reason: str, deal_again: bool = False) -> Outcome:
    manage(manager)
    chosen = Sheet.objects.filter(pk=sheet.pk)
    if not chosen.filter(exclusion=None).exclude(state=Sheet.State.WITHDRAWN).exists():
        raise Conflict(_("This sheet is excluded or withdrawn already."))
    exclusion = Exclusion(member=sheet.member, whole_person=False, reason=reason)
    outcome = _exclude(manager, exclusion, chosen, deal_again)
    names = {"member": sheet.member, "document": sheet.document, "reason": reason}
    log(manager, phrase("excluded the sheet of {member} on {document}: “{reason}”", **names))
    return outcome


def _may_resume(sheet: Sheet, exclusion: Exclusion) -> bool:
    """An unfinished sheet returns to the queue only if its owner cannot have seen others' marks meanwhile."""
    person = exclusion.member
    return (
        sheet.pk in exclusion.withdrawn
        and sheet.pk not in exclusion.replaced
        and (_is_real(sheet) or not exclusion.replaced)  # checks alone in a queue would stand out
        and not (sheet.round.closed_at or person.oversees)
        and not person.sheets.filter(document=sheet.document_id, locked=True).exists()
    )


@transaction.atomic
def take_back(manager: Member, exclusion: Exclusion) -> None:
    manage(manager)
    person = exclusion.member
    if not person.exclusions.filter(pk=exclusion.pk).exists():
        return  # a second click
    if not exclusion.whole_person and person.exclusions.filter(whole_person=True).exists():
        raise Conflict(_("All work of this person is excluded. Take that back first."))
    sheets = _locked(manager, exclusion.sheets.all())
    for sheet in sheets:
        if _may_resume(sheet, exclusion):
            sheet.state = Sheet.State.BEGUN if sheet.opened_at else Sheet.State.WAITING
        record(sheet, manager, phrase("took the exclusion back"))
    Exclusion.objects.filter(pk=exclusion.pk).delete()
    for gold, _ids in _golds(sheets):
        recalling.sheets_reinstated(gold)
    log(manager, phrase("took back an exclusion of {member}", member=person))
