"""Who would get how much, before anything is dealt."""

from collections import Counter
from dataclasses import dataclass

from annotator.annotation.blindness import glance
from annotator.annotation.worktime import words_a_minute
from annotator.projects.models import Member
from annotator.study.opening import Plan, draft


@dataclass
class Portion:
    member: Member
    documents: float = 0  # in a pool, what their share comes to
    words: float = 0
    hours: float | None = None  # None while a layer has no measured pace


@dataclass
class Preview:
    documents: int
    alone: int  # of these, with one annotator
    sheets: int
    portions: list[Portion]
    paces: dict[str, float | None]  # words a minute, by layer
    strata: list[tuple[str, int]]
    left_out: list[tuple[str, int]]
    is_pool: bool
    is_estimate: bool  # a scope is counted in words only once it is pinned
    hidden: int  # documents whose scope would tell this manager of gold, and that are not counted

    @property
    def words(self) -> float:
        return sum(portion.words for portion in self.portions)

    @property
    def hours(self) -> float | None:
        return None if None in self.paces.values() else sum(one.hours or 0 for one in self.portions)


def preview(manager: Member, plan: Plan) -> Preview:
    drafted, hidden = draft(manager, plan), glance(manager).hidden
    deal, strata = drafted.deal, drafted.choice.strata
    secret = {task.document.pk for task in drafted.choice.tasks if task.layer.scope_id} & hidden
    tasks = [task for task in drafted.choice.tasks if task.document.pk not in secret]
    paces = {layer: words_a_minute(layer) for layer in manager.project.layers.filter(pk__in=plan.layers)}
    members = manager.project.members.filter(pk__in=plan.annotators)
    portions = {one.pk: Portion(one, hours=None if None in paces.values() else 0) for one in members}
    weights, whole = plan.weights, sum(plan.weights.values())
    documents, sheets = set(), 0
    for task in tasks:
        document = task.document.pk
        parts = dict.fromkeys(deal.teams.get(document, ()), 1.0)
        if places := deal.pooled.get(document):
            parts = {person: min(1, places * weight / whole) for person, weight in weights.items()}
        sheets += places or len(parts)
        for person, part in parts.items():
            portion = portions[person]
            portion.documents += part * (document not in documents)
            portion.words += part * task.words
            if portion.hours is not None and (pace := paces[task.layer]):
                portion.hours += part * task.words / pace / 60
        documents.add(document)
    documents -= deal.checks
    return Preview(
        documents=len(documents),
        alone=len(deal.alone & documents),
        sheets=sheets,
        portions=list(portions.values()),
        paces={str(layer): pace for layer, pace in paces.items()},
        strata=sorted(Counter(strata[document] for document in documents).items()) if strata else [],
        left_out=drafted.choice.left_out,
        is_pool=drafted.round.is_pool,
        is_estimate=any(layer.scope_id for layer in paces),
        hidden=len(secret),
    )
