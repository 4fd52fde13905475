"""The first stage of the methods that have two: support vector classifiers score each sentence by its words.

The second stage learns from scores that this one gave to documents that it had not seen, or it would trust
them too much. With the setting `bert`, a pretrained encoder's sentence vectors stand beside the words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from segmenters.labels import neighbours
from segmenters.labels.frozen import Frozen, pretrained
from segmenters.labels.linear import Linear, support_vectors
from segmenters.labels.target import Examples, Flags, Floats, Target
from segmenters.labels.tfidf import Matrix, Tfidf
from segmenters.method import Files, Progress, Settings, Training
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_UNITS = ("words", "characters")
_INNER_FOLDS = 5
_WORD_COST = 0.5
_MEANING_WEIGHT = 0.7  # the length of a sentence vector, where that of the words is 1
_ENCODING = 0.125  # of the progress

Scores = dict[str, Floats]  # by view: a row a sentence, a column a question


class Reading(NamedTuple):
    """What the first stage makes of one document."""

    scores: Scores
    words: Matrix


class _Vectors(NamedTuple):
    words: Matrix
    characters: Matrix
    meanings: Floats | None
    lengths: list[int]  # of the documents

    def view(self, name: str) -> Matrix:
        if name == "edges":
            return self.words
        if name == "beside":
            return neighbours.side_by_side(self.words, self.lengths)
        if name == "sentence":
            counted = sparse.hstack([self.words, self.characters], format="csr") * 0.5**0.5
        else:
            counted = neighbours.windows(self.words, self.lengths)
        if self.meanings is None:
            return counted
        meant = sparse.csr_matrix(normalize(self.meanings)) * _MEANING_WEIGHT
        if name == "window":
            meant = neighbours.windows(meant, self.lengths) * _MEANING_WEIGHT
        return sparse.hstack([counted, meant], format="csr")


def views_of(target: Target) -> list[str]:
    return ["sentence", "window", *["edges"] * target.single]


def questions(examples: Examples, view: str = "sentence") -> Flags:
    """What is learned from a view."""
    gold = examples.gold
    if view == "edges":
        return np.vstack([neighbours.edges(part) for part in examples.by_document(gold)])
    if examples.target.single:
        return gold
    # The last column is "any label", which has the most examples. A lone label is that already.
    anything = np.asarray(gold.any(axis=1, keepdims=True))
    return np.hstack([gold, anything]) if gold.shape[1] > 1 and view != "window" else anything


def inner_folds(lengths: list[int], seed: int) -> Ints:
    """Each sentence's fold: by document, or with too few of those by turns."""
    if len(lengths) < _INNER_FOLDS:
        return np.arange(sum(lengths)) % _INNER_FOLDS
    return np.repeat(np.random.default_rng(seed).permutation(len(lengths)) % _INNER_FOLDS, lengths)


def splits(folds: Ints) -> Iterator[tuple[Flags, Flags]]:
    for fold in np.unique(folds):
        held = folds == fold
        yield (held if held.all() else ~held), held  # a lone sentence has to serve as both


def _encoder(settings: Settings, files: Files | None = None) -> Frozen | None:
    return pretrained(settings, files) if settings.get("bert") else None


@dataclass
class FirstStage:
    counters: list[Tfidf]
    encoder: Frozen | None
    layers: dict[str, Linear]  # by view, the mean of the folds' classifiers

    @classmethod
    def fit(
        cls, training: Training, examples: Examples, views: Sequence[str], folds: Ints, progress: Progress
    ) -> tuple["FirstStage", list[Reading]]:
        """The stage, and its reading of each document with scores from outside the sentences' folds."""
        progress(0, _("Counting words"))
        counters, (words, characters) = zip(*(Tfidf.fit(u, examples.texts) for u in _UNITS), strict=True)
        stage, meanings = cls([*counters], _encoder(training.settings), {}), []
        if stage.encoder:
            for done, document in enumerate(examples.documents):
                progress(_ENCODING * done / len(examples.documents), _("Encoding sentences"))
                meanings.append(stage.encoder.encode(document))
        vectors = _Vectors(words, characters, np.vstack(meanings) if meanings else None, examples.lengths)
        scores: Scores = {}
        for number, name in enumerate(views):
            view, gold = vectors.view(name), questions(examples, name)
            scores[name], fitted = np.zeros(gold.shape), []
            for fold, (rest, held) in enumerate(splits(folds)):
                share = (number + fold / _INNER_FOLDS) / len(views)
                progress(_ENCODING + (1 - _ENCODING) * share, _("Weighing words"))
                fitted.append(support_vectors(view[rest], gold[rest], _WORD_COST, True, training.seed))
                scores[name][held] = fitted[-1](view[held])
            stage.layers[name] = Linear.mean(fitted)
        return stage, [
            Reading({name: found[rows] for name, found in scores.items()}, words[rows])
            for rows in examples.by_document(np.arange(len(folds)))
        ]

    @classmethod
    def read(cls, files: Files, settings: Settings, views: Sequence[str]) -> "FirstStage":
        counters = [Tfidf.read(unit, files) for unit in _UNITS]
        return cls(counters, _encoder(settings, files), {name: Linear.read(name, files) for name in views})

    def files(self) -> Files:
        parts = [one.files() for one in (*self.counters, self.encoder) if one]
        parts += [layer.files(name) for name, layer in self.layers.items()]
        return {name: data for part in parts for name, data in part.items()}

    def __call__(self, texts: list[str]) -> Reading:
        words, characters = (counter.encode(texts) for counter in self.counters)
        meanings = self.encoder.encode(texts) if self.encoder else None
        vectors = _Vectors(words, characters, meanings, [len(texts)])
        return Reading({name: layer(vectors.view(name)) for name, layer in self.layers.items()}, words)
