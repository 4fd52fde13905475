"""Sentence segmenters and label classifiers for legal text. Nothing here imports Django."""

from segmenters.base import Segmenter, Sentence
from segmenters.errors import SatzwerkError
from segmenters.folders import save
from segmenters.loading import load
from segmenters.record import Record
from segmenters.registry import methods
from segmenters.training import train

__all__ = ["Record", "SatzwerkError", "Segmenter", "Sentence", "load", "methods", "save", "train"]
