"""A document as a vector. Its start and its end count apart, since that is where a court gives its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from segmenters.labels.frozen import pretrained
from segmenters.labels.sentence_vectors import SentenceVectors
from segmenters.labels.target import Sentences
from segmenters.labels.tfidf import Tfidf
from segmenters.method import Files, Progress, Settings, Training, part_of, silent
from segmenters.text.record import Record
from segmenters.translation import gettext as _

_EDGE_CHARACTERS, _EDGE_SENTENCES = 1500, 8


def _bert(settings: Settings, files: Files | None = None) -> Any:
    import torch  # only this encoder needs it

    return pretrained(settings, files, "cuda" if torch.cuda.is_available() else "cpu")


def fit(training: Training, progress: Progress) -> tuple[Any, Any]:
    """An encoder, and the vectors of the training documents."""
    encoder: Any
    match training.settings["encoder"]:
        case "tfidf":
            encoder = Tfidf.fit("words", [record.text for record in training.records])[0]
        case "word2vec":
            encoder = SentenceVectors.fit(training, part_of(progress, 0, 0.5))
        case _:
            encoder = _bert(training.settings)
    return encoder, encode(encoder, training.records, part_of(progress, 0.5, 1))


def read(files: Files, settings: Settings) -> Any:
    if settings["encoder"] == "tfidf":
        return Tfidf.read("words", files)
    return SentenceVectors.read(files) if settings["encoder"] == "word2vec" else _bert(settings, files)


def encode(encoder: Any, records: Sequence[Record], progress: Progress = silent) -> Any:
    if isinstance(encoder, Tfidf):
        parts = (slice(None), slice(_EDGE_CHARACTERS), slice(-_EDGE_CHARACTERS, None))
        return sparse.hstack([encoder.encode([one.text[part] for one in records]) for part in parts]).tocsr()
    rows = []
    for done, record in enumerate(records):
        progress(done / len(records), _("Encoding sentences"))
        vectors = encoder.encode(Sentences(record).texts or [""])
        means = [
            part.mean(axis=0) for part in (vectors, vectors[:_EDGE_SENTENCES], vectors[-_EDGE_SENTENCES:])
        ]
        rows.append(np.concatenate([*means, vectors.max(axis=0)]))  # one sentence may settle a question
    return np.array(rows, np.float64)
