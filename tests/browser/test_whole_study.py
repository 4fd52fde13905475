"""A manager, two annotators and an expert, from an empty installation to the export, in the browser alone."""

import json
import re

import pytest
from playwright.sync_api import expect

import segmenters
from annotator.formats.reading import read_path
from segmenters.text.words import Words
from tests.browser.actions import look, press, ready, status
from tests.server import Server

OWN_TEXTS = {
    "urteil.txt": "Tenor\r\nDie Klage wird abgewiesen.\r\nDer Kläger verlangt von der Beklagten seit dem "
    "3. Mai die Rückzahlung einer Kaution, die er zu Beginn der Miete geleistet hat. Die Beklagte rechnet "
    "mit Schäden auf.",
    "zeuge.txt": "Die Berufung ist zulässig. Sie bleibt aber ohne Erfolg, weil der Zeuge den Unfall nach "
    "seinen eigenen Angaben nicht gesehen hat. Die Kosten trägt der Kläger. Die Revision wird nicht "
    "zugelassen.",
}


@pytest.fixture(params=["model-written texts", "real judgments"])
def files(request, tmp_path):
    if request.param == "real judgments":
        folder = request.getfixturevalue("corpora") / "german-legal-sentences/test"
        texts = {
            f"{path.stem}.txt": json.loads(path.read_bytes())["Text"]
            for path in sorted(folder.glob("jug_1_Bv*"))
        }
    else:
        texts = OWN_TEXTS
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    return [tmp_path / name for name in texts]


def create_account(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    for field in ("password1", "password2"):
        page.locator(f"[name={field}]").fill("lange-Losung-7")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator(".account summary")).to_be_visible()
    return page


def go(page, link):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=link, exact=True).click()


def invitation(manager, role):
    go(manager, "People")
    manager.get_by_label("Role", exact=True).select_option(role)
    manager.get_by_role("button", name="Make a link").click()
    return manager.get_by_label(f"Link for the role {role}").input_value()


def go_to_gap(page, words, gap):
    """Put the cursor on the word before a gap, as a link to that place does."""
    page.evaluate("(offset) => { location.hash = `at=${offset}`; }", int(words.starts[gap - 1]))
    page.wait_for_url(lambda url: "#" not in url)


def click_gap(page, words, gap):
    go_to_gap(page, words, gap)
    page.locator("#text .cursor").first.click()


def test_the_export_holds_exactly_the_experts_decisions(files, new_page, tmp_path):
    texts = {path.stem: Words(read_path(path, print)[0].text) for path in files}
    suggested = {name: set(segmenters.load().candidates(words).boundaries()) for name, words in texts.items()}
    disputed, calm = sorted(texts)
    words, cuts = texts[disputed], suggested[disputed]
    # A stretch without a suggestion, for a near miss and a mark that only one annotator sets.
    free = next(gap for gap in range(1, len(words)) if not cuts & set(range(gap - 3, gap + 9)))
    dropped, overruled = min(cuts), max(cuts)
    clicks = {"student-1": [free, dropped], "student-2": [free + 1, free + 5]}

    with Server(tmp_path / "data") as server:
        manager = new_page(server.url)
        manager.goto("/")
        expect(manager.get_by_text("one-time link")).to_be_visible()
        create_account(manager, server.setup_link(), "manager")
        manager.get_by_label("Project name").fill("Urteile")
        manager.get_by_role("button", name="Create project").click()
        manager.get_by_role("link", name="Upload").click()
        manager.locator("input[type=file]").set_input_files(files)
        manager.get_by_role("button", name="Upload").click()
        manager.get_by_role("button", name=re.compile("^Import")).click()
        expect(manager.get_by_text("added 1 document").first).to_be_visible()

        link = invitation(manager, "annotator")
        students = {name: create_account(new_page(server.url), link, name) for name in clicks}
        expert = create_account(new_page(server.url), invitation(manager, "expert"), "expert")
        go(manager, "Rounds")
        manager.get_by_role("link", name="Open a round").click()
        manager.get_by_role("button", name="Open the round").click()
        expect(manager.get_by_text("with suggestions by")).to_be_visible()

        for name, page in students.items():
            page.reload()
            page.get_by_role("link", name="Open the next document").click()
            for document in (disputed, calm):
                expect(page.locator(".bar h1")).to_contain_text(document)
                expect(ready(page).locator("#text .end.suggested").first).to_be_attached()
                for gap in clicks[name] if document == disputed else []:
                    click_gap(page, words, gap)
                look(page)
                page.get_by_role("button", name="Finish and go on").click()
            expect(page.get_by_text("You have finished everything")).to_be_visible()

        go(manager, "Agreement")
        shared = len(cuts) - 1 + len(suggested[calm])
        expect(manager.locator(".figure").first).to_have_text(f"{2 * shared / (2 * shared + 4):.3f}")

        go(expert, "Disputes")
        expect(expert.locator("tbody tr")).to_have_count(1)
        expert.get_by_role("link", name=disputed, exact=True).click()
        status(ready(expert), "3 disputes open")
        go_to_gap(expert, words, free)
        expect(expert.locator("#dispute h2")).to_contain_text("near miss")
        press(expert, "e")
        click_gap(expert, words, free + 2)
        status(expert, "2 disputes open")
        go_to_gap(expert, words, free + 5)
        look(expert)
        expert.locator(".version", has_text="student-2").click()
        status(expert, "1 dispute open")
        press(expert, "z")
        status(expert, "2 disputes open")
        look(expert)
        expert.locator(".version", has_text="student-1").click()
        status(expert, "1 dispute open")
        expert.get_by_label("Hide the annotators' names").check()
        expect(expert.locator("#versions")).not_to_contain_text("student")
        look(expert)
        expert.locator(".version", has_text="‖").click()
        status(expert, "Gold is final")
        go_to_gap(expert, words, overruled)
        press(expert, "Space")
        expect(expert.locator("#remarks")).to_contain_text("decided by expert")

        go(manager, "Export and releases")
        with manager.expect_download() as saved:
            manager.get_by_role("button", name="Download").click()
        lines = [json.loads(line) for line in saved.value.path().read_bytes().splitlines()]

    exported = {
        line["name"]: set(Words(line["text"]).gaps(end for _, end in line["sentences"])) for line in lines
    }
    assert exported == {disputed: (cuts | {free + 2}) - {overruled}, calm: suggested[calm]}
