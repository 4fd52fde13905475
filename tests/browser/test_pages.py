"""Ordinary pages as a browser shows them."""

from playwright.sync_api import expect

from annotator.projects.services import save_guidelines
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
