"""The first stage of the methods that have two: support vector classifiers score each sentence by its words.

The second stage learns from scores that this one gave to documents that it had not seen, or it would trust
them too much. With the setting `bert`, a pretrained encoder's sentence vectors are the views "meaning" and
"meaning_cuts", or without those stand beside the words.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from segmenters.labels import neighbours
from segmenters.labels.frozen import Frozen, pretrained
from segmenters.labels.linear import Linear, ridge, support_vectors
from segmenters.labels.target import Examples, Flags, Floats
from segmenters.labels.tfidf import Matrix, Tfidf
from segmenters.method import Files, Progress, Settings, Training
from segmenters.text.words import Ints
from segmenters.translation import gettext as _

_INNER_FOLDS = 5
_WORD_COST = 0.5
# The lengths of a sentence's other vectors, where that of its words is 1.
_MEANING_WEIGHT, _FORM_WEIGHT = 0.7, 0.6
_ENCODING = 0.125  # of the progress

CUTS = ("cuts", "meaning_cuts")  # the views that tell where passages begin and end

Scores = dict[str, Floats]  # by view: a row a sentence, a column a question


class Reading(NamedTuple):
    """What the first stage makes of one document."""

    scores: Scores
    words: Matrix


class _Vectors(NamedTuple):
    counts: dict[str, Matrix]  # by unit
    meanings: Floats | None
    lengths: list[int]  # of the documents
    views: Collection[str]

    def view(self, name: str) -> Matrix:
        if name == "meaning":
            return self.meanings
        if name == "meaning_cuts":
            return neighbours.with_previous(self.meanings, self.lengths)
        words = self.counts["words"]
        if name == "edges":
            return words
        if name in ("beside", "cuts"):
            if "forms" in self.counts:
                words = sparse.hstack([words, _FORM_WEIGHT * self.counts["forms"]], format="csr")
            return (neighbours.with_previous if name == "cuts" else neighbours.side_by_side)(
                words, self.lengths
            )
        if name == "sentence":
            counted = sparse.hstack([words, self.counts["characters"]], format="csr") * 0.5**0.5
        else:
            counted = neighbours.windows(words, self.lengths)
        if self.meanings is None or "meaning" in self.views:
            return counted
        meant = sparse.csr_matrix(normalize(self.meanings)) * _MEANING_WEIGHT
        if name == "window":
            meant = neighbours.windows(meant, self.lengths) * _MEANING_WEIGHT
        return sparse.hstack([counted, meant], format="csr")


def _units(views: Sequence[str]) -> list[str]:
    return ["words", "characters", *["forms"] * ("cuts" in views)]


def questions(examples: Examples, view: str = "sentence") -> Flags:
    """What is learned from a view."""
    gold = examples.gold
    if view == "edges":
        return np.vstack([neighbours.edges(part) for part in examples.by_document(gold)])
    anything = np.asarray(gold.any(axis=1, keepdims=True))
    if view in CUTS:
        classes = np.hstack([gold, ~anything] if examples.target.single else [~anything, anything])
        return np.vstack([neighbours.cuts(part) for part in examples.by_document(classes)])
    if examples.target.single:
        return gold
    # The last column is "any label", which has the most examples. A lone label is that already.
    return np.hstack([gold, anything]) if gold.shape[1] > 1 and view != "window" else anything


def inner_folds(lengths: list[int], seed: int, count: int = _INNER_FOLDS) -> Ints:
    """Each sentence's fold: by document, or with too few of those by turns."""
    if len(lengths) < _INNER_FOLDS:
        return np.arange(sum(lengths)) % count
    return np.repeat(np.random.default_rng(seed).permutation(len(lengths)) % count, lengths)


def splits(folds: Ints) -> Iterator[tuple[Flags, Flags]]:
    for fold in np.unique(folds):
        held = folds == fold
        yield (held if held.all() else ~held), held  # a lone sentence has to serve as both


def _layer(view: str, vectors: Matrix, gold: Flags, seed: int) -> Linear:
    if view.startswith("meaning"):
        return ridge(vectors, gold)
    return support_vectors(vectors, gold, _WORD_COST, True, seed)


def has_frozen_encoder(settings: Settings) -> bool:
    return bool(settings.get("bert")) and not settings.get("fine_tune")


def _encoder(settings: Settings, files: Files | None = None) -> Frozen | None:
    return pretrained(settings, files) if has_frozen_encoder(settings) else None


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
        counters, counts = zip(*(Tfidf.fit(unit, examples.texts) for unit in _units(views)), strict=True)
        stage, meanings = cls([*counters], _encoder(training.settings), {}), []
        if stage.encoder:
            for done, document in enumerate(examples.documents):
                progress(_ENCODING * done / len(examples.documents), _("Encoding sentences"))
                meanings.append(stage.encoder.encode(document))
        by_unit = dict(zip(_units(views), counts, strict=True))
        vectors = _Vectors(by_unit, np.vstack(meanings) if meanings else None, examples.lengths, views)
        scores: Scores = {}
        for number, name in enumerate(views):
            view, gold = vectors.view(name), questions(examples, name)
            scores[name], fitted = np.zeros(gold.shape), []
            for fold, (rest, held) in enumerate(splits(folds)):
                share = (number + fold / _INNER_FOLDS) / len(views)
                progress(_ENCODING + (1 - _ENCODING) * share, _("Weighing words"))
                fitted.append(_layer(name, view[rest], gold[rest], training.seed))
                scores[name][held] = fitted[-1](view[held])
            stage.layers[name] = Linear.mean(fitted)
            for rest, held in splits(folds):
                # The other folds never give an answer that one alone has, which would teach the reverse.
                if (lonely := np.ptp(gold * 1, axis=0) > np.ptp(gold[rest] * 1, axis=0)).any():
                    scores[name][np.ix_(held, lonely)] = stage.layers[name](view[held])[:, lonely]
        return stage, [
            Reading({name: found[rows] for name, found in scores.items()}, by_unit["words"][rows])
            for rows in examples.by_document(np.arange(len(folds)))
        ]

    @classmethod
    def read(cls, files: Files, settings: Settings, views: Sequence[str]) -> "FirstStage":
        counters = [Tfidf.read(unit, files) for unit in _units(views)]
        return cls(counters, _encoder(settings, files), {name: Linear.read(name, files) for name in views})

    def files(self) -> Files:
        parts = [one.files() for one in (*self.counters, self.encoder) if one]
        parts += [layer.files(name) for name, layer in self.layers.items()]
        return {name: data for part in parts for name, data in part.items()}

    def __call__(self, texts: list[str]) -> Reading:
        counts = {counter.unit: counter.encode(texts) for counter in self.counters}
        meanings = self.encoder.encode(texts) if self.encoder else None
        vectors = _Vectors(counts, meanings, [len(texts)], self.layers)
        return Reading(
            {name: layer(vectors.view(name)) for name, layer in self.layers.items()}, counts["words"]
        )
