"""The models that a project can use, each under a reference that a round can store."""

import segmenters
from annotator.projects.models import Layer
from segmenters.loading import model_names
from segmenters.sentences.methods import DEFAULT_MODEL

MARKUP = "markup"  # not a model: the labels that a source's own markup implies


def choices(layer: Layer) -> dict[str, str]:
    """Titles by reference, the default first."""
    if layer.has_labels:
        has_markup = layer.project.documents.filter(source__suggested__has_key=layer.name).exists()
        return {MARKUP: "the files' own markup"} if has_markup else {}
    return {name: name for name in [DEFAULT_MODEL, *model_names()]}


def load_segmenter(layer: Layer, reference: str) -> segmenters.Segmenter:
    return segmenters.load(reference)
