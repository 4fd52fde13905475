"""A pool: each person takes the next document, until every document has its number of sheets.

Whoever takes or returns one locks the round and then the document, so no place is given twice.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.annotation import checks, history, rounds
from annotator.annotation.blindness import vacancies_for
from annotator.annotation.models import OPEN, Change, Round, Sheet, Vacancy
from annotator.annotation.queries import awaiting_pass
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.projects.models import Member, Role


def _free_for(member: Member) -> QuerySet[Vacancy]:
    if not rounds.annotators_of(member.project).filter(pk=member.pk).exists():
        return Vacancy.objects.none()
    barred = member.project.rounds.filter(layers__in=list(awaiting_pass(member)))
    return vacancies_for(member).exclude(round__in=barred)


def held_by(member: Member) -> QuerySet[Sheet]:
    return member.sheets.filter(state__in=OPEN, taken_at__isnull=False)


def pools_for(member: Member) -> QuerySet[Round]:
    """Those from which this person can take a document now. Nobody holds two of one pool."""
    holding = held_by(member).values("round")
    has_one = Exists(_free_for(member).filter(round=OuterRef("pk")))
    return member.project.rounds.filter(has_one, is_pool=True).exclude(pk__in=holding)


def _fill(member: Member, round_: Round, vacancy: Vacancy) -> Sheet:
    given = {name: getattr(vacancy, name) for name in ("pin_id", "alone", "with_suggestions")}
    sheet, is_new = round_.sheets.get_or_create(
        defaults={**given, "guidelines_version": round_.guidelines_version, "taken_at": timezone.now()},
        document_id=vacancy.document_id,
        layer_id=vacancy.layer_id,
        member=member,
    )
    if not is_new:  # it had gone back, and they go on where they left off
        sheet = locked(sheet)
        sheet.state, sheet.taken_at = Sheet.State.BEGUN, timezone.now()
        sheet.save(update_fields=["taken_at"])
        history.record(sheet, member, phrase("took the sheet from the pool again"))
    if vacancy.places > 1:
        Vacancy.objects.filter(pk=vacancy.pk).update(places=F("places") - 1)
    else:
        vacancy.delete()
    return sheet


def take(member: Member, round_: Round) -> list[Sheet]:
    """The sheets of their next document, or of the one that they hold. Empty if none is left for them."""
    member.require(Role.ANNOTATOR)
    with atomic_in_turn():
        round_ = locked(round_)
        if held := list(held_by(member).filter(round=round_)):
            return held
        free = _free_for(member).filter(round=round_).order_by("turn", "pk")
        had = round_.sheets.filter(member=member).values("document")
        if round_.closed_at or (first := free.exclude(document__in=had).first() or free.first()) is None:
            return []
        if due := checks.due_from_pool(round_, member):
            locked(due[0].document)
            for sheet in due:
                sheet.member, sheet.taken_at = member, timezone.now()
                sheet.save()
            return due
        document = locked(first.document)
        return [_fill(member, round_, vacancy) for vacancy in free.filter(document=document)]


def add_places(sheets: Iterable[Sheet]) -> None:
    """One more sheet is wanted for each of these, before all others. Call with their documents locked."""
    for sheet in sheets:
        task = {name: getattr(sheet, name) for name in ("round_id", "document_id", "layer_id")}
        if not Vacancy.objects.filter(**task).update(places=F("places") + 1, turn=0):
            kept = {name: getattr(sheet, name) for name in ("pin_id", "alone", "with_suggestions")}
            Vacancy.objects.create(**task, **kept, places=1)


def put_back(sheets: Sequence[Sheet], member: Member | None) -> None:
    """Call with the round, the documents and these open sheets locked."""
    history.withdraw([sheet.pk for sheet in sheets], member, phrase("put the sheet back into the pool"))
    add_places(sheet for sheet in sheets if not sheet.is_check)


def _locked_with_siblings(sheet: Sheet) -> list[Sheet]:
    """Its owner's open sheets on the document, in all layers of the round."""
    locked(sheet.round)
    locked(Document(pk=sheet.document_id))
    same = Sheet.objects.filter(round=sheet.round_id, document=sheet.document_id, member=sheet.member_id)
    return list(same.filter(state__in=OPEN, taken_at__isnull=False).select_for_update(no_key=True))


def give_back(member: Member, sheet: Sheet) -> None:
    member.require(Role.ANNOTATOR)
    if sheet.member_id != member.pk or sheet.taken_at is None:
        raise Conflict(_("Only a document that you took from a pool can be given back."))
    with atomic_in_turn():
        if not locked(sheet.round).closed_at:
            put_back(_locked_with_siblings(sheet), member)


def _abandoned(round_: Round) -> QuerySet[Sheet]:
    since = timezone.now() - timedelta(days=round_.return_after_days)
    siblings = {f"sheet__{name}": OuterRef(name) for name in ("round", "document", "member")}
    changed = Exists(Change.objects.filter(created_at__gte=since, **siblings))
    return round_.sheets.filter(~Q(changed), state__in=OPEN, taken_at__lt=since)


def return_abandoned() -> None:
    """One of the worker's chores."""
    for round_ in Round.objects.filter(is_pool=True, closed_at=None):
        for sheet in _abandoned(round_).select_related("document"):
            with atomic_in_turn():
                sheets = _locked_with_siblings(sheet)
                if _abandoned(round_).filter(pk=sheet.pk, round__closed_at=None).exists():
                    put_back(sheets, None)
                    text = phrase(
                        "{document} lay untouched for too long, and went back to the pool of {round}.",
                        document=sheet.document,
                        round=round_,
                    )
                    rounds.tell(round_, [sheet.member_id], text)
