"""Excluding sheets and people, taking that back, and sending a sheet back."""

import pytest

from annotator.agreement.report import build_report
from annotator.annotation import pool
from annotator.annotation.models import Exclusion
from annotator.annotation.queries import queue_of
from annotator.annotation.rounds import annotators_of
from annotator.core.errors import Conflict
from annotator.curation import services as curation
from annotator.exchange.releases import services as releases
from annotator.projects.layers import scheme_of
from annotator.quality.excluding import exclude_person, exclude_sheet, take_back
from annotator.quality.sending_back import send_back
from annotator.study import corrections, finishing
from annotator.study.deletion import delete_project
from tests.classroom import Classroom
from tests.simulated_class import KINDS, text_of
from tests.study import Study, client_of, run_jobs


def confirm(room, document):
    curation.confirm(room.study.expert, document, room.layer, room.gold(document).revision)


def outvoted(study, kind):
    """Two careless people made the majority, and the expert took it."""
    room = Classroom(study, kind, documents=1)
    room.round(study.a, study.b, study.c)
    for person, way in ((study.a, 0.0), (study.b, "one answer"), (study.c, "one answer")):
        room.work(person, way)
    [document] = room.documents
    curation.accept_majority(study.expert, document, room.layer, room.gold(document).revision)
    assert room.gold(document).final and not room.is_true(document)
    return room, document


@pytest.mark.parametrize("kind", KINDS)
def test_gold_that_rested_on_an_excluded_person_returns_to_an_expert_until_that_is_taken_back(study, kind):
    room, document = outvoted(study, kind)
    before = room.gold(document).marks
    assert exclude_person(study.manager, study.b, "guessed").recalled == 1
    assert not room.gold(document).final and room.gold(document).open_disputes
    exclude_sheet(study.manager, study.c.sheets.get(), "guessed")
    gold = room.gold(document)
    assert (gold.final, gold.awaits_confirmation, gold.sheets) == (False, True, [study.a.sheets.get().pk])
    assert "excluded 2 finished sheets by 2 annotators" in str(build_report(room.layer, 2).coverage)
    assert study.b not in annotators_of(study.project)

    other = Study("Other")
    other.load(*study.export(annotators=True), scheme=scheme_of(study.project))
    there = other.project.layers.get(name=room.layer.name)
    assert there.sheets.count() == 1 and there.golds.get().awaits_confirmation

    for exclusion in Exclusion.objects.all():
        assert not room.gold(document).final
        take_back(study.manager, exclusion)
    assert (room.gold(document).final, room.gold(document).marks) == (True, before)


def test_what_an_expert_confirmed_after_an_exclusion_outlasts_its_end(study):
    room, document = outvoted(study, "spans")
    for person in (study.b, study.c):
        exclude_person(study.manager, person, "a private reason")
    confirm(room, document)
    releases.request_release(study.manager, "1.0")
    run_jobs()
    card = releases.card_of(study.manager, study.project.releases.get())
    assert "excluded 2 finished sheets by 2 annotators" in card and "private" not in card
    assert "| own | 0 | 0 | 2 |" in card
    for exclusion in Exclusion.objects.all():
        take_back(study.manager, exclusion)
    assert room.gold(document).final and room.is_true(document)


def test_gold_that_stands_from_an_earlier_round_returns_too_but_imported_gold_stays(study):
    room = Classroom(study, "sentences", documents=2, known=1)
    room.round(study.b)
    room.work(study.b, "one answer")
    room.round(study.a, study.c)
    for person in (study.a, study.c):
        room.work(person)
    [own], [imported] = room.unknown, room.known
    assert room.gold(own).final and not room.is_true(own)
    assert exclude_person(study.manager, study.b, "guessed").recalled == 1
    assert (room.gold(own).final, room.is_true(own), room.gold(imported).final) == (False, True, True)

    corrections.correct(study.manager, corrections.draft(study.manager, own, "Neu " + text_of(12)))
    take_back(study.manager, Exclusion.objects.get())
    assert not room.gold(own).final  # the gold of before has the old offsets


@pytest.mark.parametrize("from_pool", [False, True])
def test_the_documents_are_dealt_again_and_gold_waits_for_the_successor(study, from_pool):
    room = Classroom(study, "spans", documents=1)
    round_ = room.round(study.a, study.b, study.c, annotators_each=2, pool=from_pool)
    for person in (study.a, study.b) if from_pool else ():
        pool.take(person, round_)
    kept, lost = map(room.fill, round_.sheets.all())
    assert exclude_person(study.manager, lost.member, "too fast", deal_again=True).dealt == 1
    [successor] = {study.a, study.b, study.c} - {kept.member, lost.member}
    assert not room.gold(kept.document).ready
    if from_pool:
        assert not pool.take(lost.member, round_) and pool.take(successor, round_)
    room.work(successor)
    assert (room.gold(kept.document).final, room.gold(kept.document).awaits_confirmation) == (False, True)
    confirm(room, kept.document)
    assert {mark.provenance for mark in room.gold(kept.document).marks} == {"unanimous"}
    with pytest.raises(Conflict, match="excluded"):
        finishing.reopen(lost.member, lost)
    delete_project(study.manager, study.project.name)


def test_unfinished_sheets_leave_the_queue_and_come_back(study):
    Classroom(study, "sentences", documents=2).round(study.a, study.b)
    assert exclude_person(study.manager, study.a, "gone").withdrawn == 2
    assert not queue_of(study.a).exists()
    take_back(study.manager, Exclusion.objects.get())
    assert queue_of(study.a).count() == 2


def test_a_sheet_goes_back_with_a_message_unless_it_is_locked(study):
    room = Classroom(study, "sentences", documents=1)
    room.round(study.a)
    [sheet] = room.work(study.a, "marks nothing")
    assert room.gold(sheet.document).final
    address = study.url(f"annotators/sheets/{sheet.pk}/")
    assert client_of(study.manager).post(address, {"message": "Read <all> of it"}).status_code == 302
    assert not room.gold(sheet.document).final and study.a.notices.filter(text__contains="back").exists()
    assert "Read &lt;all&gt; of it" in client_of(study.a).get(f"/sheets/{sheet.pk}/").text
    room.work(study.a)
    confirm(room, sheet.document)
    assert room.gold(sheet.document).final and room.is_true(sheet.document)
    with pytest.raises(Conflict, match="locked"):
        send_back(study.manager, sheet, "Again")
