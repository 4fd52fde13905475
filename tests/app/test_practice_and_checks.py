"""Documents whose gold is known: they teach and test people, and count for nothing else."""

import re

import pytest

from annotator.agreement.report import build_report
from annotator.annotation import handover, pool
from annotator.annotation.queries import counted_sheets, queue_of
from annotator.annotation.rounds import set_feedback
from annotator.core.errors import Refused
from annotator.curation import services as curation
from annotator.projects.models import Role
from annotator.quality.practice_rounds import open_practice
from annotator.study import feedback
from tests.app.test_permissions import WHO
from tests.classroom import Classroom
from tests.simulated_class import KINDS
from tests.study import client_of, run_jobs


def practise(room, *people, name="Practice", count=1):
    open_practice(room.study.manager, name, room.layer.pk, count, [one.pk for one in people], 0.8)
    run_jobs()
    return room.study.project.rounds.last()


@pytest.mark.parametrize("kind", KINDS)
def test_practice_and_checks_change_no_gold_figure_or_export(study, kind):
    room, (a, b) = Classroom(study, kind, documents=5, known=2), (study.a, study.b)
    before = [(gold.revision, gold.marks) for gold in map(room.gold, room.known)]
    practice = practise(room, a, b)
    room.round(a, b, checks_each=1)
    real = b.sheets.filter(round__is_practice=False).first()
    assert {sheet.round for sheet in queue_of(b)} == {practice}
    assert client_of(b).get(f"/api/v1/sheets/{real.pk}/").status_code == 403

    [passed], [failed] = room.work(a), room.work(b, "marks nothing")
    assert client_of(a).get(f"/sheets/{passed.pk}/practised/").url == f"/sheets/{passed.pk}/feedback/"
    assert feedback.differences(failed)["disputes"] and not feedback.differences(passed)["disputes"]
    assert (failed.locked, queue_of(a).count(), queue_of(b).count()) == (True, 4, 0)
    client_of(study.manager).post(study.url(f"rounds/{practice.pk}/practice/"), {"admit": b.pk})
    for sheet in [*queue_of(a), *queue_of(b)]:
        room.fill(sheet, "guesses" if sheet.is_check else 0.0)

    assert before == [(gold.revision, gold.marks) for gold in map(room.gold, room.known)]
    assert set(counted_sheets().values_list("document", flat=True)) == {one.pk for one in room.unknown}
    report = build_report(room.layer, 2)
    assert report.coverage.documents == 3
    assert {one.value for one in report.summary.lines[0].figures.values()} == {1}
    exported = {line["name"] for line in study.export(annotators=True) if line.get("annotators")}
    assert exported == {one.name for one in room.unknown}


def test_a_second_practice_decides_and_a_late_joiner_gets_all_of_it(study):
    room = Classroom(study, "spans", known=2)
    practise(room, study.a)
    room.round(study.a, documents=[room.unknown[0].pk])
    [first] = room.work(study.a, "marks nothing")
    assert (
        "You have not passed" in client_of(study.a).get(study.url(f"rounds/{first.round_id}/feedback/")).text
    )
    again = practise(room, study.a, name="Again")
    handover.add_person(study.manager, again, study.b)
    [second] = room.work(study.a)
    assert first.document != second.document == queue_of(study.b).get().document
    assert queue_of(study.a).get().document == room.unknown[0]


def test_nothing_that_a_student_can_ask_tells_a_check_from_real_work(study):
    room, a = Classroom(study, "labels", documents=3, known=1), study.a
    room.truth = dict.fromkeys(room.truth, room.truth[room.known[0].pk])
    round_ = room.round(a, study.b, study.c, checks_each=1)
    real, check, _last = a.sheets.all()
    assert [sheet.document.name for sheet in a.sheets.all()] == ["d00", "d01", "d02"] and check.is_check
    assert [pin.document.name for pin in round_.pins.order_by("pk")] == ["d00", "d01", "d02"]
    routes = [one for one in WHO if re.fullmatch(r"[^<]*<(sheet|document)_id>[^<]*", one)]
    client = client_of(a)

    def seen(sheet):
        for route in routes:
            answer = client.get(
                "/" + re.sub("<.*>", str(sheet.pk if "<sheet" in route else sheet.document_id), route)
            )
            yield route, answer.status_code, re.sub(r"\b\w{64}\b|\d+", "", answer.text)

    def assert_alike():
        assert list(seen(check)) == list(seen(real))

    assert_alike()
    room.work(a, "one answer")
    set_feedback(study.manager, round_, True)
    assert not feedback.sheets_with_feedback(a).exists()
    for other in (study.b, study.c):
        room.work(other)
    curation.accept_majority(study.expert, real.document, room.layer, room.gold(real.document).revision)
    assert [sheet.locked for sheet in a.sheets.all()] == [True, True, False]
    assert list(feedback.sheets_with_feedback(a)) == [real, check]
    assert_alike()


def test_a_pool_and_a_late_joiner_get_checks_too(study):
    room = Classroom(study, "spans", documents=12, known=4)
    pooled = room.round(study.a, annotators_each=1, pool=True, checks_each=2)
    taken = []
    while sheets := pool.take(study.a, pooled):
        taken.append(room.fill(sheets[0]).is_check)
    assert (len(taken), sum(taken)) == (10, 2)

    dealt = room.round(study.b, checks_each=2, documents=[one.pk for one in room.unknown])
    handover.add_person(study.manager, dealt, study.c)
    names = [sheet.document.name for sheet in study.c.sheets.all()]
    assert names == sorted(names) and study.c.sheets.filter(is_check=True).count() == 2


def test_too_few_check_documents_are_refused(study):
    room = Classroom(study, "sentences", known=1)
    with pytest.raises(Refused, match="Too few check documents for new: 1 of 2"):
        room.round(study.add("new", Role.ANNOTATOR), checks_each=2)
