"""Ordinary pages as a browser shows them."""

from playwright.sync_api import expect

from annotator.projects.models import Role
from annotator.projects.services import save_guidelines
from tests.browser.actions import press, ready
from tests.classroom import Classroom
from tests.study import client_of, span


def test_a_student_reads_the_guidelines_of_their_round_and_the_changes_as_text(study, page_of):
    study.document()
    save_guidelines(study.manager, "# Regeln\n\n- Erstens\n- Zweitens", 1)
    study.round(study.a)
    save_guidelines(study.manager, "# Regeln\n\n- Erstens\n- **Neu** und\n  *umbrochen*", 2)
    page = page_of(study.a)
    page.goto(study.url("guidelines/"))
    expect(page.locator("main > .heading")).to_have_text("Guidelines, version 2")
    expect(page.locator(".notice")).to_have_text(
        "Your sheets in “Round 1” follow version 2. The newest is version 3."
    )
    page.locator(".notice").get_by_role("link", name="version 3").click()
    page.get_by_text("What changed").click()
    expect(page.locator(".changes del")).to_have_text("Zweitens")
    expect(page.locator(".changes ins")).to_have_text("Neu und umbrochen")
    expect(page.locator(".changes ins strong")).to_have_text("Neu")


def test_german_pages_fit_a_tablet_and_a_phone_with_the_menu_folded(study, page_of):
    study.preset()
    gold = {"sentences": [span("Die", "zulässig.")], "labels": {"part": [[*span("Die", "sie."), "merits"]]}}
    study.document("Bundesverfassungsgericht_Beschluss_1_BvR_2656_18_Klimaschutzgesetz", **gold)
    study.document("Bundesverfassungsgericht_Beschluss_1_BvR_78_20", labels=gold["labels"])
    wanted = {"label": study.label("necessity").pk, "reference": "proportionality-rules"}
    job = client_of(study.manager).post(study.url(f"models/ranking/?layer={study.layer('steps').pk}"), wanted)
    page = page_of(study.manager, locale="de-DE")
    page.goto(job.url)
    page.wait_for_selector("table.ranking", timeout=60_000)
    addresses = [page.url, *map(study.url, ("", "documents/", "models/"))]
    for width in (820, 390):
        page.set_viewport_size({"width": width, "height": 900})
        for address in addresses:
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        assert page.locator("main").bounding_box()["y"] < 220
        page.get_by_role("button", name="Menü").click()
        page.get_by_role("link", name="Übereinstimmung").click()
        expect(page.locator("h1")).to_have_text("Übereinstimmung")


def test_roles_are_saved_as_they_are_ticked_and_a_failure_shows(study, page_of):
    page = page_of(study.manager)
    page.goto(study.url("people/"))
    row = page.get_by_role("form", name="Roles of student-a")
    for wanted in (True, False, True):
        with page.expect_response("**/roles/"):
            row.get_by_label("expert").set_checked(wanted)
        expect(row.locator("output")).to_have_text("Saved")
        assert study.project.members.get(pk=study.a.pk).is_expert == wanted
    page.context.set_offline(True)
    row.get_by_label("expert").uncheck()
    expect(row.locator("output")).to_contain_text("Not saved")
    page.context.set_offline(False)
    own = page.get_by_role("form", name="Roles of manager").get_by_label("manager")
    own.click()
    expect(page.get_by_text("A project needs a manager.")).to_be_visible()
    expect(own).to_be_checked()


def test_the_guidelines_open_at_the_label_in_hand(study, page_of):
    study.preset()
    study.document(sentences=[span("Die", "zulässig.")])
    filler = "\n\n".join(["Ein Absatz."] * 60)
    save_guidelines(study.manager, f"Facts come first.\n\n{filler}\n\n## Facts\n\n{filler}", 1)
    study.round(study.a, layer=study.layer("part"))
    page = ready(page_of(study.a), f"/sheets/{study.sheet(study.a).pk}/")
    press(page, "s", study.label("facts").key, "Home", "Shift+G")
    expect(page.locator("#guidelines h2.in-hand")).to_be_in_viewport()


def test_with_thirteen_annotators_bands_have_names_and_the_controls_stay_in_view(study, page_of):
    room = Classroom(study, "labels", 1)
    people = [study.add(f"student-{number}", Role.ANNOTATOR) for number in range(13)]
    room.round(*people)
    for person in people:
        room.work(person, "guesses")
    page = page_of(study.expert, viewport={"width": 1280, "height": 800})
    ready(page, study.url("disputes/next/"))
    expect(page.locator("#versions .version").first).to_contain_text("of 13")
    expect(page.locator("#text .names").first).to_contain_text("×")
    for control in ("#reason", "#discuss", "#own-labels button", "#next-dispute"):
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    expect(page.locator("#lane-names span")).to_have_count(14)
    name, band = (page.locator(one).first.bounding_box() for one in ("#lane-names span", "#text .band"))
    assert name["x"] <= band["x"] + band["width"] / 2 <= name["x"] + name["width"]
