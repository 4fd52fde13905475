"""Marked texts as batches for torch."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from segmenters.sentences.network.features import WORDS_AFTER, WORDS_BEFORE, Features, Keys, blocks, word_rows
from segmenters.sentences.network.layers import Batch
from segmenters.sentences.network.layouts import unmark

RUN = 128  # consecutive candidates that stay together in a batch


class Run(NamedTuple):
    features: Features
    labels: NDArray[np.bool_]
    first: int
    last: int


def runs(texts: Iterable[str], rng: random.Random) -> list[Run]:
    found = []
    for marked in texts:
        words, gold = unmark(marked)
        for features, own in blocks(words):
            labels = np.isin(features.gaps, gold)
            cuts = range(own.start + rng.randint(RUN // 2, RUN), own.stop - RUN // 4, RUN)
            edges = zip([own.start, *cuts], [*cuts, own.stop], strict=True)
            found += [Run(features, labels, first, last) for first, last in edges]
    return found


def join(group: Sequence[Run], vocabulary: Keys) -> Batch:
    total = sum(run.last - run.first for run in group)
    keys, traits, stretch, following = [], [], [], []
    words_so_far = candidates_so_far = 0
    for features, _, first, last in group:
        edges = np.append(
            features.following[first - 1] if first else WORDS_BEFORE, features.following[first:last]
        )
        start, end = edges[0] - WORDS_BEFORE, edges[-1] + WORDS_AFTER
        keys.append(features.keys[start:end])
        traits.append(features.traits[:, start:end])
        own = np.arange(candidates_so_far, candidates_so_far + last - first).repeat(np.diff(edges))
        stretch += [np.full(WORDS_BEFORE, total), own, np.full(WORDS_AFTER, total)]
        following.append(edges[1:] - start + words_so_far)
        words_so_far += end - start
        candidates_so_far += last - first
    arrays = (
        word_rows(np.concatenate(keys), vocabulary),
        np.concatenate(traits, axis=1),
        np.concatenate(stretch),
        np.concatenate(following),
        np.concatenate([run.features.letters[run.first : run.last] for run in group], dtype=np.int64),
        np.concatenate([run.features.measures[run.first : run.last] for run in group]),
        np.arange(len(group)).repeat([run.last - run.first for run in group]),
        np.concatenate([run.labels[run.first : run.last] for run in group], dtype=np.float32),
    )
    return Batch(*map(torch.from_numpy, arrays))


def groups(found: Sequence[Run], size: int, rng: random.Random) -> Iterator[list[Run]]:
    """The runs in random order, in groups of about this many candidates."""
    group, count = [], 0
    for run in rng.sample(found, len(found)):
        group.append(run)
        count += run.last - run.first
        if count >= size:
            yield group
            group, count = [], 0
    if group:
        yield group
