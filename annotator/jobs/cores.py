"""A process for each core. They import this module before Django is set up, so it imports no model."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any

import django
from django.utils.module_loading import import_string
from threadpoolctl import threadpool_limits


def _exit_when_cut(lifeline: Any) -> None:
    # By asking again and again: on Windows, a thread that blocks on a pipe deadlocks the import of SciPy.
    with suppress(OSError):
        while not lifeline.poll(0.2):
            pass
    os._exit(0)


def _prepare(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)  # people who are annotating come first
    # One thread each: the variables reach the libraries that are yet to load, the limit the others.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)
    django.setup()


def _call(path: str, arguments: tuple[Any, ...]) -> None:
    import_string(path)(*arguments)


class Cores:
    """Its processes start when they are needed. They end at `close`, or when this process dies."""

    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would share the database's connection
        self._theirs, self._ours = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, context, _prepare, (self._theirs,))

    def submit(self, path: str, *arguments: Any) -> Future[None]:
        return self._pool.submit(_call, path, arguments)

    def close(self) -> None:
        self._ours.close()
        self._pool.shutdown(cancel_futures=True)
        self._theirs.close()
