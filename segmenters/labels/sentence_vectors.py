"""A sentence encoder: the mean of word2vec vectors, where frequent words count less (Arora et al. 2017)."""

import json
from pathlib import Path

import numpy as np
from safetensors import numpy as tensors

from segmenters.labels.target import Floats
from segmenters.method import Files, Progress, Training
from segmenters.text.words import WORD

_ALPHA = 0.001  # a word of this frequency counts half
_WINDOW = 5


class SentenceVectors:
    def __init__(self, words: list[str], vectors: Floats) -> None:
        self.words, self.vectors = words, vectors
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def fit(cls, training: Training, progress: Progress) -> "SentenceVectors":
        """Word vectors and frequencies come from the training documents' whole texts, in scope or not."""
        from segmenters import word_vectors  # gensim is slow to import, and only training needs it

        settings, texts = training.settings, [record.text for record in training.records]
        if settings["vectors"]:
            words, vectors = word_vectors.read(Path(settings["vectors"]))
        else:
            tokens = [WORD.findall(text.lower()) for text in texts]
            size, passes = settings["vector_size"], settings["vector_epochs"]
            words, vectors = word_vectors.learn(tokens, size, training.seed, progress, passes, _WINDOW)
        plain = cls(words, vectors)
        rows = np.array([row for text in texts for row in plain._known(text)], dtype=np.int64)
        frequency = np.bincount(rows, minlength=len(words)) / max(len(rows), 1)
        return cls(words, (vectors * (_ALPHA / (_ALPHA + frequency))[:, None]).astype(np.float32))

    @classmethod
    def read(cls, files: Files) -> "SentenceVectors":
        return cls(
            json.loads(files["vocabulary.json"]), tensors.load(files["vectors.safetensors"])["vectors"]
        )

    def files(self) -> Files:
        return {
            "vocabulary.json": json.dumps(self.words).encode(),
            "vectors.safetensors": tensors.save({"vectors": self.vectors}),
        }

    def _known(self, text: str) -> list[int]:
        # A file's vectors may or may not be in lower case.
        rows = (self._rows.get(word, self._rows.get(word.lower())) for word in WORD.findall(text))
        return [row for row in rows if row is not None]

    def encode(self, texts: list[str]) -> Floats:
        encoded = np.zeros((len(texts), self.vectors.shape[1]), dtype=np.float32)
        for index, text in enumerate(texts):
            if rows := self._known(text):
                encoded[index] = self.vectors[rows].mean(axis=0)
        return encoded
