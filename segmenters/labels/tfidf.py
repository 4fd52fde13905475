"""Sentence encoders that count: TF-IDF of words and word pairs, of character n-grams, and of outer forms."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from safetensors import numpy as tensors
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import normalize

from segmenters.labels.target import Floats
from segmenters.method import Files
from segmenters.text.words import Ints

Matrix: TypeAlias = sparse.csr_matrix

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_DIGIT = re.compile(r"\d")
_ROMAN = re.compile("[IVX]+")
_HASHED = {"norm": None, "alternate_sign": False, "dtype": np.float32}


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_DIGIT.sub("0", text.lower()))


def _words_and_pairs(text: str) -> list[str]:
    tokens = _tokens(text)
    return tokens + [f"{first} {second}" for first, second in pairwise(["<s>", *tokens, "</s>"])]


def _count_words(texts: list[str]) -> Matrix:
    return HashingVectorizer(analyzer=_words_and_pairs, **_HASHED).transform(texts)


def _count_characters(texts: list[str]) -> Matrix:
    # Cutting up each distinct word once is several times faster than cutting up the text.
    words = CountVectorizer(analyzer=_tokens, dtype=np.float32)
    counts = words.fit_transform(texts)
    hashing = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), **_HASHED)
    pieces = hashing.transform(words.get_feature_names_out())
    # A product over all hash buckets would allocate megabytes for each document, however short.
    used, at = np.unique(pieces.indices, return_inverse=True)
    found = counts @ Matrix((pieces.data, at, pieces.indptr), shape=(pieces.shape[0], len(used)))
    return Matrix((found.data, used[found.indices], found.indptr), shape=(len(texts), pieces.shape[1]))


def _shape(token: str) -> str:
    if token.isdigit():
        return "0" * min(len(token), 3)
    if token[0].isupper():
        return "I" if _ROMAN.fullmatch(token) else "Aa"[: len(token)]
    return ("a" if len(token) < 3 else "aa") if token[0].isalpha() else token


def _forms(text: str) -> list[str]:
    """How a sentence opens and closes, with its digits and capitals: "II." tells where a new part begins."""
    tokens = _TOKEN.findall(text)
    words = [token.lower() for token in tokens if len(token) > 1 and token.isalpha()]
    ends = {
        "first": tokens[:3],
        "shapes": [*map(_shape, tokens[:4])],
        "words": words[:3],
        "last": tokens[:-4:-1],
    }
    found = [" ".join([name, *end[: size + 1]]) for name, end in ends.items() for size in range(len(end))]
    return [*found, f"length {(len(tokens) + 1).bit_length()}"]


def _count_forms(texts: list[str]) -> Matrix:
    return HashingVectorizer(analyzer=_forms, **_HASHED).transform(texts)


_COUNTERS: dict[str, Callable[[list[str]], Matrix]] = {
    "words": _count_words,
    "characters": _count_characters,
    "forms": _count_forms,
}


@dataclass
class Tfidf:
    unit: str
    columns: Ints  # the hash buckets that are kept
    idf: Floats

    @classmethod
    def fit(cls, unit: str, texts: list[str]) -> tuple["Tfidf", Matrix]:
        """The encoder, and the vectors of these texts."""
        counts = _COUNTERS[unit](texts)
        frequency = np.bincount(counts.indices)
        columns = np.flatnonzero(frequency >= min(2, frequency.max()))
        idf = 1 + np.log((1 + len(texts)) / (1 + frequency[columns]))
        encoder = cls(unit, columns, idf.astype(np.float32))
        return encoder, encoder._weigh(counts)

    @classmethod
    def read(cls, unit: str, files: Files) -> "Tfidf":
        stored = tensors.load(files[f"{unit}.safetensors"])
        return cls(unit, stored["columns"], stored["idf"])

    def files(self) -> Files:
        return {f"{self.unit}.safetensors": tensors.save({"columns": self.columns, "idf": self.idf})}

    def encode(self, texts: list[str]) -> Matrix:
        return self._weigh(_COUNTERS[self.unit](texts))

    def _weigh(self, counts: Matrix) -> Matrix:
        # `counts[:, self.columns]`, without its table of all hash buckets.
        at = np.searchsorted(self.columns, counts.indices).clip(max=len(self.columns) - 1)
        known = self.columns[at] == counts.indices
        row_ends = np.concatenate([[0], known.cumsum()])[counts.indptr]
        weights = (1 + np.log(counts.data[known])) * self.idf[at[known]]
        kept = Matrix((weights, at[known], row_ends), shape=(counts.shape[0], len(self.columns)))
        return normalize(kept)
