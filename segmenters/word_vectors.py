"""Word vectors: word2vec trained on the documents, or read from a file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from segmenters.errors import SatzwerkError
from segmenters.method import Progress
from segmenters.translation import gettext as _

Vectors = tuple[list[str], NDArray[np.float32]]

_MOST_WORDS = 200_000  # such files list the most frequent words first
_PIECE = 1000  # tokens; gensim drops the rest of a very long "sentence"


def read(path: Path) -> Vectors:
    """word2vec's text or binary format. Never gensim's own, which is a pickle."""
    if not path.is_file():
        raise SatzwerkError(
            _('There is no file {path}. Correct the setting "vectors", or leave it empty.').format(path=path)
        )
    try:
        found = KeyedVectors.load_word2vec_format(
            str(path.resolve()),
            binary=bool({".bin", ".model"} & set(path.suffixes)),
            limit=_MOST_WORDS,
            unicode_errors="replace",
        )
    except (ValueError, EOFError, OSError) as error:
        raise SatzwerkError(
            _("{path} is not in word2vec's text format or, named .bin, its binary one: {error}").format(
                path=path, error=str(error)[:100]
            )
        ) from None
    return found.index_to_key, found.vectors


def learn(
    texts: Sequence[list[str]], size: int, seed: int, progress: Progress, passes: int = 3, window: int = 3
) -> Vectors:
    pieces = [text[first : first + _PIECE] for text in texts for first in range(0, len(text), _PIECE)]
    # One worker, or the seed would not fix the result. Rare words stay unknown, as new ones will be later.
    model = Word2Vec(vector_size=size, min_count=3, window=window, workers=1, seed=seed)
    model.build_vocab(pieces)
    rates = np.linspace(model.alpha, model.min_alpha, passes + 1)
    for done in range(passes if len(model.wv) else 0):
        progress(done / passes, _("Training word vectors"))
        model.train(
            pieces, total_examples=len(pieces), epochs=1, start_alpha=rates[done], end_alpha=rates[done + 1]
        )
    return model.wv.index_to_key, model.wv.vectors
