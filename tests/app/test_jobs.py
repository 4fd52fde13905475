from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone, translation

from annotator.core.errors import Conflict, Refused
from annotator.jobs import services
from annotator.jobs.models import Job
from annotator.projects.services import log
from tests.study import client_of, run_jobs


def write_result(run, **arguments):
    with run.finishing():
        log(run.member, "the result")
        run.result = {"language": translation.get_language()}


def refuse(run):
    raise Refused("There is no gold yet.")


def crash(run):
    with run.finishing():
        log(run.member, "the result")
        raise KeyError("a secret")


def queue(study, function=write_result, **arguments):
    return services.enqueue(study.manager, "Work", function, **arguments)


def results(study):
    return study.project.events.filter(text="the result").count()


def lose_worker():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))


def test_a_job_runs_in_the_language_of_whoever_started_it(study):
    with translation.override("de"):
        queue(study)
    run_jobs()
    assert Job.objects.values_list("state", "result").get() == ("done", {"language": "de"})


def test_the_same_work_is_queued_once_and_a_project_cannot_flood_the_queue(study):
    assert queue(study, ids=(1, 2)) == queue(study, ids=(1, 2))
    for n in range(services.MAX_ACTIVE - 1):
        queue(study, n=n)
    with pytest.raises(Conflict, match="20 jobs"):
        queue(study)


def test_a_job_is_claimed_once_and_only_in_its_lane(study):
    job = queue(study, slow=True)
    assert [services.claim(slow=False), services.claim(slow=True), services.claim(slow=True)] == [
        None,
        job,
        None,
    ]


@pytest.mark.parametrize("late_one_first", [True, False])
def test_a_job_that_was_given_to_another_worker_has_one_result(study, late_one_first):
    queue(study)
    late = services.claim(slow=False)
    lose_worker()
    services.requeue_stale()
    again = services.claim(slow=False)
    for attempt in (late, again) if late_one_first else (again, late):
        services.execute(attempt)
    assert results(study) == 1 and Job.objects.get().state == "done"


def test_a_live_job_is_left_alone(study):
    job = queue(study)
    services.claim(slow=False)
    services.requeue_stale()
    lose_worker()
    services.requeue_stale(alive={job.pk})
    assert Job.objects.get().state == "running"


def test_a_job_that_keeps_losing_its_worker_is_given_up_and_can_be_started_again(study):
    job = queue(study)
    while services.claim(slow=False):
        lose_worker()
        services.requeue_stale()
    client = client_of(study.manager)
    assert "interrupted 3 times" in client.get(study.url(f"jobs/{job.pk}/")).text
    client.post(study.url(f"jobs/{job.pk}/retry/"))
    run_jobs()
    assert results(study) == 1


def test_a_cancelled_job_leaves_no_result(study):
    job = queue(study)
    running = services.claim(slow=False)
    with pytest.raises(PermissionDenied):
        services.cancel(study.expert, job)
    services.cancel(study.manager, job)
    services.execute(running)
    assert results(study) == 0 and Job.objects.get().state == "cancelled"


@pytest.mark.parametrize(
    ("function", "message"), [(refuse, "no gold yet"), (crash, "unexpectedly (KeyError)")]
)
def test_a_failed_job_says_why_and_leaves_nothing(study, function, message):
    job = queue(study, function)
    run_jobs()
    page = client_of(study.manager).get(study.url(f"jobs/{job.pk}/")).text
    assert message in page and "a secret" not in page and results(study) == 0


def test_the_page_says_when_no_worker_runs(study):
    path, client = study.url(f"jobs/{queue(study).pk}/"), client_of(study.manager)
    assert "No worker" not in client.get(path).text
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=5))
    assert "No worker" in client.get(path).text
    Job.objects.create(project=study.project, state="running", heartbeat=timezone.now())
    assert "No worker" not in client.get(path).text
