"""Jobs that behave badly on purpose. Their processes import this file."""

import errno
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from annotator.projects.services import log


def wait_for_gate(run, gate):
    """Start a program, say who is running, and once the gate exists write one line of history."""
    program = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)
    Path(f"{gate}.new").write_text(f"{os.getpid()} {program.pid} {tempfile.mkdtemp()}")
    Path(f"{gate}.new").replace(f"{gate}.{run.job.attempt}")
    while not Path(gate).exists():
        time.sleep(0.02)
    program.kill()
    with run.finishing():
        log(run.member, "the job's result")


def fill_the_disk(run):
    raise OSError(errno.ENOSPC, "No space left on device")
