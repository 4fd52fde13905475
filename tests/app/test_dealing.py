"""Shares, strata, partial double coding, the preview, late joiners, deadlines, and what dealing costs."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.annotation import dealing, handover, rounds
from annotator.annotation.blindness import glance
from annotator.annotation.models import WorkTime
from annotator.core.errors import Conflict, Refused
from annotator.documents.filters import Condition, Filter
from annotator.projects.models import Role
from annotator.study.opening import Plan, extension_of, open_round
from annotator.study.rounds import ending, progress
from annotator.study.rounds.preview import preview
from tests.app.test_rounds import dealt, names
from tests.study import TEXT, Study, after, client_of, run_jobs, span


def load(study, count, first=0, **line):
    numbers = range(first, first + count)
    courts = ("AG", "LG", "BGH", "BGH")
    return study.load(*({"name": f"d{n:02}", "meta": {"court": courts[n % 4]}, **line} for n in numbers))


def test_unequal_shares_give_reading_in_proportion():
    draw = random.Random(1)
    lengths = {n: int(draw.lognormvariate(8, 0.7)) for n in range(300)}
    shares = dict(enumerate([20, 20, 10, 10, 10, 5, 5]))
    teams = dealt(lengths, shares, 2)
    for person, share in shares.items():
        read = sum(lengths[n] for n, team in teams.items() if person in team)
        assert read / (2 * sum(lengths.values())) == pytest.approx(share / 80, rel=0.05)


def test_every_document_is_as_likely_to_be_double_coded_whatever_its_stratum():
    strata = {n: "small" if n < 2 else "large" for n in range(10)}
    drawn = Counter(
        n for seed in range(2000) for n in dealing.in_proportion(range(10), strata, str(seed))[:5]
    )
    assert all(900 < drawn[n] < 1100 for n in range(10))


def test_a_sample_and_its_dealing_are_even_over_strata(study):
    load(study, 24)
    round_ = study.round(study.a, study.b, study.c, annotators_each=2, sample_size=18, strata="court")
    held = Counter(round_.sheets.values_list("member", "document__meta__court"))
    assert len(held) == 9 and set(held.values()) == {4} and "evenly over court" in round_.selection
    with pytest.raises(Refused, match="value for “judge”"):
        study.round(study.a, strata="judge")


def test_only_a_document_dealt_to_one_person_becomes_gold_from_a_lone_sheet(study):
    load(study, 4)
    round_ = study.round(study.a, study.b, double_share=0.5)
    single, double = (round_.sheets.filter(alone=alone) for alone in (True, False))
    assert (single.count(), double.count()) == (2, 4)
    handover.reassign(study.manager, round_, single[0].member, [study.c])
    alone, left = single.get(member=study.c).document, double[0].document
    for document in (alone, left):
        study.mark(study.c, after("zulässig"), document=document)
    ending.withdraw(study.manager, round_, double.get(document=left, state="waiting").member)
    assert study.gold(alone).final
    assert not study.gold(left).final and study.gold(left).awaits_confirmation


def test_the_preview_is_what_is_dealt_with_hours_at_the_measured_pace(study):
    study.load(*({"name": f"d{n}", "text": "Wort " * 60 * (n + 1)} for n in range(7)))
    people = [study.a.pk, study.b.pk, study.c.pk]
    plan = Plan("Main", [study.sentences.pk], people, 2, shares={str(study.a.pk): 0.5}, double_share=0.7)
    assert preview(study.manager, plan).hours is None
    for sheet in study.round(study.a, sample_size=3).sheets.all():
        study.mark(study.a, document=sheet.document)
        now = timezone.now()
        seconds = sheet.document.word_count * 2  # 30 words a minute
        WorkTime.objects.create(member=study.a, sheet=sheet, day=now, seconds=seconds, until=now)
    shown = preview(study.manager, plan)
    assert study.project.rounds.count() == 1
    real = progress.by_person(glance(study.manager), open_round(study.manager, plan))
    assert [(one.documents, one.words) for one in shown.portions] == [(one.total, one.words) for one in real]
    assert [one.hours for one in shown.portions] == pytest.approx([one.words / 1800 for one in real])
    assert (shown.documents, shown.alone, shown.sheets) == (7, 2, 12)


def test_the_page_deals_the_filter_in_its_address_after_a_preview(study):
    load(study, 8)
    address = study.url(f"rounds/new/?name=Urteile&filter={Filter(meta=(Condition('court', ('AG',)),))}")
    client = client_of(study.manager)
    form = client.get(address).context["form"]
    sent = {field.name: field.value() for field in form if field.value()} | {"percent_without_suggestions": 0}
    assert "Documents: 2." in client.post(address, {**sent, "preview": 1}).text
    assert "only 2 fit" in client.post(address, {**sent, "preview": 1, "sample_size": 3}).text
    assert not study.project.rounds.exists()
    client.post(address, sent)
    round_ = study.project.rounds.get(name="Urteile")
    assert names(round_) == ["d00", "d04"] and "court: AG" in round_.selection


def test_a_late_joiner_takes_over_only_what_nobody_has_opened(study):
    documents = load(study, 9)
    round_ = study.round(study.a, study.b)
    begun = [
        study.mark(one, after("Klage"), document=documents[0], finish=False) for one in (study.a, study.b)
    ]
    assert handover.add_person(study.manager, round_, study.c) == 6
    live = round_.sheets.exclude(state="withdrawn")
    assert set(Counter(live.values_list("member")).values()) == {6}
    assert set(Counter(live.values_list("document")).values()) == {2}
    assert all(sheet in live for sheet in begun)
    with pytest.raises(Conflict, match="already"):
        handover.add_person(study.manager, round_, study.c)


def test_further_documents_are_dealt_on_the_rounds_terms_to_those_who_still_take_part(study):
    study.preset()
    load(study, 2)
    round_ = study.round(
        study.a, study.b, study.c, annotators_each=2, layer=study.layer("part"), segmenter="rules"
    )
    ending.withdraw(study.manager, round_, study.c)
    [added] = load(study, 1, first=2)
    round_.refresh_from_db()
    open_round(study.manager, extension_of(round_))
    run_jobs()
    assert [(one.member, one.pin) for one in added.sheets.order_by("member")] == [
        (person, added.pins.get()) for person in (study.a, study.b)
    ]
    with pytest.raises(Refused, match="not in this round yet"):
        open_round(study.manager, extension_of(round_))


def test_who_lags_an_even_pace_is_behind_counting_from_when_they_joined(study, monkeypatch):
    documents = load(study, 6)
    start, today = timezone.now(), timezone.localdate()
    round_ = study.round(study.a, study.b, deadline=str(today + timedelta(10)))

    def behind(day):
        monkeypatch.setattr(timezone, "now", lambda: start + timedelta(day))
        round_.refresh_from_db()
        return [one.member for one in progress.by_person(glance(study.manager), round_) if one.words_behind]

    assert behind(1) == []
    for document in documents[:3]:
        study.mark(study.a, document=document)
    assert behind(5) == [study.b]
    handover.add_person(study.manager, round_, study.c)
    assert behind(5) == [study.b] and behind(12) == [study.a, study.b, study.c]
    assert "Behind for the deadline" in client_of(study.manager).get(study.url(f"rounds/{round_.pk}/")).text
    assert rounds.change_round(study.manager, round_, "Renamed", round_.deadline).name == "Renamed"
    with pytest.raises(Refused, match="past"):
        rounds.change_round(study.manager, round_, "Renamed", today)


def test_dealing_takes_as_many_queries_for_many_documents_as_for_few(db):
    def queries(count):
        study, found = Study(f"Of {count}"), []
        study.preset()
        load(study, count, sentences=[span("Die", "zulässig.")], labels={"part": [[0, len(TEXT), "merits"]]})
        late, manager = study.add("late", Role.ANNOTATOR), client_of(study.manager)
        for step in (
            lambda: study.round(study.a, study.b, suggesters={str(study.sentences.pk): "rules"}, run=False),
            lambda: study.project.jobs.all().delete(),
            lambda: study.round(study.a, study.b, pool=True),
            lambda: study.round(study.a, study.b, layer=study.layer("steps")),
            lambda: handover.reassign(study.manager, study.project.rounds.last(), study.a, [study.c]),
            lambda: handover.add_person(study.manager, study.project.rounds.last(), late),
            lambda: manager.get(study.url(f"rounds/{study.project.rounds.last().pk}/")),
        ):
            with CaptureQueriesContext(connection) as captured:
                step()
            found.append(sum('UPDATE "jobs_job"' not in query["sql"] for query in captured))  # progress
        return found

    assert queries(4) == queries(24)


def test_a_script_runs_a_pool_from_the_preview_to_deleting_it(study):
    load(study, 3)
    manager, student, api = client_of(study.manager), client_of(study.a), "/api/v1" + study.url()

    def post(client, route, **body):
        return client.post(api + route, body, "application/json")

    plan = {"name": "Pool", "layers": [study.sentences.pk], "annotators": [study.a.pk], "annotators_each": 1}
    plan |= {"pool": True, "deadline": "2999-01-01", "filter": {"name": "d00"}}
    assert post(manager, "rounds/preview/", **plan).json()["portions"][0]["documents"] == 1
    assert post(manager, "rounds/", **plan, shares={str(study.a.pk): 0}).status_code == 400
    route = f"rounds/{post(manager, 'rounds/', **plan).json()['id']}/"
    assert post(manager, route + "documents/").status_code == 200
    assert post(manager, route + "people/", member=study.b.pk, share=2).json() == {"documents": 0}
    first, second = manager.get(api + route + "people/").json()["results"]
    assert second["words"] == 2 * first["words"]
    [sheet] = post(student, "sheets/take/").json()["sheets"]
    assert post(student, "sheets/take/").json()["sheets"] == [sheet]
    assert student.post(f"/api/v1/sheets/{sheet['id']}/give-back/").status_code == 204
    assert "due on 2999-01-01" in student.get(api + "notices/").json()["results"][-1]["text"]
    assert manager.put(api + route, {"name": "Old"}, "application/json").json()["deadline"] == "2999-01-01"
    assert post(manager, route + "close/").status_code == 204
    assert post(student, "sheets/take/").json()["sheets"] == []
    assert manager.delete(api + route + "?name=Pool").status_code == 400
    assert manager.delete(api + route + "?name=Old").status_code == 204
    assert not study.project.rounds.exists()
