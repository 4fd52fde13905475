"""Writes to rounds: storing what was dealt, and a round's settings."""

import datetime
import json
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.annotation import dealing
from annotator.annotation.models import OPEN, Pin, Round, Share, Sheet, Vacancy
from annotator.annotation.notices import notify
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.id_sets import insert_like
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.formats.checks import clean_name
from annotator.projects.models import Layer, Member, Project
from annotator.projects.services import give_pseudonyms, log, manage
from segmenters.text.words import Span

WORDS = Coalesce("pin__words_in_scope", "document__word_count")  # what a sheet or a vacancy asks to read


@dataclass
class Task:
    """One document in one layer, to be dealt. With what the round is to pin."""

    document: Document
    layer: Layer
    boundaries: list[int] | None = None
    scope: list[Span] | None = None
    words_in_scope: int | None = None  # until the scope is pinned, an estimate

    @property
    def words(self) -> int:
        return self.document.word_count if self.words_in_scope is None else self.words_in_scope


@dataclass
class Deal:
    """Who gets what, by document id."""

    teams: dict[int, list[int]]  # member ids
    pooled: dict[int, int] = field(default_factory=dict)  # places, in the order in which they are taken
    alone: set[int] = field(default_factory=set)  # for which one annotator is asked
    unaided: set[int] = field(default_factory=set)  # without suggestions
    checks: set[int] = field(default_factory=set)


def annotators_of(project: Project) -> QuerySet[Member]:
    people = project.members.filter(is_annotator=True, user__isnull=False)
    return people.exclude(exclusions__whole_person=True).exclude(exclusions__whole_person=True)


def check_annotators(project: Project, people: Collection[int]) -> list[Member]:
    found = list(annotators_of(project).filter(pk__in=people))
    if len(found) != len(set(people)):
        raise Refused(_("Only people with a login and the role annotator can be given sheets."))
    return found


def check_name(project: Project, name: str, own: int | None = None) -> str:
    name = clean_name(name, _("A round's name"))
    if project.rounds.filter(name=name).exclude(pk=own or 0).exists():
        raise Conflict(_('The project has a round "{name}" already.').format(name=name))
    return name


def check_deadline(deadline: datetime.date | None) -> None:
    if deadline and deadline < timezone.localdate():
        raise Refused(_("The deadline lies in the past."))


def require_running(round_: Round) -> None:
    if round_.is_imported:
        raise Conflict(_("This round was imported. Open a new one to deal documents."))
    if round_.closed_at:
        raise Conflict(_("This round is closed. Open a new one to deal documents."))


def new_share(weight: float = 1) -> Share:
    return Share(weight, timezone.now().timestamp())


def shares_of(round_: Round) -> dict[int, Share]:
    """Who takes part, by member id. In a round that does not say: all who have had no sheet taken away."""
    if round_.shares is not None:
        return dict(round_.shares)
    left = round_.sheets.filter(state=Sheet.State.WITHDRAWN).values("member")
    people = round_.sheets.exclude(member__in=left).order_by().values_list("member", flat=True).distinct()
    return dict.fromkeys(people, Share(1, round_.created_at.timestamp()))


def set_shares(round_: Round, shares: Mapping[int, Share]) -> None:
    """Call with the round locked."""
    round_.shares = dict(shares)
    round_.save(update_fields=["shares"])


def words_left(round_: Round) -> dict[int, int]:
    """In each person's unfinished sheets."""
    unfinished = round_.sheets.filter(state__in=OPEN).order_by()
    return dict(unfinished.values_list("member").annotate(words=Sum(WORDS)))


def lengths_of(tasks: Sequence[Task]) -> Counter[int]:
    lengths: Counter[int] = Counter()
    for task in tasks:
        lengths[task.document.pk] += task.words
    return lengths


def work_out_deal(
    round_: Round, tasks: Sequence[Task], shares: Mapping[int, float], strata: Mapping[int, str]
) -> Deal:
    """A document goes to the same people in all its layers. It writes nothing, so a preview shows it too."""
    lengths, seed = lengths_of(tasks), round_.seed
    documents = sorted(lengths)
    # Each draw has its own stream, so that it is independent of the sample of documents with this seed.
    doubled = dealing.in_proportion(documents, strata, f"double-coded {seed}")
    alone = set(doubled[max(1, round(round_.double_share * len(documents))) :])
    draw = random.Random(f"without suggestions {seed}")
    unaided = set(draw.sample(documents, round(round_.share_without_suggestions * len(documents))))
    places = {document: 1 if document in alone else round_.annotators_each or 1 for document in documents}
    if round_.is_pool:
        turns = dealing.in_proportion(documents, strata, f"pool {seed}")
        return Deal({}, {document: places[document] for document in turns}, alone, unaided)

    had: dict[int, set[int]] = defaultdict(set)
    earlier = Sheet.objects.filter(layer__in={task.layer for task in tasks}).order_by()
    for document, member in earlier.values_list("document", "member"):
        had[document].add(member)
    dealer = dealing.Dealer(shares, lengths.values(), seed)
    dealer.load.update(words_left(round_) if round_.pk else {})
    # Single documents come last: they have no pairs to mind, and even out the rest.
    teams = {
        one: dealer.deal(lengths[one], places[one], avoid=had.get(one, ()), stratum=strata.get(one))
        for one in sorted(dealing.longest_first(lengths), key=alone.__contains__)
    }
    return Deal(teams, {}, alone, unaided)


def _store_pins(round_: Round, tasks: Sequence[Task]) -> dict[tuple[int, int], int]:
    """Their ids, by document and layer."""

    def as_json(value: object) -> str | None:
        return None if value is None else json.dumps(value)

    rows = [
        (task.document.pk, task.layer.pk, as_json(task.boundaries), as_json(task.scope), task.words_in_scope)
        for task in tasks
        if task.layer.is_pinned
    ]
    insert_like(Pin(round=round_), ["document_id", "layer_id", "boundaries", "scope", "words_in_scope"], rows)
    stored = round_.pins.values_list("pk", "document", "layer")
    return {(document, layer): pk for pk, document, layer in stored}


def add_tasks(round_: Round, tasks: Sequence[Task], deal: Deal) -> None:
    """The one place where a round gets its pins, sheets and vacancies. Call with the project locked."""
    corrected = round_.project.documents.filter(corrections__isnull=False)
    checksums = dict(corrected.values_list("pk", "checksum"))
    if any(checksums.get(one.document.pk, one.document.checksum) != one.document.checksum for one in tasks):
        raise Conflict(
            _("A text was corrected while its sentences were read. Open the round again."), "stale"
        )
    tasks = sorted(tasks, key=lambda task: task.document.name)
    pins = _store_pins(round_, tasks)
    turns = {document: turn for turn, document in enumerate(deal.pooled, 1)}
    sheets, vacancies = [], []
    for task in tasks:
        document, layer = task.document.pk, task.layer.pk
        aided = str(layer) in round_.suggesters and document not in deal.unaided
        shared = (document, layer, pins.get((document, layer)), document in deal.alone, aided)
        sheets += [(*shared, person, document in deal.checks) for person in deal.teams.get(document, ())]
        if document in deal.pooled:
            vacancies.append((*shared, deal.pooled[document], turns[document]))
    columns = ["document_id", "layer_id", "pin_id", "alone", "with_suggestions"]
    sheet = Sheet(round=round_, guidelines_version=round_.guidelines_version)
    insert_like(sheet, [*columns, "member_id", "is_check"], sheets)
    round_.check_documents.add(*deal.checks.intersection(task.document.pk for task in tasks))
    insert_like(Vacancy(round=round_), [*columns, "places", "turn"], vacancies)


def tell(round_: Round, people: Collection[int], text: str) -> None:
    """A notice that leads to their queue."""
    notify(Member.objects.filter(pk__in=people), text, reverse("queue", args=[round_.project_id]))


def admit(round_: Round, people: Collection[int]) -> list[Member]:
    """Call with the project locked, before these people get sheets."""
    members = check_annotators(round_.project, people)
    give_pseudonyms(round_.project, members)
    return members


def announce(round_: Round, people: Collection[int]) -> None:
    text = phrase("You take part in the round {round}.", round=round_)
    if round_.deadline:
        text = phrase("You take part in the round {round}, due on {day}.", round=round_, day=round_.deadline)
    tell(round_, people, text)


@transaction.atomic
def change_round(manager: Member, round_: Round, name: str, deadline: datetime.date | None) -> Round:
    project, round_ = manage(manager), locked(round_)
    name = check_name(project, name, round_.pk)
    if name != round_.name:
        log(manager, phrase("renamed the round {round} to {name}", round=round_, name=name))
        round_.name = name
    if deadline != round_.deadline:
        check_deadline(deadline)
        if deadline:
            log(manager, phrase("set the deadline of {round} to {day}", round=round_, day=deadline))
            text = phrase("The round {round} is due on {day}.", round=round_, day=deadline)
            tell(round_, [] if round_.closed_at else shares_of(round_), text)
        else:
            log(manager, phrase("removed the deadline of {round}", round=round_))
        round_.deadline = deadline
    round_.save(update_fields=["name", "deadline"])
    return round_


@transaction.atomic
def set_feedback(manager: Member, round_: Round, is_open: bool) -> None:
    manage(manager)
    Round.objects.filter(pk=round_.pk).update(feedback_open=is_open)
    if is_open:
        log(manager, phrase("opened the feedback of {round}", round=round_))
    else:
        log(manager, phrase("closed the feedback of {round}", round=round_))
