"""Marking boundaries in Chromium."""

import random

from playwright.sync_api import expect

from annotator.annotation.models import Suggestions
from segmenters.text.words import Words
from tests.browser.actions import click, point_of, press, ready, status
from tests.study import TEXT, after

LONG = "".join(
    f"§ {n} Titel\n(1) Satz eins der Nummer {n} gilt. Die Maßnahme {n} endet.\n" for n in range(1, 1500)
)


def ends(sheet):
    return sorted(sheet.marks.values_list("end", flat=True))


def open_editor(study, page_of, text=TEXT, **options):
    study.document(text=text)
    study.round(study.a, study.b)
    sheet = study.sheet(study.a)
    return ready(page_of(study.a, **options), f"/sheets/{sheet.pk}/"), sheet


def test_a_click_on_a_word_and_one_on_its_full_stop_are_the_same_mark(study, page_of):
    page, sheet = open_editor(study, page_of)
    click(page, "zulässig")
    status(page, "Saved")
    assert ends(sheet) == [after("zulässig")]
    expect(page.locator("#text .end.own")).to_have_text(".")
    click(page, "zulässig.")
    status(page, "Saved")
    assert ends(sheet) == []


def test_marks_never_move_the_text(study, page_of):
    page, _ = open_editor(study, page_of)
    before = [point_of(page, word) for word in ("Anspruch", "nicht", "trägt")]
    click(page, "Klage", "zulässig", "Abs", "unbegründet", "Kosten")
    expect(page.locator("#text .end")).to_have_count(5)
    for word, old in zip(("Anspruch", "nicht", "trägt"), before, strict=True):
        assert all(abs(a - b) < 0.5 for a, b in zip(point_of(page, word), old, strict=True))


def test_offsets_count_code_points_and_a_soft_hyphen_takes_no_cut(study, page_of):
    text = "😀 Er 𝔤𝔦𝔫𝔤 zum Bundes\u00adgericht. 👩‍⚖️ Sie kam <b>spät</b>. Ende gut."
    page, sheet = open_editor(study, page_of, text)
    click(page, "Bundes", "spät")
    status(page, "Saved")
    assert ends(sheet) == [after("gericht", text), after("spät", text)]
    expect(page.locator("#text")).to_have_text(text)


def test_the_keyboard_marks_undoes_and_redoes_across_a_reload(study, page_of):
    page, sheet = open_editor(study, page_of)
    press(page, *["ArrowRight"] * 3, "Space", "ArrowRight", "Space", "z")
    status(page, "Saved")
    assert ends(sheet) == [after("zulässig")]
    page.reload()
    press(ready(page), "y")
    status(page, "Saved")
    assert ends(sheet) == [after("zulässig"), after("Sie")]
    press(page, "Control+z", "Control+z", "?")
    expect(page.locator("#keys")).to_contain_text("Next doubtful place")
    status(page, "Saved")
    assert ends(sheet) == []
    press(page, "Escape", "Control+Enter")
    page.wait_for_url("**/queue/")
    assert study.sheet(study.a).state == "finished"


def test_suggestions_look_different_and_one_key_finds_the_doubtful_places(study, page_of):
    document = study.document()
    round_ = study.round(study.a)
    round_.sheets.update(with_suggestions=True)
    sure, unsure, rejected = ([after(word)] * 2 + [0] for word in ("zulässig", "Abs", "Kosten"))
    marks, doubts = [[*sure, 1.0], [*unsure, 0.6]], [[*unsure, 0.6], [*rejected, 0.4]]
    Suggestions.objects.create(
        round=round_, document=document, layer=study.sentences, model="m", marks=marks, doubts=doubts
    )
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    expect(page.locator("#text .end.suggested")).to_have_count(2)
    expect(page.locator("#text .end.possible")).to_have_count(1)
    press(page, "d")
    expect(page.locator("#spoken")).to_contain_text("60%")
    press(page, "Space", "d", "Space")
    status(page, "Saved")
    page.reload()
    expect(page.locator("#text .end.removed")).to_have_count(1)
    expect(page.locator("#text .end.own")).to_have_count(1)
    assert ends(study.sheet(study.a)) == [after("zulässig"), after("Kosten")]


def test_find_outline_links_and_resuming_lead_far_into_a_long_text(study, page_of):
    page, sheet = open_editor(study, page_of, LONG, permissions=["clipboard-read", "clipboard-write"])
    press(page, "/")
    page.keyboard.type("massnahme 1200 ")
    expect(page.locator("#find output")).to_have_text("1 of 1 hit")
    expect(page.locator(".hit.current").first).to_be_in_viewport()
    press(page, "Escape", "Space")
    status(page, "Saved")
    assert ends(sheet) == [after("Nummer 1200 gilt. Die Maßnahme", LONG)]

    page.get_by_text("Outline").click()
    page.get_by_role("button", name="§ 700 Titel").click()
    expect(page.locator("#text p", has_text="§ 700 Titel")).to_be_in_viewport()
    page.reload()
    expect(page.locator("#text p", has_text="§ 700 Titel")).to_be_in_viewport()

    press(ready(page), "End")
    expect(page.locator("#text p").last).to_be_in_viewport()
    press(page, "l")
    expect(page.locator("#notices")).to_contain_text("copied")
    colleague = ready(page_of(study.b), page.evaluate("navigator.clipboard.readText()"))
    expect(colleague.locator("#text .cursor")).to_have_text("1200")


def test_a_note_reaches_the_expert_at_its_place(study, page_of):
    page, sheet = open_editor(study, page_of)
    click(page, "zulässig")
    press(page, "n")
    page.keyboard.type("Ist <i>das</i> ein Satz?")
    press(page, "Control+Enter")
    status(page, "Saved")
    study.mark(study.a)
    study.mark(study.b)
    expert = ready(page_of(study.expert), f"/documents/{sheet.document_id}/gold/{study.sentences.pk}/")
    expect(expert.locator("#remarks")).to_contain_text(
        "Note of student-a (Round 1): Ist <i>das</i> ein Satz?"
    )


def test_a_finger_marks_on_a_tablet(study, page_of):
    page, sheet = open_editor(
        study, page_of, viewport={"width": 800, "height": 1100}, has_touch=True, is_mobile=True
    )
    page.touchscreen.tap(*point_of(page, "Kosten"))
    page.touchscreen.tap(*point_of(page, "zulässig"))
    page.get_by_role("button", name="Undo").tap()
    status(page, "Saved")
    assert ends(sheet) == [after("Kosten")]
    assert page.evaluate("document.documentElement.scrollWidth") <= 800


def test_the_browser_cuts_sentences_where_the_server_does(study, page_of):
    draw = random.Random(1)
    pieces = [*'....,;:?!()[]„“«»"§%€-–…•_*  \n\n\u00a0\u00ad\u0308\x1c😀', "a", "Bc", "7", "𝔤", "²"]
    texts = ["a" + "".join(draw.choices(pieces, k=40)) + "z" for _ in range(400)]
    page, _ = open_editor(study, page_of)
    found = page.evaluate(
        """async (texts) => {
          const { Text } = await import(document.querySelector("script[src*='once.js']").src
            .replace("once.js", "text/words.js"));
          return texts.map((source) => {
            const [text, cuts] = [new Text(source), []];
            for (let word = text.wordAfter(0); text.wordAfter(word.end); word = text.wordAfter(word.end)) {
              cuts.push([word.end, text.cut(word.end).end, text.cut(word.end).next]);
            }
            return cuts;
          });
        }""",
        texts,
    )
    for text, cuts in zip(texts, found, strict=True):
        words = Words(text)
        offsets = words.boundaries(range(len(text)))
        spans = words.sentences(words.gaps(offsets))
        assert cuts == [[offset, spans[n][1], spans[n + 1][0]] for n, offset in enumerate(offsets)], repr(
            text
        )


def test_notes_on_an_unmarked_text_stay_apart(study, page_of):
    page, sheet = open_editor(study, page_of, LONG)
    for place, note in (("Home", "Erste"), ("End", "Zweite")):
        press(page, place, "n")
        page.keyboard.type(note)
        press(page, "Control+Enter")
    status(page, "Saved")
    assert [note.text for note in sheet.notes.all()] == ["Erste", "Zweite"]


def test_enter_after_a_click_on_next_goes_to_the_next_hit(study, page_of):
    page, sheet = open_editor(study, page_of, "Nach Abs. 1 und Abs. 2 und Abs. 3 gilt das.")
    press(page, "/")
    page.keyboard.type("Abs.")
    page.get_by_role("button", name="Next", exact=True).click()
    press(page, "Enter")
    expect(page.locator("#find output")).to_have_text("3 of 3 hits")
    assert ends(sheet) == []


def test_a_note_goes_to_the_selected_words_and_is_not_dropped_unasked(study, page_of):
    page, sheet = open_editor(study, page_of, LONG)
    page.locator("#scroller").evaluate("(box) => (box.scrollTop = 3000)")
    line = page.locator("#text p", has_text="Nummer 50 gilt")
    line.scroll_into_view_if_needed()
    line.drag_to(line, source_position={"x": 40, "y": 24}, target_position={"x": 200, "y": 24})
    page.get_by_role("button", name="Note").click()
    page.keyboard.type("Hier")
    page.evaluate("() => { window.confirm = (question) => { window.asked = question; return false; }; }")
    press(page, "Escape", "Escape")
    assert page.evaluate("window.asked") == "Discard what you have typed?"
    page.get_by_role("button", name="Save note").click()
    status(page, "Saved")
    assert sheet.notes.get().start == LONG.index("(1) Satz eins der Nummer 50 ")


def test_each_half_of_a_split_sentence_has_its_own_note(study, page_of):
    page, sheet = open_editor(study, page_of)
    press(page, "n", "a", "Control+Enter")
    click(page, "zulässig")
    press(page, "ArrowRight", "n")
    expect(page.locator("#note-dialog textarea")).to_have_value("")
    press(page, "b", "Control+Enter", "Home", "n")
    expect(page.locator("#note-dialog textarea")).to_have_value("a")
    status(page, "Saved")
    assert [(note.start, note.text) for note in sheet.notes.all()] == [(0, "a"), (TEXT.index("Sie"), "b")]
