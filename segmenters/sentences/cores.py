"""Many documents on all cores."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor

from joblib import cpu_count

from segmenters.base import Segmenter
from segmenters.sentences.suggesting import suggest
from segmenters.store.folders import Model
from segmenters.store.loading import load
from segmenters.text.record import Record

Suggested = Iterator[tuple[Record, list[int]]]

ALONE_SECONDS = 2.0  # a shorter job is done before further processes have started
BATCH = 200_000  # characters that a process gets at a time

_loaded: list[Segmenter] = []  # in a worker process, its model


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker(model: Model) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C and stops the pool
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _loaded.append(load(model))


def _work(records: list[Record], language: str | None) -> list[list[int]]:
    return [suggest(_loaded[0], record, language) for record in records]


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    try:
        for record in records:
            batch.append(record)
            size += len(record.text) + 1000  # even an empty text takes its time
            if size >= BATCH:
                yield batch
                batch, size = [], 0
    except Exception:
        yield batch  # what was read before a broken file is still wanted
        raise
    if batch:
        yield batch


def _shared(model: Model, records: Iterable[Record], language: str | None, cores: int) -> Suggested:
    pending: deque[tuple[list[Record], Future[list[list[int]]]]] = deque()

    def finished(keep: int) -> Suggested:
        while len(pending) > keep:
            # A batch that failed stays first, so nothing after it is given out.
            batch, found = pending[0][0], pending[0][1].result()
            pending.popleft()
            yield from zip(batch, found, strict=True)

    # A fork is not safe where the caller has threads. Windows allows a pool no more than 61 processes.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(cores, 60), context, _start_worker, (model,)) as pool:
        try:
            for batch in _batches(records):
                pending.append((batch, pool.submit(_work, batch, language)))
                yield from finished(keep=2 * cores)
        except Exception:
            yield from finished(keep=0)
            raise
        yield from finished(keep=0)


def suggest_all(model: Model, records: Iterable[Record], language: str | None = None) -> Suggested:
    """Each record with its boundaries, in the given order. Only a few batches are in memory at a time."""
    segmenter, remaining = load(model), iter(records)
    cores, spent = cpu_count(), 0.0
    for record in remaining:
        started = time.monotonic()
        boundaries = suggest(segmenter, record, language)
        spent += time.monotonic() - started
        yield record, boundaries
        if cores > 1 and spent >= ALONE_SECONDS:
            yield from _shared(model, remaining, language, cores)
