"""Sentence segmenters and label classifiers for legal text. Nothing here imports Django."""

import sys
from importlib import import_module

from segmenters.base import Segmenter, Sentence
from segmenters.errors import SatzwerkError
from segmenters.scoring.estimates import estimate
from segmenters.store.folders import save
from segmenters.store.loading import load
from segmenters.store.registry import methods
from segmenters.text.record import Record
from segmenters.training import train

__all__ = ["Record", "SatzwerkError", "Segmenter", "Sentence", "estimate", "load", "methods", "save", "train"]

# Programs import these modules from here, where the first release had them.
_FIRST_NAMES = {
    "folders": "store.folders",
    "language": "translation",
    "record": "text.record",
    "scheme": "text.scheme",
    "tokens": "text.tokens",
    "words": "text.words",
}
for _old, _new in _FIRST_NAMES.items():
    globals()[_old] = sys.modules[f"segmenters.{_old}"] = import_module(f"segmenters.{_new}")
