"""The walk-through of docs/findings.md in Chromium, checked against the judgments' full gold."""

import csv
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.formats import scheme_json
from annotator.projects.layers import add_scheme
from tests.browser.actions import serious_violations

LABEL, STARTS = "legal-basis", (2007, 2015)
SCHEME = {"version": 1, "layers": [{"name": "steps", "kind": "multi", "labels": [{"name": LABEL}]}]}
RULE = f"{LABEL}: prescribed by law"
SLOW = {"timeout": 240_000}


def go(page, link):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=link, exact=True).click()


def press(page, button, **options):
    page.get_by_role("button", name=button, exact=True).click(**options)


def labelled_sentences(judgment, marks):
    """Some of the corpus's marks cover only a part of a sentence, and the editor labels whole ones."""
    return [
        [start, end, LABEL]
        for start, end in judgment["sentences"]
        if any(mark[2] == LABEL and mark[0] < end and start < mark[1] for mark in marks)
    ]


def test_from_an_upload_without_labels_to_a_plot_by_period(study, page_of, corpora):
    lines = (corpora / "labels/english-proportionality.jsonl").read_text(encoding="utf-8").split("\n")
    judgments = [json.loads(line) for line in lines if line]
    gold = {one["name"]: labelled_sentences(one, one.pop("labels")["steps"]) for one in judgments}
    add_scheme(study.manager, scheme_json.read(json.dumps(SCHEME).encode()))
    layer, page = study.layer("steps"), page_of(study.manager)
    page.goto(study.url("upload/"))
    data = "\n".join(map(json.dumps, judgments)).encode()
    page.get_by_label("Files").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": data})
    press(page, "Upload", **SLOW)
    press(page, "Import", **SLOW)
    expect(page.get_by_role("row", name="a.jsonl")).to_contain_text("added 120 documents", **SLOW)

    go(page, "Samples")
    page.get_by_role("link", name="Draw a sample").click()
    page.get_by_label("Documents to draw").fill("48")
    press(page, "Draw the sample")
    page.get_by_role("row", name="steps").get_by_role("link", name="Deal as a round").click()
    page.get_by_role("checkbox", name="student-c").uncheck()
    press(page, "Open the round")
    expect(page).to_have_url(re.compile(r"/rounds/\d+/$"), **SLOW)
    sheets = list(layer.sheets.select_related("document"))
    assert len(sheets) == 2 * 48
    for sheet in sheets:  # simulated annotators, who mark what the corpus has
        study.mark(sheet.member, *gold[sheet.document.name], document=sheet.document)

    page.goto(study.url(f"models/rules/?layer={layer.pk}"))
    page.locator("#rules textarea").fill(RULE)
    press(page, "Save as a new model")
    page.goto(study.url(f"models/runs/new/?layer={layer.pk}&model={layer.stored_models.get().reference}"))
    press(page, "Apply it to 120 documents")
    expect(page.get_by_text("With a sheet")).to_be_visible(**SLOW)

    go(page, "Findings")
    page.get_by_label("What do you want to know?").select_option(label=f"Share of documents with “{LABEL}”")
    page.get_by_label("By", exact=True).select_option(label="year")
    page.get_by_label("Or new periods from").fill("2007, 2015")
    press(page, "Show the answer")
    page.get_by_label("Name for this finding").fill("Legal basis by period")
    press(page, "Save")
    expect(page.locator(".notice.warning")).to_have_count(0)
    assert serious_violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    whole, *periods, difference, _trend = csv.DictReader(download.value.path().read_text().splitlines())

    period = np.searchsorted(STARTS, [one["meta"]["year"] for one in judgments], side="right")
    has = np.array([bool(gold[one["name"]]) for one in judgments])
    truths = [has[period == at].mean() for at in range(3)]
    for row, truth in zip(
        [whole, *periods, difference], [has.mean(), *truths, truths[2] - truths[0]], strict=True
    ):
        assert float(row["low"]) < truth < float(row["high"]), row
    said = np.mean(["prescribed by law" in one["text"].lower() for one in judgments])
    assert float(whole["model_only"]) == pytest.approx(said, abs=0.02)

    page.locator(".chart").get_by_role("link", name="2015–2020").click()
    expect(page.locator("tbody tr")).to_have_count(int((period == 2).sum()))
    page.locator("tbody").get_by_role("link", name="Passages").first.click()
    expect(page.locator("main li", has=page.locator("mark")).first).to_contain_text("legal-basis")
