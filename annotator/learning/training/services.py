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
from annotator.jobs.services import Attempt, enqueue
from annotator.learning.applying.predictions import progress_of
from annotator.learning.catalogue import archives
from annotator.learning.catalogue.entries import find_model, method_for
from annotator.learning.catalogue.services import add_model
from annotator.learning.training import corpus, distilling
from annotator.projects.models import Layer, Member
from annotator.projects.services import log, manage
from segmenters.llm.settings import LLM
from segmenters.method import Method, Point, Progress, Setting, Settings, part_of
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
    teacher: int = 0  # the run whose sheets it learns in place of gold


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
    if method.name == LLM:
        raise Refused(_("A language model is not trained. Write a prompt for it."))
    registry.require(method, to_train=True)
    checked_settings(method, order.settings)
    if order.start:
        choose_method(order.method, layer.name, Model(find_model(layer, order.start).card), method.kind)
    if order.teacher:
        distilling.teacher(layer, order.teacher)
    elif method.learns and method.needs_gold:
        corpus.require_gold(manager, layer)
    log(manager, phrase("started training the model {model} for {layer}", model=order.name, layer=layer))
    title = phrase("Training {model}", model=order.name)
    return enqueue(manager, title, training_job, slow=True, layer_id=layer.pk, order=asdict(order))


def _held_out_scores(model: Model, layer: Layer, records: list[Record], progress: Progress) -> dict[str, Any]:
    scores = layer.plugin.learning.held_out_scores(model, records, progress) if records else None
    return {"held_out": scores} if scores else {}


def training_job(attempt: Attempt, layer_id: int, order: dict[str, Any]) -> None:
    """The model is listed in the transaction that ends the job, so a job that stops early leaves none."""
    layer, wanted = Layer.objects.get(pk=layer_id), Order(**order)
    gold = list(corpus.gold_documents(attempt.member, layer))
    held = corpus.held_out(gold, wanted.hold_out)
    texts = gold if method_for(layer, wanted.method).needs_gold else corpus.visible_documents(attempt.member)
    start = find_model(layer, wanted.start) if wanted.start else None
    scheme, layers = corpus.snapshot(layer.project)
    curve: list[Point] = []
    attempt.result["curve"] = curve

    def report(fraction: float, message: str, point: Point | None = None, /) -> None:
        if point:
            curve.append({key: float(value) for key, value in point.items()})
        attempt.progress(_LEARNING * fraction, message)

    teacher = distilling.teacher(layer, wanted.teacher) if wanted.teacher else None
    if teacher:
        records = distilling.lessons(teacher, corpus.visible_documents(attempt.member))
    else:
        records = corpus.records_for(layer, layers, [one for one in texts if one.fingerprint not in held])
    model = segmenters.train(
        records,
        wanted.method,
        wanted.settings,
        seed=wanted.seed,
        progress=report,
        layer=layers[layer.pk].name,
        scheme=scheme,
        start=start.open() if start else None,
    )
    if teacher:
        model.card = distilling.marked(model.card, teacher, start)
    unseen = corpus.records_for(
        layer, layers, [document for document in gold if document.fingerprint in held]
    )
    unseen = [record for record in unseen if not model.card.has_seen(record.text)]
    model.card.scores |= _held_out_scores(model, layer, unseen, part_of(progress_of(attempt), _LEARNING, 1))
    if start:
        model.card.data["fine_tuned_from"] = start.title
    with archives.storing(model) as file, attempt.finishing():
        stored = add_model(attempt.member, layer, wanted.name, model.card, file, layers[layer.pk])
        attempt.result = {"url": reverse("model", args=[layer.project_id, layer.pk, stored.reference])}
