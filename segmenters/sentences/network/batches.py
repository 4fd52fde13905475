"""Marked texts as batches for torch."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from segmenters.sentences.network import sieve
from segmenters.sentences.network.features import WORDS_BEFORE, Block, Features, blocks
from segmenters.sentences.network.layers import Batch
from segmenters.sentences.network.layouts import unmark
from segmenters.sentences.network.lexicon import Lexicon
from segmenters.text.words import Ints

RUN = 128  # consecutive candidates that stay together in a batch


class Example(NamedTuple):
    features: Features
    labels: NDArray[np.bool_]
    own: slice


class Run(NamedTuple):
    example: Example
    first: int
    last: int


class Read(NamedTuple):
    """A block of a marked text, as a lexicon reads it."""

    block: Block
    rows: NDArray[np.int32]
    language: int
    is_boundary: NDArray[np.bool_]  # for each gap of the text

    @property
    def labels(self) -> NDArray[np.bool_]:
        return self.is_boundary[self.block.gaps]

    def slots(self, lexicon: Lexicon) -> Ints:
        return sieve.slots(self.block, lexicon.kinds[self.rows], self.language)


def read(texts: Iterable[str], lexicon: Lexicon) -> Iterator[Read]:
    for marked in texts:
        words, gold = unmark(marked)
        is_boundary = np.zeros(len(words), dtype=np.bool_)
        is_boundary[gold] = True
        for block in blocks(words, lexicon.edition):
            rows = lexicon.rows(block.keys)
            yield Read(block, rows, lexicon.language(rows), is_boundary)


def prepare(texts: Iterable[Read], lexicon: Lexicon) -> list[Example]:
    return [
        Example(lexicon.features(one.block, one.rows, one.language), one.labels, own)
        for one in texts
        if (own := one.block.own_candidates()).stop > own.start
    ]


def runs(prepared: Iterable[Example], rng: random.Random) -> list[Run]:
    found = []
    for example in prepared:
        own = example.own
        cuts = range(own.start + rng.randint(RUN // 2, RUN), own.stop - RUN // 4, RUN)
        found += [Run(example, *edges) for edges in zip([own.start, *cuts], [*cuts, own.stop], strict=True)]
    return found


def join(group: Sequence[Run]) -> Batch:
    words, traits, following, seen, stretches = [], [], [], [], []
    words_so_far = 0
    for (features, _, _), first, last in group:
        edges = np.append(
            features.following[first - 1] if first else WORDS_BEFORE, features.following[first:last]
        )
        start, end = edges[0] - WORDS_BEFORE, features.seen[first:last].max() + 1
        words.append(features.words[start:end])
        traits.append(features.traits[:, start:end])
        following.append(edges[1:] - start + words_so_far)
        seen.append(features.seen[first:last] - start + words_so_far)
        stretches.append(edges[1:] - edges[:-1])
        words_so_far += end - start
    return Batch(
        np.concatenate(words),
        np.concatenate(traits, axis=1),
        np.concatenate(following),
        np.concatenate(seen),
        np.concatenate(stretches),
        np.concatenate([one.features.letters[first:last] for one, first, last in group]),
        np.concatenate([one.features.measures[first:last] for one, first, last in group]),
        np.arange(len(group)).repeat([last - first for _, first, last in group]),
        torch.from_numpy(np.concatenate([one.labels[first:last] for one, first, last in group])).float(),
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
