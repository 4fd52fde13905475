"""Cross-validation of methods on the project's gold, as a job."""

from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_all
from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.jobs.models import Job
from annotator.jobs.services import Attempt, enqueue
from annotator.kinds.outputs import RULES, Crossvalidating
from annotator.learning.applying.predictions import progress_of
from annotator.learning.catalogue.entries import method_for
from annotator.learning.models import Crossvalidation
from annotator.learning.training import corpus
from annotator.learning.training.rules import latest_rules, latest_settings
from annotator.projects.models import OVERSEERS, Layer, Member
from annotator.projects.services import log, manage
from segmenters.method import Method, Settings, part_of
from segmenters.scoring import curves
from segmenters.store import registry

PAPER = "paper"


def crossvalidating(layer: Layer) -> Crossvalidating:
    if found := layer.plugin.learning.OFFER.crossvalidating:
        return found
    raise Http404


def _settings(layer: Layer, method: Method, target: str, paper: bool) -> Settings:
    settings: Settings = {"target": target} if "target" in method.settings else {}
    if method.name == RULES:
        if not latest_rules(layer):
            raise Refused(_("This layer has no rules yet. Write some under “Own rules”, or untick “Rules”."))
        return latest_settings(layer) | settings
    return settings | ({"preset": PAPER} if paper and PAPER in method.presets else {})


@transaction.atomic
def request_crossvalidation(
    manager: Member,
    layer: Layer,
    methods: list[str],
    target: str = "",
    paper: bool = False,
    seed: int = 0,
    curve: bool = False,
) -> Job:
    manage(manager)
    if len({document.fingerprint for document in corpus.require_gold(manager, layer)}) < 2:
        raise Refused(_("Cross-validation needs final gold on at least two different documents."))
    chosen = [method_for(layer, name) for name in methods]
    for method in chosen:
        registry.require(method, to_train=True)
    plan = [[method.name, _settings(layer, method, target, paper)] for method in chosen]
    log(manager, phrase("started a cross-validation in {layer}", layer=layer))
    title = phrase("Cross-validation in {layer}", layer=layer)
    return enqueue(
        manager, title, crossvalidation_job, slow=True, layer_id=layer.pk, plan=plan, seed=seed, curve=curve
    )


def crossvalidation_job(
    attempt: Attempt, layer_id: int, plan: list[tuple[str, Settings]], seed: int, curve: bool = False
) -> None:
    layer = Layer.objects.get(pk=layer_id)
    documents = corpus.require_gold(attempt.member, layer)
    scheme, layers = corpus.snapshot(layer.project)
    records, name = corpus.records_for(layer, layers, documents), layers[layer.pk].name
    run = partial(crossvalidating(layer).run, records, layer=name, scheme=scheme, seed=seed)
    results, parts = {}, len(plan) + curve
    for at, (method, settings) in enumerate(plan):
        progress = part_of(progress_of(attempt), at / parts, (at + 1) / parts, f"{method}: ")
        results[method] = run(method, settings, progress=progress)
    learners = [one for one in plan if method_for(layer, one[0]).needs_gold]
    if curve and learners:
        method, settings = max(learners, key=lambda one: curves.headline(results[one[0]]) or 0)
        progress = part_of(progress_of(attempt), len(plan) / parts, 1, f"{method}: ")
        results[method]["curve"] = curves.learning_curve(
            partial(run, method, settings), results[method], progress
        )
    with attempt.finishing():
        ids = {document.name: document.pk for document in documents}
        stored = layer.crossvalidations.create(methods=list(results), documents=ids, results=results)
        attempt.result = {"url": reverse("crossvalidation", args=[layer.project_id, stored.pk])}


def results_for(member: Member, found: Crossvalidation) -> dict[str, Any]:
    """In the order asked for. Every figure rests on all its documents, so one hidden document hides all."""
    member.require(*OVERSEERS)
    if not reveal_all(member, found.documents.values()):
        raise PermissionDenied(
            _("These results rest on a document that you are still annotating. Finish first.")
        )
    return {method: found.results[method] for method in found.methods}
