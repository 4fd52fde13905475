"""The worker's loop, with each job in a real process."""

import os
import signal
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection

from annotator.jobs import services, worker
from annotator.jobs.models import Job
from tests.operations import job_functions
from tests.operations.installation import is_gone, wait_for
from tests.study import Study


@pytest.fixture
def study(transactional_db, monkeypatch):
    if connection.vendor != "sqlite":
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"])
        monkeypatch.setenv("DATABASE_URL", url.geturl())
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.05)
    return Study()


@pytest.fixture
def gate(study, tmp_path):
    services.enqueue(study.manager, "Work", job_functions.wait_for_gate, gate=str(tmp_path / "gate"))
    return tmp_path / "gate"


def started(gate, attempt=1):
    """The job's process, the program that it started and its temporary folder, two heartbeats later."""
    wait_for(Path(f"{gate}.{attempt}").exists)
    for _ in range(2):
        Job.objects.update(heartbeat=None)
        wait_for(Job.objects.exclude(heartbeat=None).exists)
    job, program, folder = Path(f"{gate}.{attempt}").read_text().split()
    return psutil.Process(int(job)), psutil.Process(int(program)), Path(folder)


def ended():
    return wait_for(Job.objects.exclude(state__in=["queued", "running"]).first)


def results(study):
    return study.project.events.filter(text="the job's result").count()


def test_cancelling_ends_the_process_and_all_that_it_started(study, gate):
    with worker.working():
        job, program, folder = started(gate)
        services.cancel(study.manager, Job.objects.get())
        wait_for(lambda: is_gone(job) and is_gone(program) and not folder.exists())
    assert ended().state == "cancelled"


def test_a_killed_process_fails_its_job_and_leaves_nothing(study, gate):
    with worker.working():
        job, program, folder = started(gate)
        job.send_signal(signal.SIGKILL)
        assert "ended abruptly" in ended().message
        wait_for(lambda: is_gone(program) and not folder.exists())


def test_a_stopping_worker_hands_its_job_to_the_next(study, gate):
    with worker.working():
        job, program, _ = started(gate)
    assert is_gone(job) and wait_for(lambda: is_gone(program)) and Job.objects.get().state == "queued"
    gate.touch()
    with worker.working(), worker.working():
        assert ended().state == "done"
    assert results(study) == 1 and Job.objects.get().attempt == 2


def test_a_job_that_hangs_is_stopped(study, gate, settings):
    settings.JOB_HOURS = 0
    with worker.working():
        assert "more than 0 hours" in ended().message


def test_a_job_says_that_the_disk_is_full(study):
    services.enqueue(study.manager, "Work", job_functions.fill_the_disk)
    with worker.working():
        assert "disk is full" in ended().message


@pytest.mark.parametrize("slow", [False, True])
def test_a_long_job_does_not_hold_up_a_short_one(study, tmp_path, monkeypatch, slow):
    monkeypatch.setattr(worker, "SECONDS_ALONE", 0.2)
    (tmp_path / "short").touch()
    long, short = (
        services.enqueue(study.manager, name, job_functions.wait_for_gate, slow, gate=str(tmp_path / name))
        for name in ("long", "short")
    )
    with worker.working():
        assert ended() == short and ended().state == "done"
        assert Job.objects.get(pk=long.pk).state == "running"
