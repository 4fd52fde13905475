"""How far a round has come."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from annotator.annotation.blindness import glance
from annotator.annotation.models import OPEN, Round, Sheet
from annotator.curation.models import Gold
from annotator.curation.worklist import visible_golds
from annotator.projects.models import Member, Project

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


def by_person(round_: Round) -> QuerySet[Any, Any]:
    return (
        round_.sheets.filter(state__in=_COUNTED)
        .values("member", "member__name")
        .annotate(
            total=Count("id"),
            finished=Count("id", filter=_FINISHED),
            begun=Count("id", filter=Q(state=Sheet.State.BEGUN)),
            words=Sum("document__word_count"),
            words_finished=Sum("document__word_count", filter=_FINISHED, default=0),
        )
        .order_by("member__name")
    )


def tasks_of(round_: Round) -> QuerySet[Any, Any]:
    """Each document and layer of the round, the least advanced first."""
    tasks = round_.sheets.values_list("document", "layer")
    return tasks.annotate(waiting=Count("id", filter=Q(state__in=OPEN))).order_by(
        "-waiting", "document__name", "layer_id"
    )


def by_document(member: Member, round_: Round, tasks: list[tuple[int, int, int]]) -> list[dict[str, Any]]:
    documents = {document for document, _, _ in tasks}
    sheets = defaultdict(list)
    for sheet in round_.sheets.filter(document__in=documents).select_related("document", "layer", "member"):
        sheets[sheet.document_id, sheet.layer_id].append(sheet)
    golds = {
        (gold.document_id, gold.layer_id): gold
        for gold in visible_golds(glance(member)).filter(document__in=documents)
    }
    closed = Gold.objects.filter(document__in=documents).values_list("document", "layer", "closed_rounds")
    not_waiting = {(document, layer) for document, layer, rounds in closed if round_.pk in rounds}
    return [
        {
            "sheets": sheets[document, layer],
            "gold": golds.get((document, layer)),
            "can_go_on": waiting
            and (document, layer) not in not_waiting
            and any(sheet.state == Sheet.State.FINISHED for sheet in sheets[document, layer]),
        }
        for document, layer, waiting in tasks
    ]
