"""A pool gives each document exactly its number of sheets."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from annotator.annotation import pool
from annotator.annotation.blindness import reveal
from annotator.projects.models import Role
from annotator.study import finishing
from annotator.study.rounds import ending
from tests.app.test_races import race
from tests.study import Study, after, client_of


def open_pool(study, *people, documents=1, **options):
    study.load(*({"name": f"d{n}"} for n in range(documents)))
    return study.round(*people, **{"annotators_each": 2, "pool": True, **options})


def test_gold_waits_for_the_sheets_that_are_still_in_the_pool(study):
    round_ = open_pool(study, study.a, study.b, study.c, suggesters={str(study.sentences.pk): "rules"})
    client, take = client_of(study.a), study.url(f"rounds/{round_.pk}/take/")
    assert "Take the next document" in client.get(study.url("queue/")).text
    assert (
        client.post(take).url == client.post(take, {"again": 1}).url == f"/sheets/{study.sheet(study.a).pk}/"
    )
    assert round_.suggestions.exists() and study.sheet(study.a).with_suggestions
    document = study.mark(study.a, after("zulässig")).document
    assert not study.gold(document).ready and pool.take(study.a, round_) == []
    assert pool.take(study.add("outsider", Role.ANNOTATOR), round_) == []
    assert pool.take(study.b, round_) and pool.take(study.c, round_) == []
    study.mark(study.b, after("zulässig"))
    assert study.gold(document).final


def test_an_abandoned_sheet_returns_to_the_pool_and_one_in_work_does_not(study, monkeypatch):
    round_, start = open_pool(study, study.a, study.b, study.c), timezone.now()
    for person in (study.a, study.b):
        pool.take(person, round_)
        study.mark(person, after("Klage"), finish=False)
    study.sheet(study.b).changes.update(created_at=start + timedelta(2))
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(8))
    for _again in range(2):
        pool.return_abandoned()
    assert [study.sheet(one).state for one in (study.a, study.b)] == ["withdrawn", "begun"]
    assert round_.vacancies.get().places == 1 and "went back" in study.a.notices.first().text
    [again] = pool.take(study.a, round_)
    assert again.marks.count() == 1 and not round_.vacancies.exists()
    ending.withdraw(study.manager, round_, study.a)
    assert pool.take(study.a, round_) == [] and not pool.take(study.c, round_)[0].marks.exists()


def test_an_expert_is_blind_on_what_they_could_still_take(study):
    both = study.add("both", Role.ANNOTATOR, Role.EXPERT)
    round_ = open_pool(study, study.a, study.b, both)
    [sheet] = pool.take(study.a, round_)
    assert reveal(both).hidden == {sheet.document_id} and not reveal(study.expert).hidden
    pool.take(study.b, round_)
    assert not reveal(both).hidden


def test_of_two_who_ask_for_the_last_place_at_once_one_gets_it(transactional_db):
    study = Study()
    round_ = open_pool(study, study.a, study.b, annotators_each=1)
    assert race(lambda: pool.take(study.a, round_), lambda: pool.take(study.b, round_)) == []
    assert race(lambda: pool.give_back(study.a, study.sheet(study.a)), lambda: pool.take(study.b, round_))
    assert list(round_.sheets.values_list("state", flat=True)) == ["withdrawn", "waiting"]


def test_people_who_take_finish_and_abandon_at_once_fill_every_document_exactly(transactional_db):
    study = Study()
    people = [study.a, study.b, study.c, study.add("student-d", Role.ANNOTATOR)]
    round_ = open_pool(study, *people, documents=6)

    def work(person):
        try:
            pool.give_back(person, pool.take(person, round_)[0]) if person == study.a else None
            while taken := pool.take(person, round_):
                finishing.finish(person, taken[0])
        finally:
            connection.close()

    pool.take(study.a, round_)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, people))
    assert list(Counter(round_.sheets.filter(state="finished").values_list("document")).values()) == [2] * 6
    assert not round_.vacancies.exists() and study.sentences.golds.filter(final=True).count() == 6
