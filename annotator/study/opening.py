"""Opening a round: choosing documents, pinning their sentences, dealing, and asking for suggestions."""

import random
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.annotation.models import Round, Sheet
from annotator.annotation.rounds import Task, annotators_of, check_new_round, deal_round
from annotator.core.errors import Refused
from annotator.core.phrases import phrase, wording_of
from annotator.curation.queries import final_boundaries, scope_in_gold
from annotator.documents.models import Document
from annotator.documents.texts import bare_record
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.kinds.stretches import words_within
from annotator.learning.catalogue.entries import load_segmenter, suggesters
from annotator.learning.suggesting.services import request_suggestions
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer, Member, Project, Role
from segmenters.sentences.suggesting import suggest
from segmenters.text.words import Words


@dataclass
class Plan:
    """What the manager asked for, as plain JSON. People, layers and documents are ids."""

    name: str
    layers: list[int]
    annotators: list[int]
    annotators_each: int
    guidelines_version: int | None = None  # the latest by default
    documents: list[int] | None = None
    name_contains: str = ""
    meta: dict[str, Any] = field(default_factory=dict)
    only_new: bool = False  # leave out documents that an earlier round had in these layers
    sample_size: int | None = None
    seed: int = 0
    suggesters: dict[str, str] = field(default_factory=dict)  # layer id: model
    share_without_suggestions: float = 0
    segmenter: str = ""  # gives a label round its sentences where there is no gold

    def describe(self) -> str:
        limits = [
            *([phrase("chosen by hand")] if self.documents is not None else []),
            *([phrase("with “{part}” in the name", part=self.name_contains)] if self.name_contains else []),
            *(phrase("with {key} = {value}", key=key, value=value) for key, value in self.meta.items()),
            *([phrase("in no earlier round")] if self.only_new else []),
        ]
        if not self.sample_size:
            return phrase("All documents {limits}.", limits=limits) if limits else phrase("All documents.")
        values = {"size": self.sample_size, "seed": self.seed, "limits": limits}
        if limits:
            return phrase("A random sample of {size} (seed {seed}) of the documents {limits}.", **values)
        return phrase("A random sample of {size} (seed {seed}) of the documents.", **values)


def _having_scope(layer: Layer) -> set[int] | None:
    """The documents whose final gold holds what the layer is limited to. None if it has no limit."""
    if layer.scope is None:
        return None
    wanted = layer.scope.stands_for()
    golds = layer.scope.layer.golds.filter(final=True).values_list("document", "marks")
    found = {document for document, marks in golds.iterator() if any(mark.label in wanted for mark in marks)}
    if not found:
        raise Refused(
            _(
                '"{layer}" is limited to sentences labelled "{label}", and no final gold has that yet. '
                'Annotate and adjudicate "{other_layer}" first.'
            ).format(layer=layer, label=layer.scope, other_layer=layer.scope.layer)
        )
    return found


def _filters(
    plan: Plan, scopes: dict[Layer, set[int] | None]
) -> Iterator[tuple[str, Callable[[Document], bool]]]:
    """Each condition in words, and as a test."""
    if plan.documents is not None:
        by_hand = set(plan.documents)
        yield _("chosen by hand"), lambda document: document.pk in by_hand
    if part := plan.name_contains:
        yield _("with “{part}” in the name").format(part=part), lambda one: part.lower() in one.name.lower()
    if plan.meta:
        words = ", ".join(_("with {key} = {value}").format(key=k, value=v) for k, v in plan.meta.items())
        yield words, lambda document: all(document.meta.get(k) == v for k, v in plan.meta.items())
    if plan.only_new:
        had = set(Sheet.objects.filter(layer__in=list(scopes)).values_list("document", flat=True))
        yield _("Only documents that no round has had in these layers"), lambda one: one.pk not in had
    if None not in scopes.values():
        in_scope = set().union(*(ids for ids in scopes.values() if ids))
        labels = ", ".join(str(layer.scope) for layer in scopes)
        yield _("with {labels} in final gold").format(labels=labels), lambda one: one.pk in in_scope


def _choose(project: Project, plan: Plan) -> dict[Document, list[Layer]]:
    layers = list(project.layers.filter(pk__in=plan.layers).select_related("scope__layer"))
    scopes = {layer: _having_scope(layer) for layer in layers}
    documents = sorted(project.documents.all(), key=lambda document: document.name)
    if not documents:
        raise Refused(_("The project has no documents yet. Upload some first."))
    for condition, fits in _filters(plan, scopes):
        if not (fitting := [document for document in documents if fits(document)]):
            message = ngettext(
                "No document fits: the {count} that is left fails the filter “{filter}”.",
                "No document fits: the {count} that are left all fail the filter “{filter}”.",
                len(documents),
            )
            raise Refused(message.format(count=len(documents), filter=condition))
        documents = fitting
    chosen = {
        document: [layer for layer, ids in scopes.items() if ids is None or document.pk in ids]
        for document in documents
    }
    if plan.sample_size is None:
        return chosen
    if plan.sample_size > len(chosen):
        raise Refused(
            _("The sample is to have {sample_size} documents, but only {count} fit.").format(
                sample_size=plan.sample_size, count=len(chosen)
            )
        )
    return {
        document: chosen[document]
        for document in random.Random(plan.seed).sample(list(chosen), plan.sample_size)
    }


def _check(project: Project, plan: Plan) -> None:
    if annotators_of(project).filter(pk__in=plan.annotators).count() != len(set(plan.annotators)):
        raise Refused(_("Only people with a login and the role annotator can be given sheets."))
    check_new_round(project, plan.name, len(set(plan.annotators)), plan.annotators_each)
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
    if plan.guidelines_version and not project.guidelines.filter(version=plan.guidelines_version).exists():
        raise Refused(
            _("The guidelines have no version {guidelines_version}.").format(
                guidelines_version=plan.guidelines_version
            )
        )


def open_round(manager: Member, plan: Plan) -> Round | Job:
    """A label round reads every text to pin its sentences, so a job opens it."""
    manager.require(Role.MANAGER)
    _check(manager.project, plan)
    chosen = _choose(manager.project, plan)
    if any(layer.is_pinned for layers in chosen.values() for layer in layers):
        return enqueue(
            manager, _("Opening {round}").format(round=plan.name), open_label_round, plan=asdict(plan)
        )
    return _deal(
        manager, plan, [Task(document, layer) for document, layers in chosen.items() for layer in layers]
    )


def open_label_round(run: Run, plan: dict[str, Any]) -> None:
    wanted = Plan(**plan)
    tasks = _pinned_tasks(run.job.project, wanted, run.progress)
    with run.finishing():
        opened = _deal(run.member, wanted, tasks)
        run.result = {"round": opened.pk, "url": reverse("round", args=[opened.project_id, opened.pk])}


def _pinned_tasks(project: Project, plan: Plan, progress: Callable[[float, str], None]) -> list[Task]:
    sentences = sentence_layer(project)
    reference = plan.segmenter or next(iter(suggesters(sentences)))
    segmenter = cache(lambda: load_segmenter(sentences, reference))
    chosen = _choose(project, plan)
    tasks = []
    for done, (document, layers) in enumerate(chosen.items()):
        progress(done / len(chosen), document.name)
        record = bare_record(document, Document.objects.get(pk=document.pk).source)  # not kept on `document`
        if (boundaries := final_boundaries(document)) is None:
            boundaries = suggest(segmenter(), record)
        words = Words(record.text)
        for layer in layers:
            if (scope := scope_in_gold(document, layer, words, boundaries)) or layer.scope_id is None:
                tasks.append(Task(document, layer, boundaries, scope, words_within(words, scope)))
    if not tasks:
        raise Refused(_("No sentence of these documents is in scope."))
    return tasks


@transaction.atomic
def _deal(manager: Member, plan: Plan, tasks: list[Task]) -> Round:
    project = manager.project
    new = Round(
        name=plan.name,
        annotators_each=plan.annotators_each,
        guidelines_version=plan.guidelines_version or project.guidelines.latest().version,
        selection=plan.describe(),
        selection_wording=wording_of(plan.describe()),
        seed=plan.seed,
        suggesters={key: model for key, model in plan.suggesters.items() if key in map(str, plan.layers)},
    )
    deal_round(
        manager,
        new,
        tasks,
        list(project.members.filter(pk__in=plan.annotators)),
        plan.share_without_suggestions,
    )
    request_suggestions(manager, new)
    return new
