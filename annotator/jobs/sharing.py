"""Cutting a job into parts, which this machine's cores or the task engine's workers share.

A part's function takes a `Tick` and the part's arguments, and stores what it has worked out. It may be
started again after a crash, so it does nothing twice by itself. A part that fails, fails its job.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict
from annotator.jobs import engine
from annotator.jobs.cores import Cores
from annotator.jobs.models import Job
from annotator.jobs.names import function_named, name_of
from annotator.jobs.services import Attempt, Stopped, guarded, this_attempt

Tick = Callable[[], None]  # cheap to call often. It raises `Stopped` once the job is no longer wanted
Part = dict[str, Any]  # plain JSON

DO_PART = "annotator.jobs.sharing.do_part"
SECONDS_BETWEEN_TICKS = 1


def _now_and_then(action: Tick) -> Tick:
    due = 0.0

    def tick() -> None:
        nonlocal due
        if time.monotonic() >= due:
            action()
            due = time.monotonic() + SECONDS_BETWEEN_TICKS

    return tick


def _require_running(job: Job) -> None:
    if not this_attempt(job).exists():
        raise Stopped


def do_part(job_id: int, attempt: int, function: str, part: Part) -> None:
    """In a process of `Cores`."""
    close_old_connections()
    if job := this_attempt(Job(pk=job_id, attempt=attempt)).first():
        with guarded(job):
            function_named(function)(_now_and_then(partial(_require_running, job)), **part)


def _on_all_cores(job: Job, function: str, parts: Sequence[Part], tick: Tick) -> None:
    count, waiting = min(settings.CORES, len(parts)), iter(parts)
    running: set[Future[None]] = set()
    with closing(Cores(count)) as cores:
        while True:
            for part in islice(waiting, 2 * count - len(running)):
                running.add(cores.submit(DO_PART, job.pk, job.attempt, function, part))
            if not running:
                return
            done, running = wait(running, SECONDS_BETWEEN_TICKS, FIRST_COMPLETED)
            for future in done:
                future.result()
            tick()


def share(
    attempt: Attempt, function: Callable[..., None], parts: Sequence[Part], report: Tick, alone: bool = False
) -> None:
    """Returns when all parts are done. `report` tells the attempt its progress.

    `alone` is for work that uses all cores by itself, and whose memory one machine can spare only once.
    """

    @_now_and_then
    def tick() -> None:
        _require_running(attempt.job)
        report()

    if engine.is_used() and len(parts) > 1:
        engine.deferring().share(attempt.job, name_of(function), parts, tick)
    elif alone or min(settings.CORES, len(parts)) <= 1:
        for part in parts:
            function(tick, **part)
    else:
        try:
            _on_all_cores(attempt.job, name_of(function), parts, tick)
        except BrokenProcessPool:
            raise Conflict(_("The job's process ended abruptly. It may have run out of memory.")) from None
    _require_running(attempt.job)
