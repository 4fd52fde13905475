"""How far a round has come."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotator.annotation.blindness import Sight
from annotator.annotation.models import OPEN, Round, Sheet
from annotator.curation.models import Gold
from annotator.curation.worklist import visible_golds
from annotator.projects.models import Project

_COUNTED = [*OPEN, Sheet.State.FINISHED]
_FINISHED = Q(state=Sheet.State.FINISHED)


def rounds_with_progress(project: Project) -> QuerySet[Round]:
    return (
        project.rounds.prefetch_related("layers")
        .annotate(
            total=Count("sheets", filter=Q(sheets__state__in=_COUNTED)),
            finished=Count("sheets", filter=Q(sheets__state=Sheet.State.FINISHED)),
        )
        .order_by("id")
    )


def _visible_sheets(sight: Sight, round_: Round) -> QuerySet[Sheet]:
    """That a document was dealt in a scoped layer, and how much of it, tells what its gold holds."""
    return round_.sheets.exclude(document__in=sight.hidden, pin__words_in_scope__isnull=False)


def by_person(sight: Sight, round_: Round) -> QuerySet[Any, Any]:
    words = Coalesce("pin__words_in_scope", "document__word_count")
    return (
        _visible_sheets(sight, round_)
        .filter(state__in=_COUNTED)
        .values("member", "member__name")
        .annotate(
            total=Count("id"),
            finished=Count("id", filter=_FINISHED),
            begun=Count("id", filter=Q(state=Sheet.State.BEGUN)),
            words=Sum(words),
            words_finished=Sum(words, filter=_FINISHED, default=0),
        )
        .order_by("member__name")
    )


def tasks_of(sight: Sight, round_: Round) -> QuerySet[Any, Any]:
    """Each document and layer of the round, the least advanced first."""
    tasks = _visible_sheets(sight, round_).values_list("document", "layer")
    return tasks.annotate(waiting=Count("id", filter=Q(state__in=OPEN))).order_by(
        "-waiting", "document__name", "layer_id"
    )


def still_taking_part(round_: Round) -> list[int]:
    """The round's people, without those who have had a sheet taken away."""
    withdrawn = round_.sheets.filter(state=Sheet.State.WITHDRAWN).values("member")
    return list(
        round_.sheets.exclude(member__in=withdrawn).order_by().values_list("member", flat=True).distinct()
    )


def by_document(sight: Sight, round_: Round, tasks: list[tuple[int, int, int]]) -> list[dict[str, Any]]:
    documents = {document for document, _, _ in tasks}
    sheets = defaultdict(list)
    for sheet in round_.sheets.filter(document__in=documents).select_related("document", "layer", "member"):
        sheets[sheet.document_id, sheet.layer_id].append(sheet)
    golds = {
        (gold.document_id, gold.layer_id): gold
        for gold in visible_golds(sight).filter(document__in=documents)
    }
    closed = Gold.objects.filter(document__in=documents).values_list("document", "layer", "closed_rounds")
    not_waiting = {(document, layer) for document, layer, rounds in closed if round_.pk in rounds}
    return [
        {
            "sheets": sheets[document, layer],
            "gold": golds.get((document, layer)),
            "waits": waiting and (document, layer) not in not_waiting,
            "can_go_on": waiting
            and (document, layer) not in not_waiting
            and any(sheet.state == Sheet.State.FINISHED for sheet in sheets[document, layer]),
        }
        for document, layer, waiting in tasks
    ]
