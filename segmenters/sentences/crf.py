"""A linear-chain conditional random field (python-crfsuite) over the places where a sentence might end."""

import numpy as np
import pycrfsuite

from segmenters.base import Candidates, Segmenter
from segmenters.crfsuite import FILE, checked, train_in_child
from segmenters.method import Files, Settings, Training
from segmenters.sentences import crf_features
from segmenters.sentences.examples import examples
from segmenters.text.tokens import Tokens
from segmenters.text.words import Words

END, INSIDE = "end", "inside"


class Crf(Segmenter):
    def __init__(self, model: bytes, settings: Settings) -> None:
        self.model = checked(model)  # a tagger only points into these bytes
        self.features = crf_features.parse(settings["features"])
        self.everywhere = settings["everywhere"]

    def candidates(self, words: Words) -> Candidates:
        tokens = Tokens(words)
        gaps, centres = tokens.places(self.everywhere)
        tagger = pycrfsuite.Tagger()  # it holds the current sequence, so threads cannot share one
        probabilities: list[float] = []
        with tagger.open_inmemory(self.model):
            for sequence in crf_features.sequences(tokens, centres, self.features):
                tagger.set(sequence)
                probabilities += [tagger.marginal(END, at) for at in range(len(sequence))]
        return Candidates(gaps, np.clip(probabilities, 0.0, 1.0))


def train(training: Training) -> Files:
    # With nothing to learn, crfsuite writes a model that crashes whoever uses it. This raises then.
    any(example.is_boundary.any() for example in examples(training))
    job = {
        "settings": training.settings,
        "documents": [(record.text, record.boundaries) for record in training.records],
    }
    return train_in_child("segmenters.sentences.crf_trainer", job, training.progress)


def load(files: Files, settings: Settings) -> Crf:
    return Crf(files[FILE], settings)
