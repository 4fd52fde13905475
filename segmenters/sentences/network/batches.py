"""Marked texts as batches for torch."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from segmenters.sentences.network.features import WORDS_AFTER, WORDS_BEFORE, Features, blocks
from segmenters.sentences.network.layers import Batch
from segmenters.sentences.network.layouts import unmark
from segmenters.sentences.network.lexicon import Lexicon

RUN = 128  # consecutive candidates that stay together in a batch


class Block(NamedTuple):
    features: Features  # with the lexicon's measures
    words: NDArray[np.int32]
    labels: NDArray[np.bool_]
    own: slice


class Run(NamedTuple):
    block: Block
    first: int
    last: int


def prepare(texts: Iterable[str], lexicon: Lexicon) -> list[Block]:
    found = []
    for marked in texts:
        words, gold = unmark(marked)
        is_boundary = np.zeros(len(words), dtype=np.bool_)
        is_boundary[gold] = True
        for features, own in blocks(words, lexicon.edition):
            rows = lexicon.rows(features.keys)
            measured = features._replace(measures=lexicon.measures(features, rows))
            found.append(Block(measured, rows, is_boundary[features.gaps], own))
    return found


def runs(prepared: Iterable[Block], rng: random.Random) -> list[Run]:
    found = []
    for block in prepared:
        own = block.own
        cuts = range(own.start + rng.randint(RUN // 2, RUN), own.stop - RUN // 4, RUN)
        found += [Run(block, *edges) for edges in zip([own.start, *cuts], [*cuts, own.stop], strict=True)]
    return found


def join(group: Sequence[Run]) -> Batch:
    words, traits, following, stretches = [], [], [], []
    words_so_far = 0
    for (features, rows, _, _), first, last in group:
        edges = np.append(
            features.following[first - 1] if first else WORDS_BEFORE, features.following[first:last]
        )
        start, end = edges[0] - WORDS_BEFORE, edges[-1] + WORDS_AFTER
        words.append(rows[start:end])
        traits.append(features.traits[:, start:end])
        following.append(edges[1:] - start + words_so_far)
        stretches.append(edges[1:] - edges[:-1])
        words_so_far += end - start
    return Batch(
        np.concatenate(words),
        np.concatenate(traits, axis=1),
        np.concatenate(following),
        np.concatenate(stretches),
        np.concatenate([block.features.letters[first:last] for block, first, last in group]),
        np.concatenate([block.features.measures[first:last] for block, first, last in group]),
        np.arange(len(group)).repeat([last - first for _, first, last in group]),
        torch.from_numpy(np.concatenate([block.labels[first:last] for block, first, last in group])).float(),
    )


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
