"""Each annotator's figures, the warnings, active time, and votes weighted by competence."""

import io
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.core.management import call_command
from sklearn.metrics import cohen_kappa_score

from annotator.annotation.models import Sheet
from annotator.annotation.worktime import add_time
from annotator.curation import digests
from annotator.projects.models import Role
from annotator.quality.concerns import concerns_of
from segmenters.scoring.competence import fit
from tests.classroom import Classroom
from tests.simulated_class import KINDS, Class, marks_of, text_of
from tests.study import client_of, run_jobs


def rows_of(study):
    call_command("annotators", study.project.name, "--format", "json", stdout=(printed := io.StringIO()))
    return {row["annotator"]: row for row in json.loads(printed.getvalue())}


def warned(simulated):
    found = concerns_of(simulated.evidence())
    return {person: [one.code for one in concerns] for person, concerns in found.items() if concerns}


@pytest.mark.parametrize("kind", KINDS)
def test_two_careless_of_six_are_found_and_nobody_else(kind):
    found = warned(Class(kind, ["guesses", "marks nothing", 0.05, 0.1, 0.15, 0.15], 8, 6, seed=3))
    assert found in ({1: [code], 2: ["marks_nothing"]} for code in ("guessing", "far_off"))


def test_two_who_disagree_accuse_nobody_and_good_suggestions_may_be_kept():
    assert warned(Class("labels", ["guesses", 0.05], 10, 2, seed=1)) == {}
    simulated = Class("spans", ["accepts", "rushes", 0.15, 0.15], 10, 4, seed=1)
    assert warned(simulated) == {1: ["accepts_everything"], 2: ["too_fast"]}
    simulated.work = [(truth, truth, given | {1: truth}) for truth, _suggested, given in simulated.work]
    assert warned(simulated) == {2: ["too_fast"]}


def test_the_command_warns_of_imported_sheets_without_gold(study):
    simulated = Class("labels", ["guesses", 0.05, 0.1, 0.15], 4, 4, seed=2)
    sentences = [[51 * at, 51 * at + 50] for at in range(30)]

    def sheets(given):
        for person, answers in given.items():
            labels = [[start, end, f"l{label}"] for start, end, label, _detail in marks_of("labels", answers)]
            yield f"p{person}", {"labels": {"part": labels}}

    study.load(
        *(
            {"name": str(at), "text": text_of(30), "sentences": sentences, "annotators": dict(sheets(given))}
            for at, (_truth, _suggested, given) in enumerate(simulated.work)
        )
    )
    rows = rows_of(study)
    assert [name for name, row in rows.items() if row["warnings"]] == ["p1"]
    assert rows["p1"]["warnings"][0].startswith("No better than guessing. On 4 documents")
    pairs = [
        pair
        for *_, given in simulated.work
        for other in (1, 3, 4)
        for pair in zip(given[2], given[other], strict=True)
    ]
    assert rows["p2"]["with_others"] == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
    assert (rows["p2"]["layer"], rows["p2"]["sheets"], len(rows["p2"]["course"])) == ("part", 4, 4)
    assert "↔" in rows["p2"]["confusions"][0]["what"]


def test_a_long_text_in_ten_seconds_is_flagged_and_a_large_class_gets_a_job(study, monkeypatch):
    room = Classroom(study, "sentences", documents=1, sentences=300)
    room.round(study.a, study.b)
    for person, seconds in ((study.a, 10), (study.b, 1200)):
        client_of(person).post(
            f"/api/v1/sheets/{person.sheets.get().pk}/time/", {"seconds": seconds}, "application/json"
        )
        room.work(person)
    rows = rows_of(study)
    assert rows["student-a"]["warnings"] == [
        "Too fast to have read. 1 sheet of 3,000 words took 10 seconds: 18,000 words a minute."
    ]
    assert [rows["student-b"][key] for key in ("warnings", "active_minutes", "words_a_minute")] == [
        [],
        20,
        150,
    ]
    monkeypatch.setattr(digests, "MAX_INLINE_SHEETS", 0)
    manager = client_of(study.manager)
    assert "Too fast" not in manager.get(study.url("annotators/")).text
    run_jobs()
    assert "Too fast" in manager.get(study.url("annotators/")).text


def test_time_never_counts_twice_and_hours_outlive_their_sheets(study, monkeypatch):
    Classroom(study, "sentences", documents=2).round(person := study.add("=Jö", Role.ANNOTATOR))
    first, second = person.sheets.all()
    start = datetime(2027, 1, 20, tzinfo=UTC)

    def report(sheet, seconds, after):
        monkeypatch.setattr("django.utils.timezone.now", lambda: start + timedelta(seconds=after))
        return add_time(sheet, seconds)

    assert [report(first, 1780, 0), report(first, 20, 20), report(second, 20, 20)] == [1780, 20, 0]
    assert report(second, 900, 20 * 86400) == 900
    monkeypatch.undo()
    Sheet.objects.all().delete()
    table = b"".join(client_of(study.manager).get(study.url("annotators/hours.csv"))).decode("utf-8-sig")
    assert table.split() == ["annotator,month,hours,minutes", "'=Jö,2027-01,0.5,30", "'=Jö,2027-02,0.25,15"]


def test_the_fit_recovers_the_rates_that_made_the_votes():
    draw = np.random.default_rng(0)
    finds, invents = np.array([0.95, 0.8, 0.6, 0.5]), np.array([0.02, 0.1, 0.3, 0.5])
    truth = draw.random((20_000, 1)) < 0.3
    votes = draw.random((20_000, 4)) < np.where(truth, finds, invents)
    found = fit(Counter((0, tuple(enumerate(row))) for row in votes.tolist()))
    rates = np.array([found.voters[voter] for voter in range(4)])
    assert pytest.approx(np.array([finds, invents]), abs=0.03) == rates[:, [0, 4]].T
    yes, no = 0.3 * 0.95 * 0.8 * 0.4 * 0.5, 0.7 * 0.02 * 0.1 * 0.7 * 0.5
    assert found.chances(0, [(0, True), (1, True), (2, False), (3, False)])[True] == pytest.approx(
        yes / (yes + no), abs=0.01
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_proposal_follows_the_competent_against_a_majority(study, kind):
    room = Classroom(study, kind, documents=6)
    careless = [study.add(name, Role.ANNOTATOR) for name in "xy"]
    *many, last = room.documents
    room.round(study.a, study.b, *careless, documents=[one.pk for one in many])
    for person in (study.a, study.b, *careless):
        room.work(person, "guesses" if person in careless else 0.0)
    room.round(study.a, *careless, documents=[last.pk])
    room.work(study.a)
    room.truth[last.pk], truth = [0, *room.truth[last.pk][1:]], room.truth[last.pk]
    for person in careless:
        room.work(person)
    room.truth[last.pk] = truth

    expert, address = client_of(study.expert), f"/api/v1/documents/{last.pk}/gold/{room.layer.pk}/"
    state = expert.get(address).json()
    [dispute] = state["disputes"]
    assert dispute["proposal"]["values"] == [state["places"][at][2][0] for at in dispute["places"]]
    sureness = [chance for _gold, chance in expert.get(study.url("disputes/")).context["lines"]]
    assert sureness == sorted(sureness) and len(set(sureness)) > 1
    body = {"revision": room.gold(many[0]).revision, "weighted": True}
    assert expert.post(
        address.replace(f"s/{last.pk}/", f"s/{many[0].pk}/") + "majority/", body, "application/json"
    ).json()["final"]
    assert room.is_true(many[0])
