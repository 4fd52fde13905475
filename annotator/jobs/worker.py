"""The loop that runs jobs, each in a process of its own.

Training holds the GIL, imports torch and can crash or run out of memory. None of that reaches the server.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from django.conf import settings
from django.db import Error, close_old_connections, connection
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from annotator.core.database import refresh_statistics
from annotator.core.faults import DISK_FULL, NO_DATABASE, READ_ONLY
from annotator.jobs import engine, services
from annotator.jobs.models import Job
from annotator.jobs.names import CHORES
from annotator.jobs.process import JobProcess
from annotator.jobs.upkeep import Upkeep

POLL_SECONDS = 0.3
HEARTBEAT_SECONDS = 1
SECONDS_TO_TIDY_UP = 30
SECONDS_BETWEEN_CHORES = 15
# Short jobs run in the order in which they came. Once a job has run this long, the next starts beside it.
SECONDS_ALONE = 3
MOST_AT_ONCE = 3  # in each of the two lanes

logger = logging.getLogger(__name__)

# This process's jobs are alive, even if a long write keeps their heartbeats out of the database.
supervised: set[int] = set()


def _still_wanted(job: Job) -> bool:
    try:
        return bool(services.this_attempt(job).update(heartbeat=timezone.now()))
    except Error as error:  # hours of training must not be lost to a database that is busy for a while
        logger.warning("Job %s: no heartbeat was stored (%s)", job.pk, error)
        connection.close()
        return True


def _watch(job: Job, process: JobProcess, stopping: threading.Event) -> Callable[[], None]:
    """Wait for the job's end. Returns the write that is due if its row still says that it runs."""
    deadline = time.monotonic() + settings.JOB_HOURS * 3600
    while (exit_code := process.wait(HEARTBEAT_SECONDS)) is None:
        if stopping.is_set():
            return partial(services.hand_back, job)
        if time.monotonic() > deadline:
            message = _("The job was stopped, because it ran for more than {hours} hours.")
            return partial(services.fail, job, message.format(hours=f"{settings.JOB_HOURS:g}"))
        if not _still_wanted(job):
            if Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.DONE).exists():
                process.wait(SECONDS_TO_TIDY_UP)
            return lambda: None
    if exit_code in (0, NO_DATABASE.exit_code):
        return partial(services.interrupt, job)
    logger.warning("Job %s: its process ended with the code %s", job.pk, exit_code)
    if exit_code == DISK_FULL.exit_code:
        return partial(services.fail, job, _("The job stopped, because the server's disk is full."))
    if exit_code == READ_ONLY.exit_code:
        return partial(
            services.fail, job, _("The job stopped, because the server may not write to its disk.")
        )
    return partial(services.fail, job, _("The job's process ended abruptly. It may have run out of memory."))


def _insist(write: Callable[[], None], stopping: threading.Event) -> None:
    """A worker that stops first leaves the job to be found by its stale heartbeat."""
    while True:
        try:
            return write()
        except Error:
            connection.close()
            if stopping.wait(HEARTBEAT_SECONDS):
                return None


def supervise(job: Job, stopping: threading.Event) -> None:
    logger.info("Job %s starts: %s, attempt %s", job.pk, job.function, job.attempt)
    started = time.monotonic()
    supervised.add(job.pk)
    try:
        with translation.override(job.language):
            process = JobProcess(job)
            try:
                conclude = _watch(job, process, stopping)
            finally:
                process.end()
            _insist(conclude, stopping)
    finally:
        supervised.discard(job.pk)
    logger.info("Job %s stops running after %.1f s", job.pk, time.monotonic() - started)


def insulated(step: Callable[[], None], stopping: threading.Event) -> None:
    try:
        step()
    except Exception as error:  # such as a database that is restarting: the worker must outlive it
        logger.error("The worker will try again: %s", error, exc_info=not isinstance(error, Error))
        connection.close()
        stopping.wait(HEARTBEAT_SECONDS)


class Lane:
    """The slow or the quick jobs that this worker runs, each watched by a thread."""

    def __init__(self, slow: bool, stopping: threading.Event) -> None:
        self.slow, self.stopping = slow, stopping
        self.started: dict[threading.Thread, float] = {}

    def start_next(self) -> None:
        self.started = {thread: since for thread, since in self.started.items() if thread.is_alive()}
        if len(self.started) >= MOST_AT_ONCE:
            return
        if any(time.monotonic() - since < SECONDS_ALONE for since in self.started.values()):
            return
        if job := services.claim(self.slow):
            thread = threading.Thread(target=self._supervise, args=(job,), daemon=True)
            thread.start()
            self.started[thread] = time.monotonic()

    def _supervise(self, job: Job) -> None:
        insulated(partial(supervise, job, self.stopping), self.stopping)
        insulated(refresh_statistics, self.stopping)
        connection.close()


def _work(stopping: threading.Event) -> None:
    lanes, upkeep = [Lane(slow, stopping) for slow in (False, True)], Upkeep()

    def step() -> None:
        close_old_connections()
        services.requeue_stale(alive=supervised.copy())
        for lane in lanes:
            lane.start_next()
        upkeep.if_due()

    while not stopping.wait(POLL_SECONDS):
        insulated(step, stopping)
    for lane in lanes:
        for thread in lane.started:
            thread.join()
    connection.close()


def _do_chores(stopping: threading.Event) -> None:
    """In a thread of their own, so that a slow mail server delays no job."""
    while not stopping.wait(SECONDS_BETWEEN_CHORES):
        close_old_connections()
        for chore in CHORES:
            insulated(import_string(chore), stopping)
    connection.close()


@contextmanager
def working() -> Iterator[None]:
    """Run jobs in the background for as long as the block lasts."""
    stopping = threading.Event()
    work = import_module("annotator.jobs.engine.workers").work if engine.is_used() else _work
    loops = [threading.Thread(target=loop, args=(stopping,), daemon=True) for loop in (work, _do_chores)]
    for loop in loops:
        loop.start()
    try:
        yield
    finally:
        stopping.set()
        for loop in loops:
            loop.join()
