"""The real `satzwerk serve`, in a process of its own."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

ROOT = Path(__file__).resolve().parent.parent


def command(*arguments):
    """The checkout's command, or the installed one that $SATZWERK_TEST_COMMAND names."""
    installed = os.environ.get("SATZWERK_TEST_COMMAND")
    return [*([installed] if installed else [sys.executable, str(ROOT / "manage.py")]), *map(str, arguments)]


def satzwerk(data, *arguments, check=True, **environment):
    """Run a command on the installation in the folder `data`."""
    variables = {**os.environ, "SATZWERK_DATA": str(data), "DATABASE_URL": "", **environment}
    done = subprocess.run(command(*arguments), env=variables, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Server:
    def __init__(self, data, **environment):
        self.environment = {**os.environ, "SATZWERK_DATA": str(data), "DATABASE_URL": "", **environment}
        self.port, self.arguments = 0, []

    def start(self):
        """On a free port, and after `kill` on the same one again."""
        self.process = subprocess.Popen(
            command("serve", "--port", self.port, *self.arguments),
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = next(word for word in self.process.stdout.readline().split() if "://" in word).rstrip("/")
        self.port = urlsplit(self.url).port
        return self

    def setup_link(self):
        return self.process.stdout.readline().split()[-1]

    def workers(self):
        """Each of gunicorn's processes, and whether it answers requests. The one that does not runs jobs."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it has just ended
                found[child] = any(one.status == psutil.CONN_LISTEN for one in child.net_connections())
        return found

    def web_processes(self):
        return [process for process, listens in self.workers().items() if listens]

    def kill(self):
        workers = list(self.workers())
        self.process.kill()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        self.__exit__()

    __enter__ = start

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()
