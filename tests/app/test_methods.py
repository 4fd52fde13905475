"""The methods paragraph says what the record and the agreement report say."""

import zipfile

import pytest

from annotator.agreement.report import build_report
from annotator.annotation.models import Exclusion
from annotator.curation.gold import sheets_changed
from annotator.exchange.releases.services import open_release, request_release
from tests.study import after, client_of, run_jobs

ONE, TWO = after("zulässig"), after("Kosten")


def test_the_page_and_a_release_hold_the_paragraph_in_both_languages(study):
    documents = study.load(*({"name": f"d{n}"} for n in range(6)))
    client = client_of(study.expert)
    assert client.get(study.url("methods/")).context["texts"] == []
    study.round(study.a, study.b, name="Pilot")
    for document in documents:
        study.mark(study.a, ONE, TWO, document=document)
        study.mark(study.b, ONE, *([TWO] if document in documents[2:] else []), document=document)
    for document in documents[:2]:
        study.decide(document, (TWO, True))
    study.round(study.c, documents=[documents[0].pk])
    exclusion = Exclusion.objects.create(member=study.c, whole_person=True, reason="Raced through")
    study.mark(study.c, ONE, TWO)
    study.c.sheets.update(exclusion=exclusion)
    sheets_changed(documents[0], study.sentences)

    texts = {code: text for code, _name, text in client.get(study.url("methods/")).context["texts"]}
    row = next(row for row in build_report(study.sentences, 2).rows() if row["measure"] == "strict_f1")
    assert row["value"] == pytest.approx(20 / 22)
    for said in (
        "6 documents with 120 words",
        "In the round “Pilot” (Sentences), 2 annotators worked on 6 documents.",
        "Version 1 of the guidelines",
        f"Strict F1 = 0.909 (95% CI {row['low']:.3f} to {row['high']:.3f}; Hripcsak & Rothschild 2005)",
        "excluded 1 finished sheet by 1 annotator",
        "1 expert adjudicated the places where annotations differed (2 in all)",
        "10 unanimous, 2 decided by an expert",
        "\n\nFleiss, J. L. (1971).",
    ):
        assert said in texts["en"]
    assert "= 0,909 (95-%-KI" in texts["de"] and "In der Runde „Pilot“ (Sätze)" in texts["de"]
    assert "student" not in texts["en"] and "Raced" not in texts["en"]

    request_release(study.manager, "1.0")
    run_jobs()
    with open_release(study.manager, study.project.releases.get()) as file, zipfile.ZipFile(file) as package:
        assert {code: package.read(f"methods-{code}.txt").decode() for code in texts} == texts
