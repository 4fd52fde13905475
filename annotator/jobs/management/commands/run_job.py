import os
import signal
import sys
import threading
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import psutil
from django.db import connection

from annotator.core import commands
from annotator.core.faults import fault_behind
from annotator.jobs import services
from annotator.jobs.models import Job
from annotator.jobs.process import WORKER_VARIABLE

_worker_died = threading.Event()


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise services.Stopped  # unwinds, so that temporary files and child processes go


def _stop_with_the_worker() -> None:
    # By asking again and again: on Windows, a thread that blocks on a pipe deadlocks the import of SciPy.
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(int(os.environ.get(WORKER_VARIABLE, os.getppid())))
        while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    _worker_died.set()
    os.kill(os.getpid(), signal.SIGTERM)


def _run(job_id: int, attempt: int) -> None:
    if job := Job.objects.filter(pk=job_id, attempt=attempt, state=Job.State.RUNNING).first():
        # People who are annotating come first. But an import that waits for the processor while it holds
        # SQLite's one write lock makes them all wait.
        if hasattr(os, "nice") and (job.slow or connection.vendor != "sqlite"):
            os.nice(19)
        try:
            signal.signal(signal.SIGTERM, _stop)
            threading.Thread(target=_stop_with_the_worker, daemon=True).start()
            services.execute(job)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        except services.Stopped:
            pass
        if _worker_died.is_set():
            services.interrupt(job)


class Command(commands.Command):
    help = "Internal: the worker starts this to run one job."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            _run(options["job"], options["attempt"])
        except Exception as error:
            if not (fault := fault_behind(error)):
                raise
            services.logger.error("Job %s stopped: %s", options["job"], error)
            sys.exit(fault.exit_code)
