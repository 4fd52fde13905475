"""The method itself, imported only when it is used."""

import json
from collections import Counter

import numpy as np
from segmenters.words import Words

from segmenters.base import Candidates, Segmenter
from segmenters.method import Files, Settings, Training


class Signs(Segmenter):
    def __init__(self, shares: dict[str, float]) -> None:
        self.shares = shares

    def candidates(self, words: Words) -> Candidates:
        gaps = [gap for gap in range(1, len(words)) if words.gap_text(gap) in self.shares]
        shares = [self.shares[words.gap_text(gap)] for gap in gaps]
        return Candidates(np.array(gaps, dtype=np.int64), np.array(shares))


def train(training: Training) -> Files:
    seen: Counter[str] = Counter()
    ends: Counter[str] = Counter()
    for done, record in enumerate(training.records):
        training.progress(done / len(training.records), "Counting signs")
        words = Words(record.text)
        seen.update(map(words.gap_text, range(1, len(words))))
        ends.update(map(words.gap_text, words.gaps(record.boundaries or ())))
    shares = {
        signs: ends[signs] / seen[signs] for signs in ends if seen[signs] >= training.settings["fewest"]
    }
    return {"shares.json": json.dumps(shares).encode()}


def load(files: Files, settings: Settings) -> Signs:
    return Signs(json.loads(files["shares.json"]))
