"""Models for layers of spans. `segmenters.train(records, layer=...)` trains one, and `load` opens it."""

from segmenters.spans.evaluation import crossvalidate, evaluate
from segmenters.spans.loading import caveats, load, model_names
from segmenters.spans.tagger import FoundLink, FoundSpan, Tagger

__all__ = ["FoundLink", "FoundSpan", "Tagger", "caveats", "crossvalidate", "evaluate", "load", "model_names"]
