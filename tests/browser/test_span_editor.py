"""Spans and links in the browser: by mouse, finger and keyboard, and in adjudication."""

import pytest
from playwright.sync_api import expect

from annotator.annotation.rounds import set_feedback
from annotator.annotation.suggestions import store_suggestions
from annotator.kinds.marks import Suggestion
from tests.browser.actions import click, look, point_of, press, ready, serious_violations, status
from tests.span_study import BGB, BGH, BGH_LONG, LAW, SECTION, TEXT, SpanStudy, at

FILLER = "\nDas 𝔊ericht hat den Vortrag beider Seiten eingehend geprüft und gewürdigt."
LONG = TEXT + FILLER * 150 + "\nSo auch der BGH, anders die BGHZ-Redaktion und der BGH früher. Ende."
STATUTE, COURT, PARTY, APPLIES, CITES = "12345"  # the labels' keys

WORD_BOXES = """() => [...document.querySelectorAll("#text p")].slice(0, 3).map((p) => {
  const range = document.createRange();
  range.selectNodeContents(p);
  const walker = document.createTreeWalker(p, NodeFilter.SHOW_TEXT);
  while (walker.nextNode());
  range.setStart(walker.currentNode, walker.currentNode.length - 1);
  range.setEnd(walker.currentNode, walker.currentNode.length);
  const box = range.getBoundingClientRect();
  return [Math.round(box.left), Math.round(box.top)];
})"""


@pytest.fixture
def spans(server, transactional_db):
    return SpanStudy(text=LONG)


@pytest.fixture
def editor(spans, page_of):
    def open_editor(**options):
        if not spans.sheet(spans.a):
            spans.begin(spans.a)
        return ready(page_of(spans.a, **options), f"/sheets/{spans.sheet(spans.a).pk}/")

    return open_editor


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def select(page, first, last):
    drag(page, point_of(page, first), point_of(page, last))


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def saved(page, spans):
    status(page, "Saved")
    return spans.sheet_of(spans.a)


def test_the_mouse_marks_nests_stacks_and_moves_an_end_and_no_word_moves(spans, editor):
    page = editor()
    before = page.evaluate(WORD_BOXES)
    select(page, "5", "BG")  # snaps to the section sign and to the word's end
    press(page, STATUTE)
    select(page, "Abs. 2", "§")
    press(page, STATUTE)
    select(page, "der B", "Die Klä")
    press(page, COURT, "+", PARTY)
    page.keyboard.down("Alt")
    x, y = point_of(page, "Ko")
    drag(page, (x - 20, y), (x + 3, y))
    page.keyboard.up("Alt")
    press(page, PARTY)
    across = at("BGH.\nDie Klägerin")
    assert saved(page, spans) == {LAW, SECTION, (*across, "court"), (*across, "party"), (*at("Ko"), "party")}
    assert page.evaluate(WORD_BOXES) == before

    page.locator(".span-name[data-title=court]").click()
    x, y = middle(page.locator(".handle.end"))
    (to_x, to_y), (_, from_y) = point_of(page, "der BG"), point_of(page, "Klägerin")
    drag(page, (x, y), (to_x, y + to_y - from_y))
    assert saved(page, spans) >= {BGH, (*across, "party")}
    assert serious_violations(page) == []


def test_the_keyboard_alone_links_spans_that_lie_pages_apart(spans, editor):
    page = editor()
    press(
        page,
        "ArrowRight",
        *["Shift+ArrowRight"] * 3,
        COURT,
        STATUTE,
        "End",
        PARTY,
        "Control+Shift+ArrowRight",
    )
    end = (*at("Ende.", LONG), "party")
    assert saved(page, spans) == {LAW, end}
    press(page, CITES, ".", APPLIES)
    assert saved(page, spans) == {LAW, end, (end, LAW, "applies")}
    page.locator("#links .link-end", has_text="Ende").click()
    expect(page.locator(".span-name.held")).to_be_in_viewport()
    expect(page.locator(".span-name.held")).to_have_attribute("data-title", "party ↔")
    press(page, CITES, "Enter", "Escape", "Enter", "Shift+ArrowLeft")
    assert saved(page, spans) == {SECTION, end, (end, SECTION, "cites")}

    page.context.set_offline(True)
    press(page, "Delete")
    expect(page.locator("#links summary")).to_have_text("Links (0)")
    page.context.set_offline(False)
    assert saved(page, spans) == {end}
    page.reload()
    press(ready(page), "z")
    assert saved(page, spans) == {SECTION, end, (end, SECTION, "cites")}
    press(page, "z", "z")
    assert saved(page, spans) == {LAW, end, (end, LAW, "applies")}


def test_a_finger_selects_and_links(spans, editor):
    page = editor(has_touch=True, viewport={"width": 800, "height": 1000})

    def tap(*targets):
        for target in targets:
            look(page)
            if target.startswith("#"):
                page.get_by_role("button", name=target[1:]).tap()
            else:
                page.touchscreen.tap(*point_of(page, target))

    tap("5", "#Select up to", "BGB", "#statute", "der BG", "#court", "#applies", "Abs")
    assert saved(page, spans) == {LAW, BGH, (BGH, LAW, "applies")}
    expect(page.locator(".arrows g")).to_have_count(1)
    x, y = middle(page.locator(".handle.end"))
    by = point_of(page, "Abs. 2")[0] - x
    fingers = page.context.new_cdp_session(page)
    for kind, points in (("Start", [x]), ("Move", [x + by / 2]), ("Move", [x + by]), ("End", [])):
        touched = [{"x": one, "y": y} for one in points]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touched})
    expect(page.locator("#links .link-end").last).to_have_text("§ 5 Abs. 2")
    assert saved(page, spans) == {SECTION, BGH, (BGH, SECTION, "applies")}


def test_other_occurrences_are_reviewed_and_suggestions_show_their_confidence(spans, editor):
    round_ = spans.begin(spans.a)
    marks = [Suggestion(*spans.marked(mark)[:3], sure) for mark, sure in ((LAW, 0.99), (BGH, 0.55))]
    store_suggestions(spans.manager, round_, spans.doc, spans.entity, "mine", marks)
    page = editor()
    expect(page.locator(".span-name.suggested")).to_have_count(2)
    press(page, "d")
    expect(page.locator("#in-hand")).to_contain_text("55% sure")
    press(page, "f")
    expect(page.locator("#occurrences input")).to_have_count(2)  # not the one in BGHZ
    page.locator("#occurrences input").first.uncheck()
    page.get_by_role("button", name="Mark 1 as").click()
    start = LONG.index("BGH früher")
    assert saved(page, spans) == {LAW, BGH, (start, start + 3, "court")}


def test_an_expert_takes_one_version_several_or_their_own_and_a_student_sees_why(spans, page_of):
    buyer, costs = at("Klägerin"), at("Kosten")
    round_ = spans.play(
        [LAW, BGH, (BGH, LAW, "applies"), (*buyer, "party"), (*costs, "party")],
        [SECTION, BGB, BGH_LONG, (BGH_LONG, SECTION, "applies"), (*buyer, "court")],
    )
    page = ready(page_of(spans.expert), f"/documents/{spans.doc.pk}/gold/{spans.entity.pk}/")
    expect(page.locator(".span-name.open")).to_have_count(8)
    assert serious_violations(page) == []
    press(page, "r", *"Whole.", "Enter", "1")
    status(page, "4 disputes open")
    select(page, "so", "der BG")
    press(page, "e", COURT)
    status(page, "2 disputes open")  # the link has followed both its ends
    press(page, "n", "t", "1", "2", "Enter")
    status(page, "1 dispute open")
    page.get_by_role("button", name="No span").click()
    status(page, "Gold is final")
    own = (*at("so der BGH"), "court")
    assert spans.gold_marks() == {LAW, own, (own, LAW, "applies"), (*buyer, "party"), (*buyer, "court")}

    click(page, "Abs")
    press(page, "e", CITES)
    click(page, "der BG")
    expect(page.locator("#links summary")).to_have_text("Links (2)")
    assert (LAW, own, "cites") in spans.gold_marks()
    ready(page, f"/documents/{spans.doc.pk}/?layer={spans.entity.pk}")
    expect(page.locator(".arrows g")).to_have_count(2)

    set_feedback(spans.manager, round_, True)
    page = ready(page_of(spans.b), f"/sheets/{spans.sheet(spans.b).pk}/feedback/")
    expect(page.locator("#remarks")).to_contain_text("Whole.")
    expect(page.locator("#versions .version")).to_have_count(2)
