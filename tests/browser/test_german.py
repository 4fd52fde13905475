"""From the editor through adjudication to the agreement, in a German browser."""

from playwright.sync_api import expect

from tests.browser.actions import click, press, ready, status
from tests.study import after


def test_a_study_runs_in_german_until_someone_switches(study, page_of):
    document = study.document()
    study.round(study.a, study.b)
    study.mark(study.b, after("zulässig."), after("nicht."), after("Kosten"))

    page = ready(page_of(study.a, locale="de-DE"), f"/sheets/{study.sheet(study.a).pk}/")
    page.context.set_offline(True)
    click(page, "zulässig", "nicht")
    status(page, "Offline, 2 Änderungen vorgemerkt")
    page.context.set_offline(False)
    status(page, "Gespeichert")
    press(page, "?")
    expect(page.locator("#keys")).to_contain_text("Strg+Eingabe")
    press(page, "Escape", "Control+Enter")
    expect(page.get_by_text("Sie haben alles abgeschlossen")).to_be_visible()

    expert = page_of(study.expert, locale="de-DE")
    expert.goto(study.url("disputes/"))
    expert.get_by_role("link", name=document.name).click()
    status(ready(expert), "1 Streitpunkt offen")
    expect(expert.locator("#dispute h2")).to_have_text("Streitpunkt 1 von 1")
    expert.locator(".version", has_text="student-b").click()
    status(expert, "Goldstandard endgültig")
    expect(expert.locator("#remarks")).to_have_text("Goldstandard: entschieden von expert.")

    expert.get_by_role("link", name="← Streitpunkte").click()
    expert.get_by_role("link", name="Übereinstimmung").click()
    expect(expert.locator(".figure").first).to_have_text("0,800")
    expert.locator(".account summary").click()
    expert.get_by_role("button", name="English").click()
    expect(expert.locator("h1")).to_have_text("Agreement")
    expect(expert.locator(".figure").first).to_have_text("0.800")
