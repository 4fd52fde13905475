"""From a span model's name or folder to a tagger."""

from collections.abc import Collection
from pathlib import Path

from segmenters.spans.tagger import Tagger
from segmenters.store import folders, loading
from segmenters.store.folders import Card, Model
from segmenters.text.scheme import SPANS
from segmenters.translation import gettext_lazy, thousands

_LEFT_OUT = {
    "stacked": gettext_lazy("Spans not learned, as another lies on the same words: {count}."),
    "nested": gettext_lazy("Spans not learned, as they lie in a longer one or overlap it: {count}."),
    "unusable": gettext_lazy(
        "Spans not learned, as they are blank, out of scope or of a label that the layer lacks: {count}."
    ),
    "links": gettext_lazy("Links that this link method cannot learn: {count}."),
}


def model_names(labels: Collection[str] | None = None) -> list[str]:
    """The models that need no training: all, or those that find at least one of these labels."""
    return [
        name
        for name, folder in loading.SHIPPED_SPAN_MODELS.items()
        if labels is None or set(labels) & set(folders.read_card(folder).data["labels"])
    ]


def load(model: str | Path | Model) -> Tagger:
    """A tagger: a model by name, a folder that `train` wrote, or its result."""
    return loading.build(loading.open_kind(model, SPANS))


def caveats(card: Card) -> list[str]:
    """What was in the gold and could not be learned, a sentence each."""
    counts = card.scores.get("left_out", {})
    return [
        str(text).format(count=thousands(counts[key])) for key, text in _LEFT_OUT.items() if counts.get(key)
    ]
