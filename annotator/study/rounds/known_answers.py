"""Dealing documents whose gold is known: for practice, and as checks among real work."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation import checks
from annotator.annotation.blindness import Sight
from annotator.annotation.models import Round, Sheet
from annotator.annotation.rounds import Deal, Task
from annotator.core.errors import Refused
from annotator.core.id_sets import among
from annotator.curation.queries import last_pinned, with_final_gold
from annotator.documents.models import Document
from annotator.learning.catalogue.entries import models_of
from annotator.projects.models import Member
from annotator.study.rounds.plan import Choice, Plan, choose

STOCK = 3  # times a person's number of checks, so that neighbours seldom have the same ones


def on_gold_s_sentences(tasks: Sequence[Task]) -> None:
    """Without gold sentences, gold labels were set on a round's, which another segmenter would miss."""
    for task in tasks:
        if task.layer.is_pinned:
            task.boundaries = last_pinned(task.document)


def _candidates(sight: Sight, plan: Plan, taken: Collection[int]) -> list[int]:
    """A model makes no suggestions where it has learnt the gold, and that would give a check away."""
    known: QuerySet[Document] = with_final_gold(sight.documents, plan.layers).exclude(pk__in=among(taken))
    found = set(known.values_list("pk", flat=True))
    for layer in sight.member.project.layers.filter(pk__in=plan.layers):
        if entry := models_of(layer).get(plan.suggesters.get(str(layer.pk), "")):
            found -= {document.pk for document in entry.learnt_from(known)}
    return sorted(found)


def _too_few(person: int, wanted: int, found: int) -> Refused:
    message = _(
        "Too few check documents for {member}: {found} of {wanted}. A check needs final gold in every layer "
        "of the round. It must be no real work in this round, new to the person, and new to the model that "
        "suggests."
    )
    return Refused(message.format(member=Member.objects.get(pk=person), found=found, wanted=wanted))


def mix_in_checks(sight: Sight, plan: Plan, round_: Round, choice: Choice, deal: Deal) -> None:
    """Adds them to the choice and the deal. From a pool, they are handed out as people take documents."""
    wanted, draw = plan.checks_each, random.Random(f"checks {plan.seed}")
    candidates = _candidates(sight, plan, {task.document.pk for task in choice.tasks})
    asked = Plan(plan.name, plan.layers, plan.annotators, 1, documents=candidates)
    tasks = choose(sight, asked).tasks if candidates else []
    order = sorted({task.document.pk for task in tasks})
    draw.shuffle(order)
    had = defaultdict(set)
    for person, document in Sheet.objects.filter(document__in=among(order)).values_list("member", "document"):
        had[person].add(document)
    for person in sorted(plan.annotators if plan.pool else set().union(*deal.teams.values())):
        stock = [document for document in order if document not in had[person]][: STOCK * wanted]
        if len(stock) < wanted:
            raise _too_few(person, wanted, len(stock))
        deal.checks.update(stock)
        for document in [] if plan.pool else draw.sample(stock, wanted):
            deal.teams.setdefault(document, []).append(person)
    deal.unaided.update(document for document in deal.checks if checks.is_unaided(round_, document))
    on_gold_s_sentences(tasks := [task for task in tasks if task.document.pk in deal.checks])
    choice.tasks += tasks
