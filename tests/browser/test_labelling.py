"""Labelling sentences and adjudicating passages in Chromium."""

from playwright.sync_api import expect

from annotator.annotation.marks import marks_of
from annotator.annotation.rounds import set_feedback
from annotator.kinds.units import Units
from annotator.projects.models import Label
from segmenters.text.words import Words
from tests.browser.actions import press, ready, status

LINES = [f"Dies ist der Satz Nummer {n}." for n in range(8)]
TEXT = " ".join(LINES)
SENTENCES = [[TEXT.index(line), TEXT.index(line) + len(line)] for line in LINES]


def run(first, last):
    return SENTENCES[first][0], SENTENCES[last][1]


def by_sentence(study, marks):
    """The first letters of each sentence's labels."""
    names, words = dict(Label.objects.values_list("pk", "name")), Words(TEXT)
    carried = Units.of(words, [end for _, end in SENTENCES]).labels(mark[:3] for mark in marks)
    return ["".join(sorted(names[label][0] for label in labels)) for labels in carried]


def saved(study, page):
    status(page, "Saved")
    sheet = study.sheet(study.a)
    return by_sentence(study, marks_of([sheet])[sheet.pk])


def start(study, layer, **gold):
    study.preset()
    document = study.document(text=TEXT, sentences=SENTENCES, **gold)
    study.round(study.a, study.b, layer=study.layer(layer))
    return document


def editor(study, page_of):
    return ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")


def test_from_here_on_labels_text_parts_and_undo_outlasts_a_reload(study, page_of):
    start(study, "part")
    page = editor(study, page_of)
    press(page, "f", "1", "ArrowDown", "ArrowDown", "f", "2", *["ArrowDown"] * 3, "f", "4")
    assert saved(study, page) == list("ffaaammm")
    press(page, "Home", "ArrowDown", "f", "2")
    assert saved(study, page) == list("faaaammm")
    page.reload()
    press(ready(page), "z", "z")
    assert saved(study, page) == list("ffaaaaaa")


def test_several_labels_fit_on_a_run_and_sentences_out_of_scope_take_none(study, page_of):
    parts = [[*run(0, 1), "facts"], [*run(2, 4), "merits"], [*run(5, 5), "overlap"], [*run(6, 7), "merits"]]
    start(study, "steps", labels={"part": parts})
    page = editor(study, page_of)
    lines = page.locator("#text p")
    expect(page.locator("#text p.out-of-scope")).to_have_count(3)
    lines.nth(3).click()
    lines.nth(6).click(modifiers=["Shift"])
    press(page, "3")
    lines.nth(2).drag_to(lines.nth(3))
    page.get_by_role("button", name="Balancing").click()
    assert saved(study, page) == ["", "", "b", "bn", "n", "", "n", ""]
    expect(lines.nth(3).locator(".band")).to_have_count(2)
    press(page, "ArrowDown", "Shift+ArrowDown", "0")
    assert saved(study, page) == ["", "", "b", "bn", "", "", "", ""]


def test_a_flagged_split_leads_the_expert_to_the_sentence_layer(study, page_of):
    start(study, "part")
    page = editor(study, page_of)
    press(page, "ArrowDown", "n")
    page.get_by_label("split wrongly").check()
    page.get_by_role("button", name="Save note").click()
    page.get_by_role("button", name="Finish and go on").click()
    page.wait_for_url("**/queue/")
    expert = page_of(study.expert)
    expert.goto(study.url("notes/"))
    expert.get_by_role("link", name="wrong split").click()
    expect(expert.locator("#remarks")).to_contain_text("split wrongly")
    press(ready(expert), "ArrowDown", "Space")
    expect(expert.locator("#remarks")).to_contain_text("decided by expert")
    assert len(study.export()[0]["sentences"]) == 7


def test_the_expert_settles_passages_and_the_student_reads_the_reason(study, page_of):
    document = start(study, "steps", labels={"part": [[*run(0, 7), "merits"]]})
    study.mark(study.a, [*run(1, 3), "necessity"], [*run(6, 6), "suitability"])
    study.mark(study.b, [*run(1, 3), "balancing"])
    steps = study.layer("steps")
    page = ready(page_of(study.expert), f"/documents/{document.pk}/gold/{steps.pk}/")
    expect(page.locator("#dispute h2")).to_have_text("Dispute 1 of 2, 3 sentences")
    press(page, "r")
    page.keyboard.type("Hier wird abgewogen.")
    press(page, "Enter")
    expect(page.locator("#scroller")).to_be_focused()
    press(page, "2")
    expect(page.locator("#dispute h2")).to_contain_text("Dispute 2 of 2")
    press(page, "c")
    page.keyboard.type("Auch der Zweck?")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#disputes")).to_contain_text("in discussion")
    press(page, "e", "1", "2", "Enter")
    status(page, "Gold is final")
    assert by_sentence(study, study.gold(document, steps).marks) == ["", "b", "b", "b", "", "", "ls", ""]

    set_feedback(study.manager, study.project.rounds.get(), True)
    student = page_of(study.a)
    student.goto(study.url("queue/"))
    student.get_by_role("link", name="Compare your sheets with gold").click()
    student.get_by_role("link", name="urteil").click()
    expect(student.locator("#remarks")).to_contain_text("Hier wird abgewogen.")
    expect(student.locator("body")).not_to_contain_text("student-b")


def test_from_here_on_never_removes_and_a_dimmed_sentence_takes_the_selection(study, page_of):
    start(study, "steps", labels={"part": [[*run(0, 1), "facts"], [*run(2, 7), "merits"]]})
    page = editor(study, page_of)
    press(page, "f", "3", "Home", "f", "3")
    expect(page.locator("#notices")).to_contain_text("have that label already")
    page.locator("#text p").first.click()
    press(page, "4")
    expect(page.locator("#notices")).to_contain_text("outside the layer's scope")
    assert saved(study, page) == ["", "", *"nnnnnn"]


def test_the_reader_shows_gold_labels_to_an_expert_and_not_to_a_student(study, page_of):
    document = start(study, "steps", labels={"part": [[*run(0, 1), "facts"], [*run(2, 4), "merits"]]})
    address = f"/documents/{document.pk}/?layer={study.layer('part').pk}"
    expect(ready(page_of(study.expert), address).locator("#text .band")).to_have_count(5)
    page = ready(page_of(study.a), address)
    expect(page.locator("#text .band")).to_have_count(0)
    assert "merits" not in page.content()
