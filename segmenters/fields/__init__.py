"""Models for coding forms. `segmenters.train(records, layer=...)` trains one, and `load` opens it."""

from segmenters.fields.answerer import Answer, Answerer, caveats, load
from segmenters.fields.evaluation import crossvalidate, evaluate

__all__ = ["Answer", "Answerer", "caveats", "crossvalidate", "evaluate", "load"]
