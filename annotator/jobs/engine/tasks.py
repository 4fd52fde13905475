"""Deferring jobs and parts. A job's row stays the record of its state, so a task too many does no harm."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from annotator.core.errors import Conflict
from annotator.core.id_sets import in_parts
from annotator.jobs.models import Job

JOB, PART = "job", "part"  # the tasks, which `workers` defines
QUICK, SLOW, PARTS = "quick", "slow", "parts"  # the queues
_TASKS = ProcrastinateJob._default_manager
_UNFINISHED = ("todo", "doing")


def _unfinished(task: str) -> QuerySet[ProcrastinateJob]:
    return _TASKS.filter(task_name=task, status__in=_UNFINISHED)


def defer(job: Job) -> None:
    """Through Django's connection, so the task is committed together with the job."""
    app.configure_task(JOB, queue=SLOW if job.slow else QUICK).defer(job_id=job.pk)


def defer_forgotten() -> None:
    """The waiting jobs without a task: handed back, restored from a backup, or queued for another engine."""
    known = {arguments["job_id"] for arguments in _unfinished(JOB).values_list("args", flat=True)}
    for job in Job.objects.filter(state=Job.State.QUEUED).exclude(pk__in=known).order_by("id"):
        defer(job)


def share(job: Job, function: str, parts: Sequence[dict[str, Any]], tick: Callable[[], None]) -> None:
    """Waits until the workers have done them. They skip the parts of an attempt that has ended."""
    own: dict[str, Any] = {"job_id": job.pk, "attempt": job.attempt, "function": function}
    with transaction.atomic():
        for some in in_parts(parts, 200):
            app.configure_task(PART, queue=PARTS).batch_defer(*(own | {"part": part} for part in some))
    left = _TASKS.filter(task_name=PART, args__contains=own)
    while states := set(left.exclude(status="succeeded").values_list("status", flat=True).distinct()):
        if not states <= {*_UNFINISHED}:
            raise Conflict(_("A part of the job failed several times. The workers' logs have the details."))
        tick()
        time.sleep(0.25)
