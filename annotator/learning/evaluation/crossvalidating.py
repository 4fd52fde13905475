"""Cross-validation of label methods on the project's gold, as a job."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_all
from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.learning.applying.predictions import progress_of
from annotator.learning.catalogue.entries import RULES
from annotator.learning.models import Crossvalidation
from annotator.learning.training import corpus
from annotator.learning.training.rules import latest_settings
from annotator.learning.training.services import method_for
from annotator.projects.layers import scheme_of
from annotator.projects.models import OVERSEERS, Layer, Member
from annotator.projects.services import log, manage
from segmenters import labels
from segmenters.method import Method, Settings, part_of
from segmenters.store import registry

PAPER = "paper"


def _settings(layer: Layer, method: Method, target: str, paper: bool) -> Settings:
    settings: Settings = {"target": target} if "target" in method.settings else {}
    if method.name == RULES:
        return settings | {"rules": latest_settings(layer)["rules"]}
    return settings | ({"preset": PAPER} if paper and PAPER in method.presets else {})


@transaction.atomic
def request_crossvalidation(
    manager: Member, layer: Layer, methods: list[str], target: str = "", paper: bool = False, seed: int = 0
) -> Job:
    manage(manager)
    if len({document.fingerprint for document in corpus.require_gold(manager, layer)}) < 2:
        raise Refused(_("Cross-validation needs final gold on at least two different documents."))
    chosen = [method_for(layer, name) for name in methods]
    for method in chosen:
        registry.require(method, to_train=True)
    plan = [[method.name, _settings(layer, method, target, paper)] for method in chosen]
    log(manager, phrase("started a cross-validation in {layer}", layer=layer))
    title = _("Cross-validation in {layer}").format(layer=layer)
    return enqueue(manager, title, crossvalidation_job, slow=True, layer_id=layer.pk, plan=plan, seed=seed)


def crossvalidation_job(run: Run, layer_id: int, plan: list[tuple[str, Settings]], seed: int) -> None:
    layer = Layer.objects.get(pk=layer_id)
    documents = corpus.require_gold(run.member, layer)
    records, scheme = corpus.records_for(layer, documents), scheme_of(layer.project)
    results = {}
    for at, (method, settings) in enumerate(plan):
        progress = part_of(progress_of(run), at / len(plan), (at + 1) / len(plan), f"{method}: ")
        results[method] = labels.crossvalidate(
            records, method, settings, layer=layer.name, scheme=scheme, seed=seed, progress=progress
        )
    with run.finishing():
        ids = {document.name: document.pk for document in documents}
        stored = layer.crossvalidations.create(methods=list(results), documents=ids, results=results)
        run.result = {"url": reverse("crossvalidation", args=[layer.project_id, stored.pk])}


def results_for(member: Member, found: Crossvalidation) -> dict[str, labels.evaluation.Result]:
    """In the order asked for. Every figure rests on all its documents, so one hidden document hides all."""
    member.require(*OVERSEERS)
    if not reveal_all(member, found.documents.values()):
        raise PermissionDenied(
            _("These results rest on a document that you are still annotating. Finish first.")
        )
    return {method: found.results[method] for method in found.methods}
