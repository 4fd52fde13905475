"""A simulated class of 30 goes from practice to a release. Two careless members are found and replaced."""

from playwright.sync_api import expect

from annotator.annotation.blindness import glance
from annotator.annotation.queries import counted_sheets
from annotator.curation import services as curation
from annotator.curation.worklist import disputed
from annotator.projects.models import Role
from tests.browser.actions import ready, status
from tests.classroom import Classroom


def test_two_careless_members_of_a_class_are_found_and_replaced(study, page_of):
    room = Classroom(study, "spans", documents=22, known=2, sentences=40)
    students = [study.a, study.b, study.c, *(study.add(f"student-{n}", Role.ANNOTATOR) for n in range(27))]
    careless = {students[7]: "guesses", students[19]: "marks nothing"}
    manager = page_of(study.manager)
    manager.goto(study.url("annotators/"))
    manager.get_by_role("link", name="Open a practice round").click()
    manager.get_by_label("Number of documents").fill("1")
    manager.get_by_label("Pass mark").fill("0.7")
    manager.get_by_role("button", name="Open the round").click()
    expect(manager.locator("tbody tr")).to_have_count(30)

    beginner = page_of(study.a)
    beginner.goto(study.url("queue/next/"))
    ready(beginner).get_by_role("button", name="Finish and go on").click()
    expect(ready(beginner).locator("#dispute h2")).to_contain_text("Difference 1 of")
    for student in students[1:]:
        room.work(student)
    manager.reload()
    expect(manager.get_by_text("not passed")).to_have_count(1)
    manager.get_by_role("button", name="Let go on").click()
    assert study.a.work_times.get().seconds > 0

    manager.goto(study.url(f"rounds/new/?layers={room.layer.pk}"))
    manager.get_by_label("Annotators for each document").fill("3")
    manager.get_by_label("Check documents for each person").fill("1")
    manager.get_by_role("button", name="Open the round").click()
    manager.wait_for_url(lambda url: "new" not in url)
    for student in students:
        room.work(student, careless.get(student, 0.05))

    manager.goto(study.url("annotators/"))
    warned = manager.locator("[data-warned] a")
    expect(warned).to_have_text(sorted(student.name for student in careless))
    for _student in careless:
        warned.first.click()
        manager.get_by_label("Reason for the exclusion").fill("Careless")
        manager.get_by_role("button", name="Exclude this person").click()
        expect(manager.get_by_text("Sheets dealt again: 2.")).to_be_visible()
    expect(manager.get_by_text("Nobody's work calls for a warning")).to_be_visible()
    for student in students:
        room.work(student, 0.05)
    assert counted_sheets().count() == 60 and not counted_sheets().filter(member__in=careless).exists()

    expert = page_of(study.expert)
    expert.goto(study.url("disputes/next/"))
    expect(ready(expert).locator("#versions")).to_contain_text("% sure")
    expert.get_by_role("button", name="sure proposal").click()
    expect(expert.locator("#disputes .good").first).to_be_attached()
    for gold in disputed(glance(study.expert)):
        document, truth = gold.document, room.marks(room.truth[gold.document_id])
        places = curation.load_case(gold).comparison.places
        right = [(one.start, one.end, [one.detail[0]] * (one.mark in truth), one.detail) for one in places]
        curation.decide(study.expert, document, room.layer, right, gold.revision)
    expert.reload()
    status(ready(expert), "Gold is final")

    manager.goto(study.url("releases/"))
    manager.get_by_label("Name").fill("1.0")
    manager.get_by_role("button", name="Make the release").click()
    expect(
        manager.get_by_text("The manager excluded 4 finished sheets by 2 annotators").first
    ).to_be_visible()
    assert len(study.project.releases.get().documents) == 22
