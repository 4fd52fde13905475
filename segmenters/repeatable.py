"""Training a network in torch so that the seed decides its weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch


@contextmanager
def seeded(seed: int, devices: Sequence[int] | None = None) -> Iterator[None]:
    """The caller's random state comes back afterwards, on the CPU and on these GPUs, by default all."""
    with torch.random.fork_rng(devices=devices):
        torch.manual_seed(seed)
        yield


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread, since more change the order of sums and gain little on a small network."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with seeded(seed, devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
