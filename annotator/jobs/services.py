"""Queueing, claiming and running jobs.

A job's function takes an `Attempt` and the job's arguments. It may be started again after a crash, so it
either does nothing twice by itself, or makes its writes inside `with attempt.finishing():`.
"""

import json
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotator.core.database import locked
from annotator.core.errors import Conflict
from annotator.core.faults import fault_behind
from annotator.core.phrases import phrase, stored_phrase, wording_of
from annotator.jobs import engine
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import function_named, name_of
from annotator.projects.access import operator
from annotator.projects.models import Member, Role
from annotator.projects.services import log
from segmenters.errors import SatzwerkError

STALE_AFTER = timedelta(seconds=settings.WORKER_LOST_SECONDS)
MAX_ATTEMPTS = 3
MAX_ACTIVE = 20  # a project

logger = logging.getLogger(__name__)


class Stopped(BaseException):
    """The job was cancelled or handed to another worker. Not an Exception, so no library swallows it."""


def this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


class Attempt:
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


Run = Attempt


@transaction.atomic
def enqueue(
    member: Member, title: str, function: Callable[..., None], slow: bool = False, **arguments: Any
) -> Job:
    """The calling service checks the role. The same work is not queued twice."""
    if member.pk:
        locked(member)  # against a double click; an import may hold the project's lock for long
    name = name_of(function)
    arguments = json.loads(json.dumps(arguments))  # as they come back from the database
    active = list(member.project.jobs.filter(state__in=ACTIVE))
    for job in active:
        if (job.function, job.arguments, job.member_id) == (name, arguments, member.pk):
            return job
    if len(active) >= MAX_ACTIVE:
        message = _("The project has {count} jobs waiting. Let some finish, or cancel them.")
        raise Conflict(message.format(count=MAX_ACTIVE), "busy")
    job = member.project.jobs.create(
        member_id=member.pk,
        title=title,
        wording=wording_of(title),
        function=name,
        arguments=arguments,
        slow=slow,
        language=translation.get_language() or settings.LANGUAGE_CODE,
    )
    if engine.is_used():
        engine.deferring().defer(job)
    return job


@transaction.atomic
def cancel(member: Member, job: Job) -> None:
    if job.member_id != member.pk:
        member.require(Role.MANAGER)
    if Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(state=Job.State.CANCELLED, message=""):
        log(member, phrase("cancelled the job “{title}”", title=stored_phrase(job.title, job.wording)))


@transaction.atomic
def retry(member: Member, job: Job) -> Job:
    member.require(Role.MANAGER)
    if job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        raise Conflict(_("Only a failed or cancelled job can be started again."))
    title = stored_phrase(job.title, job.wording)
    return enqueue(member, title, function_named(job.function), job.slow, **job.arguments)


def fail(job: Job, message: str) -> None:
    this_attempt(job).update(state=Job.State.FAILED, message=message)


def hand_back(job: Job) -> None:
    """Put a running job into the queue again."""
    message = _("The job was interrupted and starts again.")
    this_attempt(job).update(state=Job.State.QUEUED, progress=0, message=message)


def interrupt(job: Job) -> None:
    """As `hand_back`, but only a few times: the job itself may be what brings its worker down."""
    with translation.override(job.language):
        if job.attempt < MAX_ATTEMPTS:
            hand_back(job)
        else:
            fail(job, _("The job was interrupted {count} times and is given up.").format(count=job.attempt))


def requeue_stale(alive: Collection[int] = ()) -> None:
    """Deal with the jobs whose worker died."""
    stale = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - STALE_AFTER)
    for job in stale.exclude(pk__in=alive):
        with transaction.atomic():
            if stale.filter(pk=job.pk).select_for_update(skip_locked=True).first():
                logger.warning("Job %s has lost its worker", job.pk)
                interrupt(job)


def lacks_a_worker(job: Job) -> bool:
    """Whether a job waits although nothing keeps a worker from it, or has lost its worker."""
    long_ago = timezone.now() - STALE_AFTER
    if not job.active or (job.heartbeat or job.created_at) > long_ago:
        return False
    return not Job.objects.filter(slow=job.slow, heartbeat__gt=long_ago).exists()


def claim_this(job: Job) -> bool:
    """Of several workers, only one's update finds it still waiting."""
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempt=job.attempt)
    if not waiting.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now()):
        return False
    job.attempt += 1
    return True


def claim(slow: bool) -> Job | None:
    """Take the oldest waiting job of a lane."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, slow=slow).order_by("id")[:10]
    return next(filter(claim_this, waiting), None)


@contextmanager
def guarded(job: Job) -> Iterator[None]:
    """An error inside fails the job. A full disk or a lost database is left to the caller."""
    with translation.override(job.language):
        try:
            yield
        except Stopped:
            pass
        except (SatzwerkError, PermissionDenied) as error:
            fail(job, str(error))
        except Exception as error:
            if fault_behind(error):
                raise
            logger.exception("Job %s failed", job.pk)
            message = _("The job failed unexpectedly ({error}). The server's log has the details.")
            fail(job, message.format(error=type(error).__name__))


def execute(job: Job) -> None:
    """Run a claimed job in this process."""
    with guarded(job):
        attempt = Attempt(job)
        function_named(job.function)(attempt, **job.arguments)
        this_attempt(job).update(state=Job.State.DONE, progress=1, message="", result=attempt.result)
