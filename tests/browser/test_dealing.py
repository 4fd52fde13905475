"""A manager opens a pool after a preview, and a student works from it."""

from playwright.sync_api import expect

from tests.browser.actions import ready, serious_violations


def test_the_preview_follows_the_form_and_a_student_takes_from_the_pool(study, page_of):
    study.load(*({"name": f"d{n}"} for n in range(6)))
    manager, student = page_of(study.manager), page_of(study.a)
    manager.goto(study.url("rounds/new/"))
    preview = manager.locator("#preview")
    expect(preview.get_by_role("row", name="student-a")).to_have_text("student-a 4 80 –")
    manager.get_by_label("Suggestions for Sentences").select_option("")
    manager.get_by_text("Double-code only a part").click()
    manager.get_by_label("Percent of documents that get this many").fill("50")
    manager.get_by_label("Use a pool").check()
    expect(preview).to_contain_text("3 documents get one annotator")
    assert serious_violations(manager) == []
    manager.get_by_role("button", name="Open the round").click()
    expect(manager.get_by_text("9 wait in the pool")).to_be_visible()

    student.goto(study.url("queue/"))
    expect(student.locator("#notices")).to_contain_text("1")
    student.get_by_role("button", name="Take the next document").click()
    ready(student).get_by_role("button", name="Finish and go on").click()
    expect(student.get_by_role("button", name="Take the next document")).to_be_focused()
    manager.reload()
    expect(manager.get_by_role("link", name="student-a: finished")).to_be_visible()
    assert serious_violations(manager) == []
