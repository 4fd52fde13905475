import os
import signal
from argparse import ArgumentParser
from typing import Any

from annotator import commands
from annotator.jobs import services
from annotator.jobs.models import Job


def _stop(*_: object) -> None:
    raise services.Stopped  # unwinds, so that temporary files go


class Command(commands.Command):
    help = "Internal: the worker starts this to run one job."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        if hasattr(os, "nice"):
            os.nice(10)  # people who are annotating come first
        if job := Job.objects.filter(pk=options["job"], attempt=options["attempt"]).first():
            signal.signal(signal.SIGTERM, _stop)
            services.execute(job)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
