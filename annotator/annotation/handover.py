"""Moving a round's unfinished work from one person to another. The successor always starts afresh."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation import checks, dealing, history, pool, rounds
from annotator.annotation.models import COUNTING, OPEN, Round, Sheet
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict
from annotator.core.id_sets import among, insert_like
from annotator.core.phrases import nphrase, phrase
from annotator.documents.models import Document
from annotator.projects.models import Member
from annotator.projects.services import log, manage

_KEPT = ("document_id", "layer_id", "pin_id", "guidelines_version", "with_suggestions", "alone", "is_check")
_TO_SOMEONE_ELSE = phrase("withdrew the sheet and gave the document to someone else")


def locked_sheets(sheets: QuerySet[Sheet]) -> list[Sheet]:
    """Locked together with their documents, in two queries."""
    documents = Document.objects.filter(pk__in=sheets.values("document")).order_by("pk")
    list(documents.select_for_update(no_key=True).values_list("pk"))
    return list(sheets.select_for_update(no_key=True, of=["self"]))


def _by_document(sheets: Iterable[Sheet]) -> dict[int, list[Sheet]]:
    found = defaultdict(list)
    for sheet in sheets:
        found[sheet.document_id].append(sheet)
    return found


def _holders(round_: Round, documents: Iterable[int]) -> dict[int, set[int]]:
    """Who cannot be given a document: they have it in this round, or in a later one."""
    sheets = Sheet.objects.filter(
        document__in=among(documents), layer__in=round_.layers.all(), round__gte=round_.pk
    )
    found = defaultdict(set)
    for document, member in sheets.order_by().values_list("document", "member"):
        found[document].add(member)
    return found


def _lengths(sheets: Sequence[Sheet]) -> dict[int, int]:
    lengths: dict[int, int] = defaultdict(int)
    rows = Sheet.objects.filter(pk__in=among(sheet.pk for sheet in sheets)).order_by()
    for document, words in rows.values_list("document", rounds.WORDS):
        lengths[document] += words
    return lengths


def _succeed(round_: Round, successions: Sequence[tuple[Sheet, int]]) -> None:
    rows = [(*(getattr(sheet, name) for name in _KEPT), person) for sheet, person in successions]
    insert_like(Sheet(round=round_), [*_KEPT, "member_id"], rows)


def deal_again(round_: Round, sheets: Sequence[Sheet], people: Collection[int]) -> list[Sheet]:
    """Give these people a new sheet for each of one person's. Returns those for which somebody was free.

    Call with the project, the round and the documents locked. The old sheets stay as they are.
    """
    rounds.require_running(round_)
    rounds.admit(round_, people)
    shares, by_document, lengths = rounds.shares_of(round_), _by_document(sheets), _lengths(sheets)
    offered = {person: shares.get(person) or rounds.new_share() for person in people}
    dealer = dealing.Dealer({person: share.weight for person, share in offered.items()}, lengths.values())
    dealer.load.update(rounds.words_left(round_))
    holders = _holders(round_, by_document)
    successions = [
        (sheet, successor)
        for document in dealing.longest_first(lengths)
        for successor in dealer.deal(lengths[document], 1, sorted(holders[document]))
        for sheet in by_document[document]
    ]
    _succeed(round_, successions)
    successors = {person: offered[person] for _sheet, person in successions}
    rounds.set_shares(round_, shares | successors)
    rounds.tell(round_, successors, phrase("You have further documents in {round}.", round=round_))
    return [sheet for sheet, _person in successions]


def leave(round_: Round, leaver: Member) -> None:
    """Call with the round locked. They get no further documents in it."""
    shares = rounds.shares_of(round_)
    shares.pop(leaver.pk, None)
    rounds.set_shares(round_, shares)


def reassign(
    manager: Member, round_: Round, leaver: Member, people: Collection[Member]
) -> Mapping[str, list[Sheet]]:
    """Give a person's unfinished sheets to others. Returns the moved and the left."""
    with atomic_in_turn():
        manage(manager)
        round_ = locked(round_)
        sheets = locked_sheets(round_.sheets.filter(member=leaver, state__in=OPEN))
        real = [sheet for sheet in sheets if not sheet.is_check]
        moved = deal_again(round_, real, {person.pk for person in people}) if real else []
        gone = {sheet.pk for sheet in moved}
        left = [sheet for sheet in real if sheet.pk not in gone]
        if not left:  # check documents need no successor
            gone = {sheet.pk for sheet in sheets}
            leave(round_, leaver)
        history.withdraw(gone, manager, _TO_SOMEONE_ELSE)
        text = nphrase(
            "reassigned {count} sheet of {member} in {round}",
            "reassigned {count} sheets of {member} in {round}",
            len(moved),
            member=leaver,
            round=round_,
        )
        log(manager, text)
    return {"moved": moved, "left": left}


def _untouched(round_: Round, newcomer: Member) -> dict[int, list[tuple[int, int]]]:
    """By member id, the documents that they have not opened in any layer, each with its words."""
    words: dict[tuple[int, int], int] = defaultdict(int)
    touched = set()
    rows = round_.sheets.filter(COUNTING).values_list(
        "member", "document", "state", "revision", "opened_at", rounds.WORDS
    )
    for member, document, state, revision, opened_at, count in rows:
        words[member, document] += count
        if state != Sheet.State.WAITING or revision or opened_at:
            touched.add((member, document))
    own = newcomer.sheets.filter(layer__in=round_.layers.all(), round__gte=round_.pk)
    had = set(own.values_list("document", flat=True))
    found = defaultdict(list)
    for member, document in random.Random(round_.seed).sample(sorted(words), len(words)):
        if (member, document) not in touched and document not in had:
            found[member].append((document, words[member, document]))
    return found


def _relief(round_: Round, newcomer: Member, weight: float) -> dict[int, int]:
    """The documents that a newcomer takes over, each from whoever has most left for their share."""
    spare, left = _untouched(round_, newcomer), rounds.words_left(round_)
    weights = {person: share.weight for person, share in rounds.shares_of(round_).items()}
    own, taken = left.get(newcomer.pk, 0), dict[int, int]()
    while givers := [person for person, documents in spare.items() if documents]:
        giver = max(givers, key=lambda person: left[person] / weights.get(person, 1))
        document, words = spare[giver].pop()
        evens_out = (own + words / 2) / weight < (left[giver] - words / 2) / weights.get(giver, 1)
        if evens_out and document not in taken:
            taken[document] = giver
            own, left[giver] = own + words, left[giver] - words
    return taken


def _with_known_answers(round_: Round, newcomer: Member, taken_over: list[Sheet]) -> list[Sheet]:
    """All of a practice round, or else the checks: by name, so that the sheets' ids do not tell which."""
    if round_.is_practice:
        others = round_.sheets.exclude(document__in=round_.sheets.filter(member=newcomer).values("document"))
        return list({(sheet.document_id, sheet.layer_id): sheet for sheet in others}.values())
    sheets = taken_over + (checks.for_newcomer(round_, newcomer) if taken_over else [])
    documents = Document.objects.filter(pk__in=among(sheet.document_id for sheet in sheets))
    names = dict(documents.values_list("pk", "name"))
    return sorted(sheets, key=lambda sheet: (names[sheet.document_id], sheet.layer_id))


def add_person(manager: Member, round_: Round, newcomer: Member, weight: float = 1) -> int:
    """Returns how many documents they take over from the others. From a pool they take their own."""
    relief = {} if round_.is_pool else _relief(round_, newcomer, weight)  # before the lock
    with atomic_in_turn():
        manage(manager)
        rounds.require_running(round_ := locked(round_))
        rounds.admit(round_, [newcomer.pk])
        if newcomer.pk in (shares := rounds.shares_of(round_)):
            raise Conflict(_("{member} takes part in this round already.").format(member=newcomer))
        unopened = round_.sheets.filter(COUNTING, state=Sheet.State.WAITING, revision=0, opened_at=None)
        offered = unopened.filter(document__in=among(relief)).values_list("pk", "document", "member")
        ids = [pk for pk, document, member in offered if relief[document] == member]
        sheets = locked_sheets(unopened.filter(pk__in=among(ids)))
        given = _with_known_answers(round_, newcomer, sheets)
        _succeed(round_, [(sheet, newcomer.pk) for sheet in given])
        history.withdraw([sheet.pk for sheet in sheets], manager, _TO_SOMEONE_ELSE)
        rounds.set_shares(round_, {**shares, newcomer.pk: rounds.new_share(weight)})
        rounds.announce(round_, [newcomer.pk])
        log(manager, phrase("added {member} to the round {round}", member=newcomer, round=round_))
    return len(_by_document(sheets))


def remove_from_pool(manager: Member, round_: Round, leaver: Member) -> None:
    """Their unfinished sheets go back, and they take no more."""
    with atomic_in_turn():
        manage(manager)
        leave(round_ := locked(round_), leaver)
        sheets = locked_sheets(round_.sheets.filter(member=leaver, state__in=OPEN))
        pool.put_back(sheets, manager)
        log(manager, phrase("took {member} out of the round {round}", member=leaver, round=round_))
