"""The loop that runs jobs, each in a process of its own.

Training holds the GIL, imports torch and can crash or run out of memory. None of that reaches the server.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import close_old_connections, connection
from django.utils import timezone

from annotator.jobs import services
from annotator.jobs.models import Job

POLL_SECONDS = 0.3
HEARTBEAT_SECONDS = 2

logger = logging.getLogger(__name__)


def _supervise(job: Job, stopping: threading.Event) -> None:
    # -P: never import from the folder that the server happens to be started in.
    command = [sys.executable, "-P", "-m", "annotator.cli", "run_job", str(job.pk), str(job.attempt)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        while not stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(HEARTBEAT_SECONDS)
                services.fail(job, "The job's process ended abruptly. It may have run out of memory.")
                return
            if not services.this_attempt(job).update(heartbeat=timezone.now()):
                return
        services.this_attempt(job).update(state=Job.State.QUEUED, progress=0, message="")
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(HEARTBEAT_SECONDS)
        process.kill()
        process.wait()


def _work(slow: bool, stopping: threading.Event) -> None:
    while not stopping.wait(POLL_SECONDS):
        try:
            close_old_connections()
            services.requeue_stale()
            if job := services.claim(slow):
                _supervise(job, stopping)
        except Exception:  # such as a database that is restarting: the loop must outlive it
            logger.exception("The worker will try again")
            connection.close()
            stopping.wait(HEARTBEAT_SECONDS)
    connection.close()


@contextmanager
def working() -> Iterator[None]:
    """Run jobs in the background for as long as the block lasts."""
    stopping = threading.Event()
    lanes = [threading.Thread(target=_work, args=(slow, stopping), daemon=True) for slow in (False, True)]
    for lane in lanes:
        lane.start()
    try:
        yield
    finally:
        stopping.set()
        for lane in lanes:
            lane.join()
