"""`train`, `label`, `evaluate` and `crossvalidate` for layers of spans and of fields."""

import csv
import io
import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotator.formats import scheme_json
from annotator.formats.corpora import jsonl
from tests.library.span_samples import CODED, CODED_TEST, SCHEME, TEST, TRAIN
from tests.library.test_label_commands import run


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, records in {"six": TRAIN, "two": TEST, "coded": CODED, "new": CODED_TEST}.items():
        Path(f"{name}.jsonl").write_text("".join(map(jsonl.write, records)), encoding="utf-8")
    Path("scheme.json").write_text(scheme_json.write(SCHEME), encoding="utf-8")
    Path("note.txt").write_text("Nach § 5 Abs. 2 BGB ist sie zulässig, so der BGH.", encoding="utf-8")


def test_the_default_learns_spans_and_links_without_a_scheme():
    assert "Wrote crf" in run("train --layer entity --output model six.jsonl")[0]
    assert run("label --model model two.jsonl") == ("".join(map(jsonl.write, TEST)), "")
    result = json.loads(run("evaluate --model model --format json two.jsonl")[0])["model"]
    assert {row["f1"] for row in result["scores"]} == {1}
    table, warnings = run("evaluate --model model six.jsonl")
    assert "Lenient F1" in table and "too high" in warnings


def test_word_lists_need_no_gold():
    run(
        "train --layer entity --method rules --set words=court:BGH --scheme scheme.json --output own note.txt"
    )
    assert json.loads(run("label --model own note.txt")[0])["spans"] == {"entity": [[45, 48, "court"]]}


def test_the_default_fills_in_a_form():
    out, warnings = run("train --layer coding --scheme scheme.json --output model coded.jsonl")
    assert "Wrote linear" in out and "free text: remark" in warnings
    lines = [*map(json.loads, run("label --model model new.jsonl")[0].splitlines())]
    assert [line["values"]["coding"].get("amount") for line in lines] == [
        record.values["coding"].get("amount") for record in CODED_TEST
    ]
    start, end = lines[0]["evidence"]["coding"]["filed"]
    assert lines[0]["text"][start:end].endswith(". März 2019")
    assert r"{llrrr}" in run("evaluate --model model --format latex new.jsonl")[0]
    Path("renamed.jsonl").write_text(Path("new.jsonl").read_text().replace('"amount"', '"sum"'))
    scheme = "--layer coding --scheme scheme.json --method majority"
    for line in ("evaluate --model model", f"crossvalidate {scheme}"):
        assert "their answers are left out: sum." in run(f"{line} renamed.jsonl")[1]


@pytest.mark.parametrize(
    ("line", "label", "key"),
    [
        ("--layer entity --method memory rules six.jsonl", "all spans", "f1"),
        ("--layer coding --method linear majority coded.jsonl", "outcome", "value"),
    ],
)
def test_crossvalidate_compares_methods(line, label, key):
    rows = csv.DictReader(io.StringIO(run(f"crossvalidate --folds 2 --format csv {line}")[0]))
    better, worse = (float(row[key]) for row in rows if row["label"] == label)
    assert better == 1 > worse


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --layer entity --method svc --output m six.jsonl", 'no method "svc" for spans'),
        ("train --layer entities --method crf --output m six.jsonl", 'gold in the layer "entities"'),
        ("label --model crf note.txt", "train --method crf --layer L"),
        ("evaluate --model memory two.jsonl", "legal-entities"),
    ],
)
def test_mistakes_are_named(line, message):
    with pytest.raises(CommandError, match=message):
        run(line)
