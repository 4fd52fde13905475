"""The words that a network knows, what kind each is, and which languages it speaks for."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmenters.sentences.languages.language import Language, entries
from segmenters.sentences.network.features import (
    WORDS_BEFORE,
    Block,
    Features,
    Keys,
    keys_of,
    letters_around,
    words_seen,
)
from segmenters.sentences.network.measures import measure
from segmenters.text.words import WORD

Weights = Mapping[str, NDArray[Any]]

KINDS = UNKNOWN, ORDINARY, ABBREVIATION, CLOSING, TITLE, COMMON, JOINING = range(7)  # of two, the later wins
ARRAYS = ("vocabulary", "word_kinds", "word_votes", "languages")  # the lexicon's share of the weights

_INDEX_BITS = 17
_NEAR_WORDS = np.arange(-14, 14, dtype=np.int64)


class Lexicon:
    """The vocabulary is sorted; its first key, 0, is any other word. The first edition has nothing else."""

    def __init__(self, weights: Weights) -> None:
        self.arrays = {name: weights[name] for name in ARRAYS if name in weights}
        self.keys: Keys = weights["vocabulary"]
        self.edition = 2 if "languages" in weights else 1
        self.kinds = weights.get("word_kinds", np.zeros(len(self.keys), dtype=np.uint8))
        self.languages: list[str] = bytes(weights.get("languages", b"")).decode().split()
        self._votes = weights.get("word_votes", np.zeros((len(self.keys), 0))).astype(np.float32)
        if self._votes.shape != (len(self.keys), len(self.languages)):
            raise ValueError("the languages do not fit the vocabulary")
        # For the first bits of a key, the first row that has them: several times quicker than a search.
        starts = np.arange(1 << _INDEX_BITS, dtype=np.uint64) << np.uint64(64 - _INDEX_BITS)
        self._index = np.searchsorted(self.keys, starts).clip(max=len(self.keys) - 1).astype(np.int32)

    def rows(self, keys: Keys) -> NDArray[np.int32]:
        """Each word's row among the embeddings."""
        rows = self._index.take((keys >> np.uint64(64 - _INDEX_BITS)).view(np.int64))
        later = np.flatnonzero(self.keys.take(rows) < keys)
        rows[later] = np.searchsorted(self.keys, keys[later], side="right") - 1
        return rows * (self.keys.take(rows) == keys)

    def language(self, rows: NDArray[np.int32], hint: str | None = None) -> int:
        """The place among `languages` of that of these words, or -1 where none of them tells."""
        if hint in self.languages:
            return self.languages.index(hint)
        votes = np.bincount(rows, minlength=len(self.keys)).astype(np.float32) @ self._votes
        return int(votes.argmax()) if votes.any() else -1

    def features(self, block: Block, rows: NDArray[np.int32], language: int) -> Features:
        """A block's features. Its measures end in its language and those of the words near each candidate."""
        measures = measure(block, self.kinds.take(rows[WORDS_BEFORE:]) == JOINING)
        near = self._votes.take(rows.take(block.following + _NEAR_WORDS[:, None], mode="clip"), axis=0).sum(0)
        near /= near @ np.ones((len(self.languages), 1), dtype=np.float32) + 1
        whole = np.zeros_like(near)
        if language >= 0:
            whole[:, language] = 1
        measures = np.concatenate([measures, whole, near], axis=1)
        seen = words_seen(block, self.edition)
        return Features(rows, block.traits, block.following, seen, letters_around(block), measures)

    def with_words(self, keys: Keys) -> "Lexicon":
        """This lexicon and further words, which are of no special kind."""
        vocabulary = np.union1d(self.keys, keys)
        arrays = self.arrays | {"vocabulary": vocabulary}
        if self.edition > 1:
            rows = self.rows(vocabulary)
            arrays |= {name: arrays[name][rows] for name in ("word_kinds", "word_votes")}
        return Lexicon(arrays)


def _listed(language: Language) -> dict[int, list[str]]:
    closing = [WORD.findall(entry)[-1] for entry in entries(language.closing)]
    return {
        ABBREVIATION: language.abbreviations.split(),
        CLOSING: [word for word in closing if len(word) > 1],
        TITLE: language.titles.split(),
        COMMON: language.common.split(),
        JOINING: language.joining.split(),
    }


def from_languages(languages: Collection[Language], ordinary: Keys) -> Lexicon:
    """The lexicon of a new network: the words of the language files, and these from its gold."""
    listed = [{kind: keys_of(words) for kind, words in _listed(one).items()} for one in languages]
    every = [np.zeros(1, dtype=np.uint64), ordinary, *(keys for one in listed for keys in one.values())]
    vocabulary = np.unique(np.concatenate(every))
    kinds = np.full(len(vocabulary), ORDINARY, dtype=np.uint8)
    kinds[0] = UNKNOWN
    for one in listed:
        for kind, keys in one.items():
            kinds = np.maximum(kinds, np.isin(vocabulary, keys) * np.uint8(kind))
    votes = np.array([np.isin(vocabulary, one[COMMON]) for one in listed]).T
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)  # "la" speaks for three languages
    codes = " ".join(language.code for language in languages).encode()
    return Lexicon(
        {
            "vocabulary": vocabulary,
            "word_kinds": kinds,
            "word_votes": np.ascontiguousarray(shares, dtype=np.float16),
            "languages": np.frombuffer(codes, dtype=np.uint8),
        }
    )
