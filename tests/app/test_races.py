"""Two people at once. One write is held open while the other starts, so each race runs in a known order."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction

from annotator.annotation.blindness import reveal
from annotator.core.errors import Conflict, Refused
from annotator.curation import services as curation
from annotator.learning.suggesting.services import suggest_job
from annotator.projects.models import Role
from annotator.projects.services import invite, set_roles
from annotator.study import finishing
from annotator.study.labels import remove_label
from tests.app import test_learning_labels
from tests.study import Study, after, span

ONE, FIRST = after("zulässig"), span("Die Klage", "zulässig.")


@pytest.fixture
def study(transactional_db):
    return Study()


def wait_until_blocked(started):
    if connection.vendor == "sqlite":  # it cannot tell, and lets only one write at a time anyway
        return time.sleep(0.1)
    deadline = time.monotonic() + 20
    with connection.cursor() as cursor:
        while time.monotonic() < deadline and not started.done():
            cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            if cursor.fetchone():
                return None
            time.sleep(0.01)
    raise AssertionError("The second write did not wait for the first.")


def race(first, second):
    """The result of `second`, which starts before `first` has committed."""

    def in_thread():
        try:
            return second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            wait_until_blocked(started := pool.submit(in_thread))
        return started.result(timeout=60)


def test_a_role_that_goes_while_a_write_waits_is_missed_inside_the_lock(study):
    other = study.add("other", Role.MANAGER)
    with pytest.raises(PermissionDenied):
        race(lambda: set_roles(study.manager, other, []), lambda: invite(other, Role.MANAGER, 1, 1))


def test_two_who_finish_at_once_are_both_in_gold(study):
    document = study.document()
    study.round(study.a, study.b)
    a, b = (study.mark(one, ONE, finish=False) for one in (study.a, study.b))
    race(lambda: finishing.finish(study.a, a), lambda: finishing.finish(study.b, b))
    assert study.gold(document).final and study.gold(document).sheets == sorted([a.pk, b.pk])


@pytest.mark.parametrize("merge_first", [True, False])
def test_a_merge_and_a_first_finish_leave_no_dead_label_in_gold(study, merge_first):
    study.preset()
    study.document(sentences=[FIRST])
    study.round(study.a, layer=study.layer("part"))
    sheet = study.mark(study.a, [*FIRST, "facts"], finish=False)
    old, new = study.label("facts"), study.label("merits")
    steps = [lambda: remove_label(study.manager, old, new), lambda: finishing.finish(study.a, sheet)]
    race(*(steps if merge_first else steps[::-1]))
    assert study.export()[0]["labels"] == {"part": [[*FIRST, "merits"]]}


def test_a_save_that_waits_for_a_merge_is_refused_in_words(study):
    study.preset()
    study.document(sentences=[FIRST])
    study.round(study.a, layer=study.layer("part"))
    old, new = study.label("facts"), study.label("merits")
    with pytest.raises(Refused, match="no such label"):
        race(
            lambda: remove_label(study.manager, old, new),
            lambda: study.mark(study.a, [*FIRST, "facts"], finish=False),
        )


@pytest.mark.parametrize("reopen_first", [True, False])
def test_nobody_both_reopens_a_sheet_and_sees_the_others(study, reopen_first):
    member, document = study.add("both", Role.ANNOTATOR, Role.EXPERT), study.document()
    study.round(study.a, member)
    sheet = study.mark(member, ONE)
    if reopen_first:
        assert race(lambda: finishing.reopen(member, sheet), lambda: reveal(member)).hidden == {document.pk}
    else:
        with pytest.raises(Conflict, match="locked"):
            race(lambda: reveal(member), lambda: finishing.reopen(member, sheet))


def test_of_two_experts_at_one_place_the_second_is_told(study):
    document = study.document(annotators={"x": {"sentences": [FIRST]}, "y": {"sentences": []}})
    seen = study.gold(document).revision

    def decide(expert, labels):
        return lambda: curation.decide(expert, document, study.sentences, [(ONE, ONE, labels)], seen)

    with pytest.raises(Conflict, match="decided this place meanwhile"):
        race(decide(study.expert, [0]), decide(study.second_expert, []))
    assert [mark.end for mark in study.gold(document).marks] == [ONE]


@pytest.mark.parametrize("merge_first", [True, False])
def test_a_merge_and_a_suggestion_job_leave_only_labels_that_exist(study, merge_first):
    study.preset()
    steps, balancing = study.layer("steps"), study.label("balancing")
    test_learning_labels.add(study, steps=None)
    study.round(study.a, layer=steps, suggesters={str(steps.pk): test_learning_labels.SHIPPED})
    steps.suggestions.all().delete()
    job = study.project.jobs.get(function="suggestions")
    writes = [
        lambda: remove_label(study.manager, study.label("necessity"), balancing),
        lambda: suggest_job(SimpleNamespace(member=study.manager, progress=lambda *_: None), **job.arguments),
    ]
    race(*(writes if merge_first else reversed(writes)))
    assert [mark.label for mark in steps.suggestions.get().marks] == [balancing.pk]
