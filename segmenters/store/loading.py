"""From a model's name or folder to something that predicts."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from segmenters.base import Segmenter
from segmenters.errors import SatzwerkError
from segmenters.sentences.methods import DEFAULT_MODEL, SHIPPED_MODELS
from segmenters.store import folders, registry
from segmenters.store.folders import Card, CorruptModelError, Model
from segmenters.store.registry import TEMPLATE_PREFIX
from segmenters.text.record import SENTENCES
from segmenters.translation import gettext as _

ModelSource = str | Path | Model | None

SHIPPED_SPAN_MODELS = {"legal-entities": Path(__file__).parents[1] / "spans" / "network" / "shipped"}


def model_names() -> list[str]:
    """The sentence models that need no training: the shipped ones, and the methods that do not learn."""
    return [*SHIPPED_MODELS, *(name for name, method in registry.methods().items() if not method.learns)]


def open_model(source: ModelSource = None) -> Model:
    """The card and the checked files of a model of any kind. A name wins over a folder called the same."""
    if isinstance(source, Model):
        return source
    if isinstance(source, Path):
        return folders.read(source)
    source = source or DEFAULT_MODEL
    name = source.removeprefix(TEMPLATE_PREFIX)
    if name in SHIPPED_MODELS:
        model = folders.read(SHIPPED_MODELS[name])
        return Model(replace(model.card, method=source.removesuffix(name) + model.card.method), model.files)
    if source in SHIPPED_SPAN_MODELS:
        return folders.read(SHIPPED_SPAN_MODELS[source])
    method = registry.methods().get(name)
    if method and not method.learns:
        return Model(Card(source, settings=method.defaults))
    if Path(source).exists():
        return folders.read(source)
    if method:
        raise SatzwerkError(
            _(
                "{source} is a method that must be trained first: run `satzwerk train --method {source} "
                "--output DIR PATH...`, then name DIR as the model."
            ).format(source=source)
        )
    raise SatzwerkError(
        _('There is no model "{source}". Name a folder that `train` wrote, or one of: {model_names}.').format(
            source=source, model_names=", ".join(model_names())
        )
    )


def open_kind(source: ModelSource, kind: str) -> Model:
    """As `open_model`, for a caller that can use only one kind."""
    model = open_model(source)
    if model.card.kind != kind:
        raise SatzwerkError(
            _('This model is for the layer "{layer}", which is of the kind {found} and not {wanted}.').format(
                layer=model.card.layer, found=model.card.kind, wanted=kind
            )
        )
    return model


def build(model: Model) -> Any:
    """What the method's own `load` makes of a model: a Segmenter, a Classifier, a Tagger or an Answerer."""
    method = registry.find(model.card.method, model.card.kind)
    module = registry.implementation(method, to_train=False)
    settings = method.settle(model.card.settings)
    try:
        predictor = module.load(model.files, settings)
    except (SatzwerkError, ImportError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a file that it cannot use
        raise CorruptModelError(
            _("of the method {method}").format(method=method.name),
            _("its files do not fit it ({error})").format(error=repr(error)),
        ) from error
    if method.name.startswith(TEMPLATE_PREFIX):
        return import_module("segmenters.sentences.template").Template(predictor)
    return predictor


def load(model: ModelSource = None) -> Segmenter:
    """A sentence segmenter: the default one, a model by name, a folder that `train` wrote, or its result."""
    opened = open_model(model)
    if opened.card.kind != SENTENCES:
        raise SatzwerkError(
            _('This model labels the layer "{layer}" and finds no sentences. Use it with `label`.').format(
                layer=opened.card.layer
            )
        )
    return build(opened)
