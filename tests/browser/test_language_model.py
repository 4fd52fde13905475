"""A manager runs a language model over decisions, compares it with simulated annotators, and asks a finding.

With a real model this takes minutes, so that case runs only on request: pytest -m real_model
"""

import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from annotator.documents.filters import Filter
from annotator.findings.samples.services import draw_sample
from annotator.formats import scheme_json
from annotator.projects.layers import add_scheme
from tests.browser.actions import serious_violations
from tests.browser.test_findings import go, press
from tests.language_model import StandIn

LABELS = [{"name": name} for name in ("background", "analysis", "outcome")]
SCHEME = {"version": 1, "layers": [{"name": "part", "kind": "single", "labels": LABELS}]}
SLOW = {"timeout": 900_000}


@contextmanager
def stand_in():
    with StandIn() as running:
        yield running.url


def llama_cpp():
    from benchmarks.local_model import serving

    return serving()


@pytest.mark.parametrize("endpoint", [stand_in, pytest.param(llama_cpp, marks=pytest.mark.real_model)])
def test_from_a_prompt_to_a_verdict_and_a_finding(study, page_of, corpora, endpoint):
    lines = (corpora / "labels/german-decision-parts.jsonl").read_text(encoding="utf-8").split("\n")
    decisions = sorted(map(json.loads, filter(None, lines)), key=lambda one: len(one["text"]))[:14]
    gold = {one["name"]: one.pop("labels")["part"] for one in decisions}
    add_scheme(study.manager, scheme_json.read(json.dumps(SCHEME).encode()))
    study.load(*decisions)
    layer, sample = study.layer("part"), draw_sample(study.manager, "Sample", 10, 1, Filter())
    study.round(study.a, study.b, layer=layer, documents=list(sample.documents))
    for sheet in layer.sheets.select_related("document"):
        study.mark(sheet.member, *gold[sheet.document.name], document=sheet.document)

    page = page_of(study.manager)
    with endpoint() as url:
        page.goto("/endpoints/")
        for field, value in {"name": "Local", "url": url, "model": "small", "parallel": "1"}.items():
            page.locator(f"main [name={field}]").fill(value)
        page.locator("main button.primary").click()
        page.goto(study.url())
        go(page, "Models")
        page.get_by_role("link", name="Language model", exact=True).click()
        page.locator("main button.primary").click()
        page.get_by_role("link", name="Apply to documents").click(**SLOW)
        expect(page.locator("main")).to_contain_text(f"The texts go to {url}")
        press(page, "Apply it to 14 documents")
        expect(page.get_by_text("With a sheet")).to_be_visible(**SLOW)
    assert layer.runs.first().sheets.count() == 14

    page.get_by_role("link", name="Compare with the annotators").click()
    expect(page.locator("#verdict h2")).to_contain_text("No. It agrees with your annotators clearly less")
    expect(page.locator("#left-out")).to_contain_text("Documents compared: 10.")
    assert serious_violations(page) == []
    page.locator(".hits a").first.click()
    page.wait_for_selector("body[data-ready]")

    page.goto(study.url("findings/"))
    page.get_by_label("What do you want to know?").select_option(
        label="Mean share of a document’s sentences with “analysis”"
    )
    press(page, "Show the answer")
    expect(page.locator("main")).to_contain_text("Prompt 1")
    expect(page.get_by_role("columnheader", name="Model alone")).to_be_visible()
