"""Opening a round, or adding documents to one. All is worked out first, so the lock is held only to write."""

import datetime
from dataclasses import asdict, dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation import rounds
from annotator.annotation.blindness import glance
from annotator.annotation.models import Round
from annotator.annotation.rounds import Deal, Task
from annotator.core.database import atomic_in_turn, locked
from annotator.core.errors import Conflict, Refused
from annotator.core.id_sets import among
from annotator.core.phrases import nphrase, phrase, stored_phrase
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.learning.catalogue.entries import suggesters
from annotator.learning.suggesting.services import request_suggestions
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Member, Project, Role
from annotator.projects.services import log, manage
from annotator.study.rounds import known_answers
from annotator.study.rounds.pinning import pinned
from annotator.study.rounds.plan import Choice, Plan, choose

__all__ = ["Draft", "Plan", "draft", "extension_of", "open_round"]


@dataclass
class Draft:
    round: Round  # not saved yet, unless the plan extends it
    choice: Choice
    deal: Deal


def _check_people(project: Project, plan: Plan) -> None:
    people = len(rounds.check_annotators(project, plan.annotators))
    if not 1 <= plan.annotators_each <= people:
        message = _("Each document is to have {each} annotators, but the round has {people}.")
        raise Refused(message.format(each=plan.annotators_each, people=people))
    if not plan.shares.keys() <= set(map(str, plan.annotators)):
        raise Refused(_("A share is given for someone who does not take part."))
    if not all(0 < weight < 10**6 for weight in plan.weights.values()):
        raise Refused(_("A share must be greater than 0."))


def _check_layers(project: Project, plan: Plan) -> None:
    layers = {str(layer.pk): layer for layer in project.layers.filter(pk__in=plan.layers)}
    if not layers or len(layers) != len(set(plan.layers)):
        raise Refused(_("Choose one or more of the project's layers."))
    for key, layer in layers.items():
        if not layer.plugin.built_in and not layer.labels.exists():
            raise Refused(_('The layer "{layer}" has no labels yet.').format(layer=layer))
        if layer.plugin.built_in and any(other.is_pinned for other in layers.values()):
            raise Refused(
                _("Labels are set on pinned sentences, so sentences and labels need separate rounds.")
            )
        if key in plan.suggesters and plan.suggesters[key] not in suggesters(layer):
            raise Refused(
                _('There is no model "{model}" for the layer "{layer}".').format(
                    model=plan.suggesters[key], layer=layer
                )
            )
    if plan.segmenter and plan.segmenter not in suggesters(sentence_layer(project)):
        raise Refused(_('There is no segmenter "{segmenter}".').format(segmenter=plan.segmenter))


def _new_round(project: Project, plan: Plan) -> Round:
    if plan.guidelines_version and not project.guidelines.filter(version=plan.guidelines_version).exists():
        raise Refused(
            _("The guidelines have no version {guidelines_version}.").format(
                guidelines_version=plan.guidelines_version
            )
        )
    rounds.check_deadline(deadline := datetime.date.fromisoformat(plan.deadline) if plan.deadline else None)
    selection = plan.describe(project)
    return Round(
        project=project,
        name=rounds.check_name(project, plan.name),
        annotators_each=plan.annotators_each,
        guidelines_version=plan.guidelines_version or project.guidelines.latest().version,
        selection=selection,
        selection_wording=selection.wording,
        seed=plan.seed,
        suggesters={key: model for key, model in plan.suggesters.items() if key in map(str, plan.layers)},
        share_without_suggestions=plan.share_without_suggestions,
        segmenter=plan.segmenter,
        double_share=plan.double_share if plan.annotators_each > 1 else 1,
        shares={person: rounds.new_share(weight) for person, weight in plan.weights.items()},
        is_pool=plan.pool,
        return_after_days=plan.return_after_days,
        deadline=deadline,
        is_practice=plan.practice,
        feedback_open=plan.practice,
        pass_mark=plan.pass_mark if plan.practice else None,
        checks_each=0 if plan.practice else plan.checks_each,
    )


def extension_of(round_: Round, **choice: Any) -> Plan:
    """The plan that adds documents to a round, on its terms and for those who still take part."""
    rounds.require_running(round_)
    shares = rounds.shares_of(round_)
    people = list(rounds.annotators_of(round_.project).filter(pk__in=shares).values_list("pk", flat=True))
    return Plan(
        round_.name,
        list(round_.layers.values_list("pk", flat=True)),
        people,
        len(people) if round_.is_practice else round_.annotators_each or 1,
        practice=round_.is_practice,
        suggesters=round_.suggesters,
        segmenter=round_.segmenter,
        shares={str(person): shares[person].weight for person in people},
        extends=round_.pk,
        **{"seed": round_.seed, **choice},
    )


def _checked(manager: Member, plan: Plan) -> tuple[Round, Choice]:
    manager.require(Role.MANAGER)
    project = manager.project
    _check_people(project, plan)
    round_ = project.rounds.filter(pk=plan.extends).first() if plan.extends else _new_round(project, plan)
    if round_ is None:
        raise Conflict(_("The round was deleted meanwhile."))
    _check_layers(project, plan)
    return round_, choose(glance(manager), plan)


def draft(manager: Member, plan: Plan) -> Draft:
    """What opening would deal. The same plan gives the same deal, while the project stays as it is."""
    return _drafted(manager, plan, *_checked(manager, plan))


def _drafted(manager: Member, plan: Plan, round_: Round, choice: Choice) -> Draft:
    if plan.practice:
        known_answers.on_gold_s_sentences(choice.tasks)
        return Draft(round_, choice, Deal({task.document.pk: plan.annotators for task in choice.tasks}))
    deal = rounds.work_out_deal(round_, choice.tasks, plan.weights, choice.strata)
    if plan.checks_each:
        known_answers.mix_in_checks(glance(manager), plan, round_, choice, deal)
    return Draft(round_, choice, deal)


def open_round(manager: Member, plan: Plan) -> Round | Job:
    """A label round reads every text to pin its sentences, so a job opens it."""
    round_, choice = _checked(manager, plan)
    if any(layer.is_pinned for layer in {task.layer for task in choice.tasks}):
        adding, opening = (
            phrase("Adding documents to {round}", round=plan.name),
            phrase("Opening {round}", round=plan.name),
        )
        return enqueue(manager, adding if plan.extends else opening, open_label_round, plan=asdict(plan))
    drafted = _drafted(manager, plan, round_, choice)
    with atomic_in_turn():
        return _store(manager, plan, drafted, choice.tasks)


def open_label_round(run: Attempt, plan: dict[str, Any]) -> None:
    wanted = Plan(**plan)
    drafted = draft(run.member, wanted)
    tasks = pinned(run.job.project, drafted.choice.tasks, wanted.segmenter, run.progress)
    with atomic_in_turn(), run.finishing():
        opened = _store(run.member, wanted, drafted, tasks)
        run.result = {"round": opened.pk, "url": reverse("round", args=[opened.project_id, opened.pk])}


def _store(manager: Member, plan: Plan, drafted: Draft, tasks: list[Task]) -> Round:
    project, round_ = manage(manager), drafted.round
    documents = {task.document.pk for task in tasks}
    if project.documents.filter(pk__in=among(documents)).count() != len(documents):
        raise Conflict(_("A document was deleted meanwhile. Try again."), "stale")
    rounds.admit(round_, plan.annotators)
    round_ = (_extend if plan.extends else _begin)(manager, plan, drafted, documents - drafted.deal.checks)
    round_.layers.add(*{task.layer for task in tasks})
    rounds.add_tasks(round_, tasks, drafted.deal)
    request_suggestions(manager, round_, added=max(documents) if plan.extends else 0)
    return round_


def _begin(manager: Member, plan: Plan, drafted: Draft, documents: set[int]) -> Round:
    round_ = drafted.round
    rounds.check_name(round_.project, round_.name)
    round_.save()
    rounds.announce(round_, _receivers(plan, drafted.deal) - {manager.pk})
    text = nphrase(
        "opened the round {round} with {count} document",
        "opened the round {round} with {count} documents",
        len(documents),
        round=round_,
    )
    log(manager, text)
    return round_


def _extend(manager: Member, plan: Plan, drafted: Draft, documents: set[int]) -> Round:
    rounds.require_running(round_ := locked(drafted.round))
    if any(rows.filter(document__in=among(documents)).exists() for rows in (round_.sheets, round_.vacancies)):
        raise Conflict(_("Some of these documents were added to the round meanwhile. Try again."), "stale")
    before = stored_phrase(round_.selection, round_.selection_wording)
    selection = phrase("{before} Added later: {more}", before=before, more=plan.describe(round_.project))
    round_.selection, round_.selection_wording = selection, selection.wording
    round_.save(update_fields=["selection", "selection_wording"])
    text = phrase("You have further documents in {round}.", round=round_)
    rounds.tell(round_, _receivers(plan, drafted.deal) - {manager.pk}, text)
    text = nphrase(
        "added {count} document to the round {round}",
        "added {count} documents to the round {round}",
        len(documents),
        round=round_,
    )
    log(manager, text)
    return round_


def _receivers(plan: Plan, deal: Deal) -> set[int]:
    return set(plan.annotators) if deal.pooled else {one for team in deal.teams.values() for one in team}
