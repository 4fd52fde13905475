"""Tables and limits, through the import and on to the figures."""

import json

import pytest

from annotator.agreement.report import build_report
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.imports.fitting import fitted
from annotator.formats.options import Options
from tests.study import TEXT, client_of


def load(study, name, source, **options):
    [outcome] = import_results(study.manager, read_all([(name, source.encode())], Options(**options)))
    return outcome


def table(cells):
    places = [(coder, document, number) for coder in "ab" for document in "uv" for number in (1, 2)]
    rows = (f"{d};Satz {n}.;{coder};{cell}\n" for (coder, d, n), cell in zip(places, cells, strict=True))
    return "doc;text;coder;label\n" + "".join(rows)


def kappas(study):
    rows = [
        (layer.name, row)
        for layer in study.project.layers.all()
        for row in list(build_report(layer, 2).rows())
    ]
    kappa = [
        (name, row)
        for name, row in rows
        if row["measure"] == "fleiss_kappa" and not (row["label"] or row["document"])
    ]
    return {name: row["value"] for name, row in kappa if row["value"] is not None}


def test_a_skipped_document_gives_no_agreement_on_sentences(study):
    load(study, "a.csv", table(["x", "y", "x", "y", "x", "x", "", ""]))
    assert kappas(study) == {"label": pytest.approx(-1 / 3)}  # observed 1/2, by chance 5/8


def test_a_coder_without_an_x_in_a_document_counts(study):
    columns = {"doc": "document", "text": "text", "coder": "annotator", "label": "flag"}
    load(study, "a.csv", table(["x", "", "x", "", "x", "", "", ""]), columns=columns)
    assert kappas(study) == {"label": pytest.approx(7 / 15)}  # observed 3/4, by chance 17/32


def test_a_coding_table_joins_documents_by_name(study):
    study.document("Urteil 1")
    rows = b"document;coder;outcome\nurteil 1.txt;a;won\nurteil 2;a;won\n"
    [result] = fitted(study.project, read_all([("a.csv", rows)]))
    assert [(record.name, record.text) for record in result.records] == [("Urteil 1", TEXT)]
    assert result.warnings[-1].endswith("left out: 1 (urteil 2)")
    assert "import their texts first" in load(study, "a.csv", "document;coder;outcome\nx;a;won\n").error


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"labels": {"topic": [[0, 3, str(n)] for n in range(201)]}}, '"topic" would have 201 labels'),
        ({"labels": {str(n): [] for n in range(101)}}, "layers; it may have 100"),
        ({"annotators": {str(n): {"sentences": []} for n in range(501)}}, "may bring it to 500"),
        ({"labels": {"e": []}, "annotators": {"a": {"spans": {"e": []}}}}, "another kind of marks"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_the_cause(study, keys, message):
    assert message in load(study, "a.jsonl", json.dumps({"name": "u", "text": TEXT} | keys)).error
    assert not study.project.documents.exists()


def test_the_page_after_a_download_says_what_it_left_out(study):
    load(study, "a.jsonl", json.dumps({"name": "u", "text": TEXT, "meta": {"year": 2019}, "sentences": []}))
    client = client_of(study.manager)
    assert b"".join(client.get(study.url("export/"), {"format": "text"}).streaming_content)
    assert "values of metadata (1)" in client.get(study.url("export/")).text
