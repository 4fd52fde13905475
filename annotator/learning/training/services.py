"""Training and fine-tuning on the project's gold, as a job."""

from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

import segmenters
from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.jobs.models import Job
from annotator.jobs.services import Run, enqueue
from annotator.learning.applying.predictions import progress_of
from annotator.learning.catalogue import archives
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.services import add_model
from annotator.learning.training import corpus
from annotator.projects.layers import scheme_of
from annotator.projects.models import Layer, Member
from annotator.projects.services import log, manage
from segmenters import labels
from segmenters.labels.target import Sentences
from segmenters.method import Method, Point, Progress, Setting, Settings, part_of
from segmenters.scoring.boundaries import Score, score_documents
from segmenters.store import registry
from segmenters.store.folders import Model
from segmenters.text.record import Record
from segmenters.training import choose_method

_LEARNING = 0.9  # of the progress; the rest is scoring


@dataclass
class Order:
    """What the manager asked for, as plain JSON."""

    name: str
    method: str
    settings: Settings = field(default_factory=dict)
    start: str = ""  # the reference of the model to fine-tune
    hold_out: float = 0.2
    seed: int = 0


def method_for(layer: Layer, name: str) -> Method:
    return registry.find(name, registry.kind_of(layer.name))


def offered_settings(method: Method) -> dict[str, Setting]:
    """Never one that names a file or a folder on the server."""
    return {
        name: setting
        for name, setting in method.settings.items()
        if not setting.is_path and len(setting.choices) != 1 and not isinstance(setting.default, dict)
    }


def checked_settings(method: Method, settings: Settings) -> Settings:
    if others := set(settings) - {"preset", *offered_settings(method)}:
        raise Refused(
            _("These settings cannot be made here: {names}.").format(names=", ".join(sorted(others)))
        )
    return method.settle(settings)


@transaction.atomic
def request_training(manager: Member, layer: Layer, order: Order) -> Job:
    manage(manager)
    method = method_for(layer, order.method)
    registry.require(method, to_train=True)
    checked_settings(method, order.settings)
    if order.start:
        choose_method(order.method, layer.name, Model(catalogue.find(layer, order.start).card))
    if method.learns and method.needs_gold:
        corpus.require_gold(manager, layer)
    log(manager, phrase("started training the model {model} for {layer}", model=order.name, layer=layer))
    title = _("Training {model}").format(model=order.name)
    return enqueue(manager, title, training_job, slow=True, layer_id=layer.pk, order=asdict(order))


def _held_out_scores(model: Model, layer: Layer, records: list[Record], progress: Progress) -> dict[str, Any]:
    if not layer.has_labels:
        scores = score_documents(segmenters.load(model), records, progress=progress) if records else []
        return {"held_out": sum(scores, Score()).as_json()} if scores else {}
    classifier = labels.load(model)
    if not any(Sentences(record, classifier.target.scope_in(record)).texts for record in records):
        return {}
    return {"held_out": labels.evaluate(classifier, records, progress)["scores"]}


def training_job(run: Run, layer_id: int, order: dict[str, Any]) -> None:
    """The model is listed in the transaction that ends the job, so a job that stops early leaves none."""
    layer, wanted = Layer.objects.get(pk=layer_id), Order(**order)
    gold = list(corpus.gold_documents(run.member, layer))
    held = corpus.held_out(gold, wanted.hold_out)
    texts = gold if method_for(layer, wanted.method).needs_gold else corpus.visible_documents(run.member)
    curve: list[Point] = []
    run.result["curve"] = curve

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            curve.append({key: float(value) for key, value in point.items()})
        run.progress(_LEARNING * fraction, message)

    model = segmenters.train(
        corpus.records_for(layer, [document for document in texts if document.fingerprint not in held]),
        wanted.method,
        wanted.settings,
        seed=wanted.seed,
        progress=report,
        layer=layer.name,
        scheme=scheme_of(layer.project),
        start=catalogue.find(layer, wanted.start).open() if wanted.start else None,
    )
    unseen = corpus.records_for(layer, [document for document in gold if document.fingerprint in held])
    unseen = [record for record in unseen if not model.card.has_seen(record.text)]
    model.card.scores |= _held_out_scores(model, layer, unseen, part_of(progress_of(run), _LEARNING, 1))
    if wanted.start:
        model.card.data["fine_tuned_from"] = catalogue.find(layer, wanted.start).title
    with archives.storing(model) as file, run.finishing():
        stored = add_model(run.member, layer, wanted.name, model.card, file)
        run.result = {"url": reverse("model", args=[layer.project_id, layer.pk, stored.reference])}
