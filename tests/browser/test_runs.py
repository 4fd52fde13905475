"""Applying a model, and reading its marks."""

from playwright.sync_api import expect

from tests.app.test_learning_labels import add


def test_a_manager_applies_a_model_and_reads_its_marks_as_a_models(study, page_of):
    study.preset()
    first, _second = add(study, 2, steps=None)
    page = page_of(study.manager)
    page.goto(study.url(f"models/runs/?layer={study.layer('steps').pk}"))
    page.get_by_role("link", name="Apply a model").click()
    page.get_by_role("button", name="Apply it to 2 documents").click()
    page.wait_for_selector(".job", state="detached", timeout=90_000)
    expect(page.locator("#run-documents tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Passages").last.click()
    expect(page.locator("main")).to_contain_text("Ein milderes Mittel ist nicht ersichtlich.")
    page.go_back()
    page.get_by_role("link", name=first.name).click()
    expect(page.locator("#whose-marks")).to_contain_text("They are not gold")
    expect(page.locator("#text")).to_contain_text("milderes Mittel")
