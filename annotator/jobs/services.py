"""Queueing, claiming and running jobs.

A job's function takes a `Run` and the job's arguments. It may be started again after a crash, so it
either does nothing twice by itself, or makes its writes inside `with run.finishing():`.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.errors import Conflict
from annotator.jobs.models import ACTIVE, Job
from annotator.projects.access import operator
from annotator.projects.models import Member, Role
from annotator.projects.services import log
from segmenters.errors import SatzwerkError

STALE_AFTER = timedelta(seconds=45)  # longer than a write may wait for SQLite's lock
MAX_ATTEMPTS = 3
MAX_ACTIVE = 20  # a project

logger = logging.getLogger(__name__)


class Stopped(BaseException):
    """The job was cancelled or handed to another worker. Not an Exception, so no library swallows it."""


def this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


class Run:
    """One attempt at a job, as the job's function sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.member = job.member or operator(job.project)
        self.result: dict[str, Any] = {}
        self._reported = 0.0

    def progress(self, fraction: float, message: str = "") -> None:
        """Cheap to call often. It also stores `result` as it stands."""
        if time.monotonic() - self._reported > 0.3:
            self._update(progress=fraction, message=message)
            self._reported = time.monotonic()

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Commit the writes inside together with the job's end, so that they happen once."""
        with transaction.atomic():
            yield
            self._update(state=Job.State.DONE, progress=1, message="")

    def _update(self, **fields: Any) -> None:
        if not this_attempt(self.job).update(result=self.result, heartbeat=timezone.now(), **fields):
            raise Stopped


def enqueue(
    member: Member, title: str, function: Callable[..., None], slow: bool = False, **arguments: Any
) -> Job:
    """The calling service checks the role. The same work is not queued twice."""
    path = f"{function.__module__}.{function.__name__}"
    active = list(member.project.jobs.filter(state__in=ACTIVE))
    for job in active:
        if (job.function, job.arguments, job.member_id) == (path, arguments, member.pk):
            return job
    if len(active) >= MAX_ACTIVE:
        raise Conflict(f"The project has {MAX_ACTIVE} jobs waiting. Let some finish, or cancel them.", "busy")
    return member.project.jobs.create(
        member_id=member.pk, title=title, function=path, arguments=arguments, slow=slow
    )


@transaction.atomic
def cancel(member: Member, job: Job) -> None:
    if job.member_id != member.pk:
        member.require(Role.MANAGER)
    if Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(state=Job.State.CANCELLED, message=""):
        log(member, f"cancelled the job “{job.title}”")


@transaction.atomic
def retry(member: Member, job: Job) -> Job:
    member.require(Role.MANAGER)
    if job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        raise Conflict("Only a failed or cancelled job can be started again.")
    return enqueue(member, job.title, import_string(job.function), job.slow, **job.arguments)


def fail(job: Job, message: str) -> None:
    this_attempt(job).update(state=Job.State.FAILED, message=message)


def requeue_stale() -> None:
    """Jobs whose worker died go back into the queue, a few times."""
    stale = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - STALE_AFTER)
    if stale.exists():  # spares SQLite a write on every poll
        stale.filter(attempt__gte=MAX_ATTEMPTS).update(
            state=Job.State.FAILED, message=f"The job was interrupted {MAX_ATTEMPTS} times and is given up."
        )
        stale.update(state=Job.State.QUEUED, progress=0, message="The job was interrupted and starts again.")


def claim(slow: bool) -> Job | None:
    """Take the oldest waiting job of a lane. Of several workers, only one's update finds it still waiting."""
    for job in Job.objects.filter(state=Job.State.QUEUED, slow=slow).order_by("id")[:10]:
        waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
        if waiting.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now()):
            job.attempt += 1
            return job
    return None


def execute(job: Job) -> None:
    """Run a claimed job in this process."""
    run = Run(job)
    try:
        import_string(job.function)(run, **job.arguments)
        this_attempt(job).update(state=Job.State.DONE, progress=1, message="", result=run.result)
    except Stopped:
        pass
    except (SatzwerkError, PermissionDenied) as error:
        fail(job, str(error))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        fail(job, f"The job failed unexpectedly ({type(error).__name__}). The server's log has the details.")
