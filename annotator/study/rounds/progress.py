"""How far a round has come, and who is behind."""

import datetime
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.annotation.blindness import Sight
from annotator.annotation.models import OPEN, Round, Sheet, Vacancy
from annotator.annotation.rounds import WORDS, annotators_of, shares_of
from annotator.curation.models import Gold
from annotator.curation.worklist import visible_golds
from annotator.documents.models import Document
from annotator.projects.models import Member, Project

# Someone is behind once the time that has passed exceeds the work that is done by this share of the whole.
SLACK = 0.2

_COUNTED = [*OPEN, Sheet.State.FINISHED]
_FINISHED = Q(state=Sheet.State.FINISHED)


def rounds_with_progress(project: Project) -> QuerySet[Round]:
    """Each with its sheets in `total`, of which some are `finished` and some wait `in_pool`."""
    places = Vacancy.objects.filter(round=OuterRef("pk")).values("round").annotate(all=Sum("places"))
    return (
        project.rounds.prefetch_related("layers")
        .annotate(
            in_pool=Coalesce(Subquery(places.values("all")), 0),
            finished=Count("sheets", filter=Q(sheets__state=Sheet.State.FINISHED)),
            total=Count("sheets", filter=Q(sheets__state__in=_COUNTED)) + F("in_pool"),
        )
        .order_by("id")
    )


def _visible(sight: Sight, rows: Any) -> QuerySet[Any]:
    """That a document was dealt in a scoped layer, and how much of it, tells what its gold holds."""
    return rows.exclude(document__in=sight.hidden, pin__words_in_scope__isnull=False)


@dataclass
class Standing:
    """One person in one round."""

    member: Member
    takes_part: bool
    total: int = 0  # sheets
    finished: int = 0
    begun: int = 0
    words: int = 0  # in a pool, what their share comes to
    words_finished: int = 0
    words_behind: int = 0  # of an even pace up to the deadline; 0 within the slack


def time_passed(deadline: datetime.date, since: float) -> float:
    """From 0 to 1. A deadline ends with its day."""
    end = timezone.make_aware(datetime.datetime.combine(deadline, datetime.time.max)).timestamp()
    return min(1, (timezone.now().timestamp() - since) / (end - since)) if end > since else 1


def by_person(sight: Sight, round_: Round) -> list[Standing]:
    shares, sheets = shares_of(round_), _visible(sight, round_.sheets).order_by()
    if round_.is_pool:  # whoever is no annotator any more can take nothing
        able = annotators_of(round_.project).filter(pk__in=shares).values_list("pk", flat=True)
        shares = {person: shares[person] for person in able}
    counts = sheets.values("member").annotate(
        total=Count("id", filter=Q(state__in=_COUNTED)),
        finished=Count("id", filter=_FINISHED),
        begun=Count("id", filter=Q(state=Sheet.State.BEGUN)),
        words=Sum(WORDS, filter=Q(state__in=_COUNTED), default=0),
        words_finished=Sum(WORDS, filter=_FINISHED, default=0),
    )
    rows = {row.pop("member"): row for row in counts}
    members = Member.objects.filter(pk__in={*rows, *shares})
    people = [Standing(one, one.pk in shares, **rows.get(one.pk, {})) for one in members]
    pooled = _visible(sight, round_.vacancies).aggregate(words=Sum(WORDS * F("places"), default=0))["words"]
    if pooled:
        to_share = pooled + sum(one.words for one in people if one.takes_part)
        whole = sum(share.weight for share in shares.values())
        for one in (one for one in people if one.takes_part):
            one.words = max(one.words, round(to_share * shares[one.member.pk].weight / whole))
    for one in people if round_.deadline and not round_.closed_at else []:
        assert round_.deadline
        since = shares[one.member.pk].since if one.takes_part else round_.created_at.timestamp()
        passed = time_passed(round_.deadline, since)
        lag = passed * one.words - one.words_finished
        one.words_behind = round(lag) if lag > (SLACK * one.words if passed < 1 else 0) else 0
    return people


def documents_of(sight: Sight, round_: Round) -> list[int]:
    """The round's documents, the least advanced first."""
    names, waiting = {}, defaultdict[int, int](int)
    sheets = _visible(sight, round_.sheets).order_by().values_list("document", "document__name")
    pooled = _visible(sight, round_.vacancies).values_list("document", "document__name", "places")
    for document, name, count in [*sheets.annotate(count=Count("id", filter=Q(state__in=OPEN))), *pooled]:
        names[document] = name
        waiting[document] += count
    return sorted(names, key=lambda document: (-waiting[document], names[document]))


def grid(sight: Sight, round_: Round, documents: list[int], people: list[Standing]) -> list[dict[str, Any]]:
    """A row for each of these documents in each layer, with a sheet or None for each person."""
    sheets: dict[tuple[int, int], dict[int, Sheet]] = defaultdict(dict)
    for sheet in _visible(sight, round_.sheets).filter(document__in=documents):
        sheets[sheet.document_id, sheet.layer_id][sheet.member_id] = sheet
    vacancies = _visible(sight, round_.vacancies).filter(document__in=documents)
    places = {(one.document_id, one.layer_id): one.places for one in vacancies}
    golds = {
        (one.document_id, one.layer_id): one for one in visible_golds(sight).filter(document__in=documents)
    }
    closed = Gold.objects.filter(document__in=documents).values_list("document", "layer", "closed_rounds")
    not_waiting = {(document, layer) for document, layer, rounds in closed if round_.pk in rounds}
    named, rows = Document.objects.only("name").in_bulk(documents), []
    for document, layer in ((document, layer) for document in documents for layer in round_.layers.all()):
        if (task := (document, layer.pk)) not in sheets and task not in places:
            continue
        own = sheets[task].values()
        waits = (task in places or any(sheet.is_open for sheet in own)) and task not in not_waiting
        row = {"document": named[document], "layer": layer, "places": places.get(task), "waits": waits}
        row |= {
            "cells": [(one.member, sheets[task].get(one.member.pk)) for one in people],
            "gold": golds.get(task),
            "is_hidden": document in sight.hidden,
            "can_go_on": waits and any(one.state == Sheet.State.FINISHED and one.counts for one in own),
        }
        rows.append(row)
    return rows
