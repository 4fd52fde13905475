import signal
import sys
import time
from typing import Any

from annotator.core import commands
from annotator.jobs.worker import working


class Command(commands.DatabaseCommand):
    help = "Run background jobs, and no web server. Any number of workers can share a database."

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with working():
            self.stdout.write("The worker is waiting for jobs.")
            self.stdout.flush()
            while True:
                time.sleep(3600)
