"""From a label model's name or folder to a classifier."""

from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.labels.classifier import Classifier
from segmenters.labels.methods import PROPORTIONALITY_RULES
from segmenters.labels.target import Target
from segmenters.method import LABELS
from segmenters.store import loading, registry
from segmenters.store.folders import Card, Model
from segmenters.text.record import SENTENCES
from segmenters.translation import gettext as _

_STEPS = ["legitimate-aim", "suitability", "necessity", "balancing", "unspecific"]
_STEPS_TARGET = Target(
    "steps", False, {step: [step] for step in _STEPS}, {"proportionality": _STEPS}, "part", ["merits"]
)
_SHIPPED_RULES = {"proportionality-rules": (_STEPS_TARGET, PROPORTIONALITY_RULES)}


def model_names(labels: list[str] | None = None) -> list[str]:
    """The models that need no training: all, or those that fit a layer with these labels."""
    return [
        name
        for name, (target, _) in _SHIPPED_RULES.items()
        if labels is None or set(target.labels) <= set(labels)
    ]


def open_model(source: str | Path | Model) -> Model:
    if source in model_names():
        target, rules = _SHIPPED_RULES[str(source)]
        return Model(Card("rules", LABELS, target.layer, {"rules": rules}), target.files())
    if isinstance(source, str) and not Path(source).exists() and source not in loading.model_names():
        advice = f"`train --method {source} --layer L`" if source in registry.methods(LABELS) else "`train`"
        raise SatzwerkError(
            _(
                'There is no label model "{source}". Name a folder that {command} wrote, or one of: '
                "{model_names}."
            ).format(source=source, command=advice, model_names=", ".join(model_names()))
        )
    model = loading.open_model(source)
    if model.card.kind == SENTENCES:
        raise SatzwerkError(_("This model finds sentences and gives no labels. Use it with `segment`."))
    return loading.open_kind(model, LABELS)


def load(model: str | Path | Model) -> Classifier:
    """A classifier: a model by name, a folder that `train` wrote, or its result."""
    return loading.build(open_model(model))
