"""The panel in which an expert settles boundaries."""

import pytest
from playwright.sync_api import expect

from annotator.curation import services
from tests.browser.actions import click, look, press, ready, status
from tests.study import after

ONE, TWO = after("zulässig"), after("nicht")


@pytest.fixture
def document(study):
    return study.document()


@pytest.fixture
def adjudicate(study, document, page_of):
    def play(*sheets):
        people = [study.a, study.b, study.c][: len(sheets)]
        study.round(*people)
        for person, marks in zip(people, sheets, strict=True):
            study.mark(person, *marks)
        return ready(page_of(study.expert), f"/documents/{document.pk}/gold/{study.sentences.pk}/")

    return play


def give_reason(page, text):
    press(page, "r")
    page.keyboard.type(text)
    press(page, "Enter")


def reasons(study, document):
    return [decision.reason for decision in study.gold(document).decisions.order_by("pk")]


def ends(study, document):
    return [mark.end for mark in study.gold(document).marks]


def test_the_same_key_on_the_last_dispute_keeps_its_reason(study, document, adjudicate):
    page = adjudicate([ONE], [])
    give_reason(page, "Hauptsatz")
    press(page, "1")
    status(page, "Gold is final")
    look(page)
    press(page, "1")
    expect(page.locator("#notices")).to_contain_text("gold already")
    assert reasons(study, document) == ["Hauptsatz"]


def test_a_refused_decision_shows_the_unseen_comment_and_its_reason_stays_there(study, document, adjudicate):
    page = adjudicate([ONE, TWO], [])
    page.route("**/revision/", lambda route: route.abort())
    services.comment(study.second_expert, document, study.sentences, start=ONE, end=ONE, text="Warte!")
    give_reason(page, "Nur hier")
    press(page, "1")
    expect(page.locator("#remarks")).to_contain_text("Warte!")
    expect(page.locator("#reason")).to_have_value("Nur hier")
    press(page, "n", "2")
    status(page, "1 dispute open")
    expect(page.locator("#reason")).to_have_value("Nur hier")
    press(page, "1")
    status(page, "Gold is final")
    assert reasons(study, document) == ["", "Nur hier"]


def test_a_colleagues_comment_appears_by_itself_and_cannot_be_passed_unread(study, document, adjudicate):
    page = adjudicate([ONE], [])
    page.evaluate("performance.now = () => 1e6")  # however slow the machine, the next key comes at once
    services.comment(study.second_expert, document, study.sentences, start=ONE, end=ONE, text="Warte!")
    expect(page.locator("#remarks")).to_contain_text("Warte!")
    press(page, "1")
    expect(page.locator("#notices")).to_contain_text("Look again")
    page.evaluate("performance.now = () => 2e6")
    press(page, "Escape", "1")
    status(page, "Gold is final")


def test_the_majority_takes_the_typed_reason(study, document, adjudicate):
    page = adjudicate([ONE], [ONE], [])
    give_reason(page, "Eindeutig")
    press(page, "m")
    status(page, "Gold is final")
    assert reasons(study, document) == ["Eindeutig"]


def test_a_cut_elsewhere_is_ticked_and_gives_way_to_the_next_decision(study, document, adjudicate):
    page = adjudicate([ONE], [])
    for word in ("Sie", "Klage"):
        press(page, "e")
        click(page, word)
        expect(page.locator(".version.chosen")).to_contain_text(f"{word} ‖")
        expect(page.locator(".version.chosen")).not_to_contain_text("nobody")
        assert ends(study, document) == [after(word)]
    page.locator(".version", has_text="student-a").click()
    expect(page.locator(".version.chosen")).to_contain_text("student-a")
    assert ends(study, document) == [ONE]


def test_gold_stands_against_a_later_round_until_the_expert_keeps_it(study, document, adjudicate):
    adjudicate([ONE], [ONE])
    page = adjudicate([TWO], [TWO])
    status(page, "2 disputes open")
    expect(page.locator("#remarks")).to_contain_text("Gold stands until you settle it")
    page.locator(".version", has_text="keep gold").click()
    status(page, "1 dispute open")
    page.get_by_role("button", name="Keep gold as it stands").click()
    status(page, "Gold is final")
    assert ends(study, document) == [ONE]

    ready(page, f"/documents/{document.pk}/").get_by_role("link", name="Show in the text").click()
    expect(page.locator("#text .end.agreed")).to_have_count(1)


def test_a_lone_sheet_becomes_gold_when_the_expert_confirms_it(study, document, page_of):
    study.round(study.a, study.b)
    study.mark(study.a, ONE)
    services.declare_ready(study.manager, document, study.sentences)
    page = ready(page_of(study.expert), f"/documents/{document.pk}/gold/{study.sentences.pk}/")
    status(page, "To be confirmed")
    page.get_by_role("button", name="Confirm as gold").click()
    status(page, "Gold is final")
    assert study.gold(document).final and ends(study, document) == [ONE]
