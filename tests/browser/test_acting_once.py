"""A double click, or a held or doubled key, acts once."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import look, point_of, press, ready, status
from tests.study import after


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def freeze_time(page):
    """So that the second gesture is within the time of a double one, however slow the machine."""
    page.add_init_script(
        "Date.now = () => 1e12; performance.now = () => 0;"
        "Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 });"
    )
    return page


def states(study):
    return list(study.a.sheets.order_by("document__name").values_list("state", flat=True))


@pytest.fixture
def two_sheets(study, page_of):
    study.load({"name": "eins"}, {"name": "zwei"})
    study.round(study.a)
    return ready(freeze_time(page_of(study.a)), study.url("queue/next/"))


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_finishing_twice_neither_reopens_nor_finishes_the_next_sheet(study, two_sheets, by):
    page = two_sheets
    spot = middle(page.locator("#finish"))
    finish = (lambda: page.mouse.click(*spot)) if by == "mouse" else lambda: press(page, "Control+Enter")
    with page.expect_response("**/finish/"):
        finish()
    finish()  # while the browser moves on
    expect(page.locator(".bar h1")).to_contain_text("zwei")
    ready(page)
    finish()  # on the next page
    page.mouse.click(*point_of(page, "zulässig"))
    status(page, "Saved")
    assert states(study) == ["finished", "begun"]
    finish()
    page.wait_for_url("**/queue/")
    assert states(study) == ["finished", "finished"]


def test_a_double_click_on_a_word_and_a_doubled_key_in_a_note_act_once(study, two_sheets):
    page = two_sheets
    page.mouse.dblclick(*point_of(page, "zulässig"))
    press(page, "n", "x", "Control+Enter", "Control+Enter", "ArrowRight", "Space")
    page.keyboard.down("Space")
    page.keyboard.down("Space")  # held
    page.keyboard.up("Space")
    status(page, "Saved")
    sheet = study.a.sheets.get(document__name="eins")
    assert [mark.end for mark in sheet.marks.all()] == [after("zulässig")]
    assert sheet.is_open and sheet.notes.get().text == "x"


def test_one_gesture_decides_one_dispute_and_deliberate_keys_stay_quick(study, page_of):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.a, *map(after, ("Klage", "nach", "unbegründet", "nicht", "trägt")))
    study.mark(study.b)
    page = ready(freeze_time(page_of(study.expert)), f"/documents/{document.pk}/gold/{study.sentences.pk}/")
    spot = middle(page.locator(".version").first)
    for gesture, left in (
        (lambda: page.mouse.click(*spot), 4),
        (lambda: page.mouse.click(*spot), 4),
        (lambda: press(page, "1"), 3),
        (lambda: press(page, "1"), 3),
        (lambda: press(page, "2"), 2),
        (lambda: press(page, "1"), 1),
    ):
        gesture()
        status(page, f"{left} dispute")
    assert study.gold(document).decisions.count() == 4


def test_the_same_key_decides_again_after_a_look(study, page_of):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.a, after("Klage"), after("nicht"))
    study.mark(study.b)
    page = ready(page_of(study.expert), f"/documents/{document.pk}/gold/{study.sentences.pk}/")
    press(page, "1")
    status(page, "1 dispute open")
    look(page)
    press(page, "1")
    status(page, "Gold is final")


def test_a_form_is_sent_once_however_impatient_the_person(study, page_of):
    page = page_of(study.manager)
    page.goto("/tokens/")
    sent = []
    page.route("**/tokens/", lambda route: (sent.append(route.request.method), route.fulfill(status=204)))
    page.locator("main input[type=text]").fill("Skript")
    button = page.get_by_role("button", name="Make a token")
    button.dblclick()
    look(page)
    button.click()
    look(page)
    assert sent == ["POST"]
