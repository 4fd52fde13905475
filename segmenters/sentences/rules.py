"""Boundaries by rule."""

import re

import numpy as np

from segmenters.base import Candidates, Segmenter
from segmenters.method import Files, Settings
from segmenters.words import Words

_END = re.compile(r"(?:[^\W\d_]{5}|\))[.?!]\s+(?=[(§A-ZÄÖÜ])")


class Rules(Segmenter):
    def candidates(self, words: Words) -> Candidates:
        gaps = np.array(words.gaps(match.end() for match in _END.finditer(words.text)), dtype=np.int64)
        return Candidates(gaps, np.ones(len(gaps)))


def load(files: Files, settings: Settings) -> Rules:
    return Rules()
