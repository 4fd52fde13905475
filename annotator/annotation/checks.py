"""Handing out check sheets, and keeping them from standing out.

A check's gold is final from the start, and nobody adjudicates it. So each follows a real sheet of the same
person: it is locked when that one is, and gets its feedback when that one does.
"""

import random
from collections import defaultdict

from django.db.models import QuerySet

from annotator.annotation.models import Round, Sheet
from annotator.documents.models import Document
from annotator.projects.models import Member


def leaders(sheets: QuerySet[Sheet]) -> dict[int, int]:
    """For each check among these, the real sheet that was dealt just before it, or else the first."""
    kept = sheets.filter(round__checks_each__gt=0, exclusion=None).exclude(state=Sheet.State.WITHDRAWN)
    queues, found = defaultdict(list), {}
    for pk, is_check, *queue in kept.order_by("pk").values_list("pk", "is_check", "member", "round", "layer"):
        queues[tuple(queue)].append((pk, is_check))
    for dealt in queues.values():
        leader = next((pk for pk, is_check in dealt if not is_check), None)
        for pk, is_check in dealt:
            if not is_check:
                leader = pk
            elif leader:
                found[pk] = leader
    return found


def checks_following(sheets: QuerySet[Sheet]) -> QuerySet[Sheet]:
    real = sheets.filter(round__checks_each__gt=0, is_check=False, state=Sheet.State.FINISHED)
    if not (ids := set(real.values_list("pk", flat=True))):
        return Sheet.objects.none()
    theirs = Sheet.objects.filter(member__in=real.values("member"), round__in=real.values("round"))
    return Sheet.objects.filter(pk__in=[check for check, leader in leaders(theirs).items() if leader in ids])


def is_unaided(round_: Round, document: int) -> bool:
    """Checks come without suggestions as often as real work does."""
    return random.Random(f"unaided {round_.seed} {document}").random() < round_.share_without_suggestions


def _unseen(round_: Round, member: Member) -> list[Document]:
    found = list(round_.check_documents.exclude(sheets__member=member).order_by("pk"))
    random.Random(f"checks {round_.seed} {member.pk}").shuffle(found)
    return found


def _sheets_on(round_: Round, documents: list[Document]) -> list[Sheet]:
    """Not saved, and nobody's yet."""
    pins = {(pin.document_id, pin.layer_id): pin for pin in round_.pins.filter(document__in=documents)}
    return [
        Sheet(
            round=round_,
            document=document,
            layer=layer,
            pin=pins.get((document.pk, layer.pk)),
            guidelines_version=round_.guidelines_version,
            with_suggestions=str(layer.pk) in round_.suggesters and not is_unaided(round_, document.pk),
            is_check=True,
        )
        for document in documents
        for layer in round_.layers.all()
        if not layer.is_pinned or (document.pk, layer.pk) in pins
    ]


def for_newcomer(round_: Round, member: Member) -> list[Sheet]:
    return _sheets_on(round_, _unseen(round_, member)[: round_.checks_each])


def due_from_pool(round_: Round, member: Member) -> list[Sheet]:
    """The sheets of a check, or none. Each of a person's turns is about equally likely to be one."""
    if not round_.checks_each:
        return []
    own = set(round_.sheets.filter(member=member).values_list("document", "is_check"))
    missing = round_.checks_each - sum(is_check for _document, is_check in own)
    places = dict(round_.vacancies.values_list("document", "places"))
    # Checks come before their last real document, as an empty pool offers nothing.
    turns_left = max(sum(places.values()) / max(len(round_.shares or ()), 1) - 1, 0)
    chance = random.Random(f"check {round_.seed} {member.pk} {len(own)}").random()
    if missing <= 0 or chance >= missing / (missing + turns_left):
        return []
    return _sheets_on(round_, _unseen(round_, member)[:1])
