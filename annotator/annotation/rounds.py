"""Writes to rounds: dealing sheets, reassigning them, and opening feedback."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _

from annotator.annotation import dealing
from annotator.annotation.history import record
from annotator.annotation.models import OPEN, Pin, Round, Sheet
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import nphrase, phrase
from annotator.documents.models import Document
from annotator.formats.checks import clean_name
from annotator.projects.models import Layer, Member, Project
from annotator.projects.services import give_pseudonyms, log, manage
from segmenters.text.words import Span


@dataclass
class Task:
    """One document in one layer, to be dealt. With what the round is to pin."""

    document: Document
    layer: Layer
    boundaries: list[int] | None = None
    scope: list[Span] | None = None
    words_in_scope: int | None = None

    @property
    def length(self) -> int:
        return self.document.length if self.scope is None else sum(end - start for start, end in self.scope)


def annotators_of(project: Project) -> QuerySet[Member]:
    return project.members.filter(is_annotator=True, user__isnull=False)


def _check_annotators(project: Project, people: Collection[Member]) -> None:
    if not set(people) <= set(annotators_of(project)):
        raise Refused(_("Only people with a login and the role annotator can be given sheets."))
    give_pseudonyms(project, people)


def check_new_round(project: Project, name: str, people: int, each: int) -> None:
    if project.rounds.filter(name=name).exists():
        raise Conflict(_('The project has a round "{name}" already.').format(name=name))
    if not 1 <= each <= people:
        raise Refused(
            _("Each document is to have {each} annotators, but the round has {people}.").format(
                each=each, people=people
            )
        )


@transaction.atomic
def deal_round(
    manager: Member,
    new: Round,
    tasks: Sequence[Task],
    people: Collection[Member],
    share_without_suggestions: float = 0,
) -> Round:
    """Save a round and give each of its documents to the same people in all its layers."""
    project = manage(manager)
    new.project, new.name = project, clean_name(new.name, _("A round's name"))
    each = new.annotators_each or 0
    check_new_round(project, new.name, len(people), each)
    _check_annotators(project, people)
    checksums = dict(project.documents.filter(corrections__isnull=False).values_list("pk", "checksum"))
    if any(
        checksums.get(task.document.pk, task.document.checksum) != task.document.checksum for task in tasks
    ):
        raise Conflict(
            _("A text was corrected while its sentences were read. Open the round again."), "stale"
        )
    new.save()
    new.layers.set({task.layer for task in tasks})

    lengths: dict[int, int] = defaultdict(int)
    for task in tasks:
        lengths[task.document.pk] += task.length
    had: dict[int, set[int]] = defaultdict(set)
    for document, member in Sheet.objects.filter(layer__in=new.layers.all()).values_list(
        "document", "member"
    ):
        had[document].add(member)
    teams = dealing.deal(lengths, [person.pk for person in people], each, new.seed, had)
    unaided = _random_share(sorted(lengths), share_without_suggestions, new.seed)

    pins = Pin.objects.bulk_create(
        Pin(
            round=new,
            document=task.document,
            layer=task.layer,
            boundaries=task.boundaries,
            scope=task.scope,
            words_in_scope=task.words_in_scope,
        )
        for task in tasks
        if task.layer.is_pinned
    )
    pin_of = {(pin.document, pin.layer): pin for pin in pins}
    Sheet.objects.bulk_create(
        Sheet(
            round=new,
            document=task.document,
            layer=task.layer,
            member_id=person,
            pin=pin_of.get((task.document, task.layer)),
            guidelines_version=new.guidelines_version,
            with_suggestions=str(task.layer.pk) in new.suggesters and task.document.pk not in unaided,
        )
        for task in tasks
        for person in teams[task.document.pk]
    )
    log(
        manager,
        nphrase(
            "opened the round {round} with {count} document",
            "opened the round {round} with {count} documents",
            len(lengths),
            round=new,
        ),
    )
    return new


def _random_share(documents: list[int], share: float, seed: int) -> set[int]:
    # Its own stream, so that the draw is independent of the sample of documents that used this seed.
    draw = random.Random(f"without suggestions {seed}")
    return set(draw.sample(documents, round(share * len(documents))))


@transaction.atomic
def reassign(
    manager: Member, round_: Round, leaver: Member, people: Collection[Member]
) -> Mapping[str, list[Sheet]]:
    """Give a person's unfinished sheets to others, who start afresh. Returns the moved and the left."""
    project = manage(manager)
    _check_annotators(project, people)
    by_document: dict[Document, list[Sheet]] = defaultdict(list)
    for sheet in round_.sheets.filter(member=leaver, state__in=OPEN).select_related("document"):
        by_document[sheet.document].append(sheet)
    dealer = dealing.Dealer([person.pk for person in people], [document.length for document in by_document])
    remaining = round_.sheets.filter(state__in=OPEN).order_by().values_list("member")
    dealer.load.update(dict(remaining.annotate(length=Sum("document__length"))))

    outcome: dict[str, list[Sheet]] = {"moved": [], "left": []}
    for document in sorted(by_document, key=lambda document: -document.length):
        locked(document)
        sheets = [sheet for sheet in map(locked, by_document[document]) if sheet.is_open]
        others = document.sheets.filter(layer__in=[sheet.layer_id for sheet in sheets], round__gte=round_.pk)
        present = sorted({leaver.pk, *others.values_list("member", flat=True)})
        successors = dealer.deal(document.length, 1, present)
        outcome["moved" if successors else "left"] += sheets
        for sheet in sheets if successors else []:
            sheet.state = Sheet.State.WITHDRAWN
            record(sheet, manager, phrase("withdrew the sheet and gave the document to someone else"))
            kept = ("round_id", "document_id", "layer_id", "pin_id", "guidelines_version", "with_suggestions")
            Sheet.objects.create(member_id=successors[0], **{field: getattr(sheet, field) for field in kept})
    log(
        manager,
        nphrase(
            "reassigned {count} sheet of {member} in {round}",
            "reassigned {count} sheets of {member} in {round}",
            len(outcome["moved"]),
            member=leaver,
            round=round_,
        ),
    )
    return outcome


@transaction.atomic
def set_feedback(manager: Member, round_: Round, is_open: bool) -> None:
    manage(manager)
    Round.objects.filter(pk=round_.pk).update(feedback_open=is_open)
    if is_open:
        log(manager, phrase("opened the feedback of {round}", round=round_))
    else:
        log(manager, phrase("closed the feedback of {round}", round=round_))
