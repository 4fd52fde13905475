"""What a manager asks for when dealing, and the documents that follow from it."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.annotation import dealing
from annotator.annotation.blindness import Sight
from annotator.annotation.models import Pin, Round, Sheet, Vacancy
from annotator.annotation.rounds import Task
from annotator.core.errors import Refused
from annotator.core.phrases import Phrase, phrase
from annotator.curation.filtering import matching, values_of
from annotator.curation.queries import with_final_gold
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.projects.models import Layer, Project
from segmenters.text.passages import merged

Scopes = dict[Layer, dict[int, int] | None]  # the characters in scope by document, where a layer has a limit


@dataclass
class Plan:
    """As plain JSON, which a job can store. People, layers and documents are ids."""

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
    filter: dict[str, Any] = field(default_factory=dict)  # a `Filter`
    strata: str = ""  # a key of the metadata, over whose values the sample and the dealing are even
    shares: dict[str, float] = field(default_factory=dict)  # by member id; 1 for those not named
    double_share: float = 1  # of the documents; the others get one annotator
    pool: bool = False
    return_after_days: int = 7
    deadline: str | None = None  # as 2027-03-31
    practice: bool = False  # on documents with final gold
    pass_mark: float | None = None
    checks_each: int = 0  # check documents for each person
    extends: int | None = None  # the round to which the documents are added

    @property
    def weights(self) -> dict[int, float]:
        return {person: self.shares.get(str(person), 1) for person in self.annotators}

    def describe(self, project: Project) -> Phrase:
        limits = [
            *Filter.from_json(self.filter).describe(project),
            *([phrase("chosen by hand")] if self.documents is not None else []),
            *([phrase("with “{part}” in the name", part=self.name_contains)] if self.name_contains else []),
            *(phrase("with {key} = {value}", key=key, value=value) for key, value in self.meta.items()),
            *([phrase("with final gold")] if self.practice else []),
            *([phrase("in no earlier round")] if self.only_new else []),
        ]
        if not self.sample_size:
            return phrase("All documents {limits}.", limits=limits) if limits else phrase("All documents.")
        values = {"size": self.sample_size, "seed": self.seed, "limits": limits}
        if limits:
            drawn = phrase("A random sample of {size} (seed {seed}) of the documents {limits}.", **values)
        else:
            drawn = phrase("A random sample of {size} (seed {seed}) of the documents.", **values)
        if self.strata:
            return phrase("{sample} It was drawn evenly over {key}.", sample=drawn, key=self.strata)
        return drawn


@dataclass
class Choice:
    tasks: list[Task]  # not pinned yet
    strata: dict[int, str]  # by document; empty without strata
    left_out: list[tuple[str, int]]  # each condition besides the filter, and how many documents failed it


def _in_scope(layer: Layer) -> dict[int, int] | None:
    """For the documents whose final gold holds what the layer is limited to."""
    if layer.scope is None:
        return None
    wanted = layer.scope.stands_for()
    found = {
        document: sum(end - start for start, end in runs)
        for document, marks in layer.scope.layer.golds.filter(final=True).values_list("document", "marks")
        if (runs := merged((mark.start, mark.end) for mark in marks if mark.label in wanted))
    }
    if not found:
        raise Refused(
            _(
                '"{layer}" is limited to sentences labelled "{label}", and no final gold has that yet. '
                'Annotate and adjudicate "{other_layer}" first.'
            ).format(layer=layer, label=layer.scope, other_layer=layer.scope.layer)
        )
    return found


def _dealt(*conditions: Any, **equal: Any) -> set[int]:
    sheets = Sheet.objects.filter(*conditions, **equal).order_by().values_list("document", flat=True)
    return {*sheets, *Vacancy.objects.filter(**equal).values_list("document", flat=True)}


def _picks_by_state(plan: Plan) -> bool:
    wanted = Filter.from_json(plan.filter)
    return bool(wanted.states) or wanted.documents is not None


def _conditions(plan: Plan, scopes: Scopes) -> Iterator[tuple[str, Callable[[Document], bool]]]:
    """Each in words, and as a test."""
    if plan.documents is not None:
        by_hand = set(plan.documents)
        yield _("chosen by hand"), lambda document: document.pk in by_hand
    if part := plan.name_contains:
        yield _("with “{part}” in the name").format(part=part), lambda one: part.lower() in one.name.lower()
    if plan.meta:
        words = ", ".join(_("with {key} = {value}").format(key=k, value=v) for k, v in plan.meta.items())
        yield words, lambda document: all(document.meta.get(k) == v for k, v in plan.meta.items())
    if plan.extends:
        pins = Pin.objects.filter(round=plan.extends)
        present = _dealt(round=plan.extends).union(pins.values_list("document", flat=True))
        yield _("not in this round yet"), lambda one: one.pk not in present
        stock = set(Round.objects.filter(pk=plan.extends).values_list("check_documents", flat=True))
        yield _("no check document of this round"), lambda one: one.pk not in stock
    if plan.practice or (plan.checks_each and plan.documents is None and not _picks_by_state(plan)):
        known = set(with_final_gold(Document.objects.all(), plan.layers).values_list("pk", flat=True))
        if not plan.practice:
            yield _("without final gold, as the others serve as checks"), lambda one: one.pk not in known
        else:
            yield _("with final gold"), lambda one: one.pk in known
            theirs = Sheet.objects.filter(member__in=plan.annotators, round__is_practice=True)
            seen = set(theirs.filter(layer__in=plan.layers).values_list("document", flat=True))
            yield _("in no earlier practice of these people"), lambda one: one.pk not in seen
    if plan.only_new:
        had = _dealt(Q(exclusion=None), ~Q(state=Sheet.State.WITHDRAWN), layer__in=list(scopes))
        yield _("Only documents that no round has had in these layers"), lambda one: one.pk not in had
    if None not in scopes.values():
        in_scope = set().union(*(ids for ids in scopes.values() if ids))
        labels = ", ".join(str(layer.scope) for layer in scopes)
        yield _("with {labels} in final gold").format(labels=labels), lambda one: one.pk in in_scope


def _strata(sight: Sight, key: str, documents: list[Document]) -> dict[int, str]:
    """Documents without a value are a stratum too, and so is each combination of a list's values."""
    values = defaultdict(list)
    for document, text in values_of(sight, key).order_by("text").values_list("document", "text"):
        values[document].append(text)
    if not any(document.pk in values for document in documents):
        raise Refused(_("None of these documents has a value for “{key}”.").format(key=key))
    return {document.pk: ", ".join(values.get(document.pk, ())) for document in documents}


def _sample(plan: Plan, documents: list[Document], strata: dict[int, str]) -> list[Document]:
    if plan.sample_size is None:
        return documents
    if plan.sample_size > len(documents):
        raise Refused(
            _("The sample is to have {sample_size} documents, but only {count} fit.").format(
                sample_size=plan.sample_size, count=len(documents)
            )
        )
    if not strata:
        return random.Random(plan.seed).sample(documents, plan.sample_size)
    by_id = {document.pk: document for document in documents}
    return [by_id[pk] for pk in dealing.evenly(by_id, strata, f"sample {plan.seed}")[: plan.sample_size]]


def _tasks(document: Document, scopes: Scopes) -> Iterator[Task]:
    for layer, characters in scopes.items():
        if characters is None:
            yield Task(document, layer)
        elif document.pk in characters:
            estimate = round(document.word_count * characters[document.pk] / document.length)
            yield Task(document, layer, words_in_scope=estimate)


def choose(sight: Sight, plan: Plan) -> Choice:
    """It reads no text."""
    project = sight.member.project
    layers = project.layers.filter(pk__in=plan.layers).select_related("scope__layer")
    scopes = {layer: _in_scope(layer) for layer in layers}
    fitting = matching(sight, Filter.from_json(plan.filter)).order_by()
    documents = sorted(fitting if plan.meta else fitting.defer("meta"), key=lambda document: document.name)
    if not documents and project.documents.exists():
        raise Refused(_("No document fits the filter."))
    if not documents:
        raise Refused(_("The project has no documents yet. Upload some first."))
    left_out = []
    for condition, fits in _conditions(plan, scopes):
        if not (left := [document for document in documents if fits(document)]):
            message = ngettext(
                "No document fits: the {count} that is left fails the filter “{filter}”.",
                "No document fits: the {count} that are left all fail the filter “{filter}”.",
                len(documents),
            )
            raise Refused(message.format(count=len(documents), filter=condition))
        if len(left) < len(documents):
            left_out.append((condition, len(documents) - len(left)))
        documents = left
    strata = _strata(sight, plan.strata, documents) if plan.strata else {}
    tasks = [task for document in _sample(plan, documents, strata) for task in _tasks(document, scopes)]
    return Choice(tasks, strata, left_out)
