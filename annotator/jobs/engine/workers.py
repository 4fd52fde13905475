"""Procrastinate's workers, one for each queue, so that a job that waits for its parts holds up none."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import close_old_connections, connection
from procrastinate import App, RetryStrategy
from procrastinate.contrib.django import app as deferring
from procrastinate.exceptions import ProcrastinateException
from procrastinate.jobs import Status

from annotator.jobs import services, worker
from annotator.jobs.cores import Cores
from annotator.jobs.engine import tasks
from annotator.jobs.models import Job
from annotator.jobs.sharing import DO_PART
from annotator.jobs.upkeep import Upkeep

_SECONDS_BETWEEN_CHECKS = 1
_PART_ATTEMPTS = 5  # of a part whose process or worker died

logger = logging.getLogger(__name__)


class Machine:
    """What the tasks do here."""

    def __init__(self, stopping: threading.Event) -> None:
        self.stopping, self.cores, self.upkeep = stopping, Cores(settings.CORES), Upkeep()
        self.threads = ThreadPoolExecutor(4 * worker.MOST_AT_ONCE)

    async def job(self, job_id: int) -> None:
        """The thread outlives a task that is cancelled, so hours of training survive a lost connection."""
        await asyncio.wrap_future(self.threads.submit(self._supervise, job_id))

    def _supervise(self, job_id: int) -> None:
        try:
            if (job := Job.objects.filter(pk=job_id).first()) and services.claim_this(job):
                worker.supervise(job, self.stopping)
        finally:
            connection.close()

    async def part(self, job_id: int, attempt: int, function: str, part: dict[str, Any]) -> None:
        cores = self.cores
        try:
            await asyncio.wrap_future(cores.submit(DO_PART, job_id, attempt, function, part))
        except BrokenProcessPool:
            if cores is self.cores:
                self.cores = Cores(settings.CORES)
                cores.close()
            raise

    def look_after_jobs(self) -> None:
        close_old_connections()
        services.requeue_stale(alive=worker.supervised.copy())
        tasks.defer_forgotten()
        self.upkeep.if_due()


async def _retry_stalled(app: App) -> None:
    """Procrastinate notices a dead worker, and leaves it to us what becomes of its tasks."""
    manager = app.job_manager
    for task in await manager.get_stalled_jobs(seconds_since_heartbeat=settings.WORKER_LOST_SECONDS):
        with suppress(ProcrastinateException):  # another machine was quicker
            if task.attempts < _PART_ATTEMPTS:
                await manager.retry_job(task)
            else:
                await manager.finish_job(task, Status.FAILED, delete_job=False)


async def _serve(machine: Machine, chores: ThreadPoolExecutor) -> None:
    loop, lost = asyncio.get_running_loop(), settings.WORKER_LOST_SECONDS
    app = App(connector=deferring.connector.get_worker_connector())  # type: ignore[attr-defined]
    app.task(name=tasks.JOB)(machine.job)
    app.task(name=tasks.PART, retry=RetryStrategy(max_attempts=_PART_ATTEMPTS, wait=1))(machine.part)
    places = {tasks.QUICK: worker.MOST_AT_ONCE, tasks.SLOW: worker.MOST_AT_ONCE, tasks.PARTS: settings.CORES}
    async with app.open_async():
        workers = [
            asyncio.create_task(
                app.run_worker_async(
                    queues=[queue],
                    name=queue,
                    concurrency=count,
                    delete_jobs="successful",
                    install_signal_handlers=False,
                    shutdown_graceful_timeout=1,  # a part that takes longer goes back to the queue
                    fetch_job_polling_interval=_SECONDS_BETWEEN_CHECKS,  # a retry sends no notification
                    update_heartbeat_interval=lost / 5,
                    stalled_worker_timeout=lost,
                )
            )
            for queue, count in places.items()
        ]
        try:
            while not machine.stopping.is_set() and not any(one.done() for one in workers):
                await loop.run_in_executor(
                    chores, worker.insulated, machine.look_after_jobs, machine.stopping
                )
                await _retry_stalled(app)
                await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        finally:
            for one in workers:
                one.cancel()
            for outcome in await asyncio.gather(*workers, return_exceptions=True):
                if isinstance(outcome, Exception):
                    logger.error("A worker stopped: %s", outcome)


def work(stopping: threading.Event) -> None:
    """Procrastinate's workers stop when they lose the database, so they are started until we stop."""
    machine = Machine(stopping)
    with ThreadPoolExecutor(1) as chores:
        while not stopping.is_set():
            worker.insulated(lambda: asyncio.run(_serve(machine, chores)), stopping)
            stopping.wait(_SECONDS_BETWEEN_CHECKS)
    machine.cores.close()
    machine.threads.shutdown()
