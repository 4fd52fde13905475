"""A job's process, and everything that it leaves behind."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil

from annotator.jobs.models import Job

SECONDS_TO_UNWIND = 3
WORKER_VARIABLE = "SATZWERK_WORKER_PID"  # on Windows, a job's parent is only Python's launcher


class JobProcess:
    def __init__(self, job: Job) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="satzwerk-job-", ignore_cleanup_errors=True)
        self._descendants: set[psutil.Process] = set()
        self._process = subprocess.Popen(
            # -P: never import from the folder that the server happens to be started in.
            [sys.executable, "-P", "-m", "annotator.cli", "run_job", str(job.pk), str(job.attempt)],
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
                "TMPDIR": self._folder.name,
                WORKER_VARIABLE: str(os.getpid()),
            },
            stdin=subprocess.DEVNULL,
            # Out of Ctrl-C's reach. Not a new session: Linux gives each session an equal share of the
            # processor, however nice its processes are.
            process_group=0 if os.name == "posix" else None,
        )

    def wait(self, seconds: float) -> int | None:
        """The exit code, or None while it runs."""
        # Noted while it lives: once it is killed, nothing leads to the programs that it started.
        if self._process.poll() is None:
            with suppress(psutil.Error):
                self._descendants.update(psutil.Process(self._process.pid).children(recursive=True))
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def end(self) -> None:
        self._process.terminate()
        self.wait(SECONDS_TO_UNWIND)
        self._process.kill()
        self._process.wait()
        for descendant in self._descendants:
            with suppress(psutil.Error):  # psutil refuses if the id has since gone to another process
                descendant.kill()
        self._folder.cleanup()
