"""`estimate` on files."""

import io
import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from annotator.formats import scheme_json
from annotator.formats.corpora import jsonl
from segmenters.scoring.outcomes import Outcome, alike
from segmenters.text.record import Record
from tests.library.label_samples import SCHEME, decision

WHOLE = [replace(decision(n, n % 3 == 0), meta={"year": 2000 + n // 24}) for n in range(30)]
PARTLY = [one if at < 12 else replace(one, labels={}) for at, one in enumerate(WHOLE)]


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("partly.jsonl").write_text("".join(map(jsonl.write, PARTLY)), encoding="utf-8")
    Path("scheme.json").write_text(scheme_json.write(SCHEME), encoding="utf-8")


def run(line):
    out, err = io.StringIO(), io.StringIO()
    call_command(*shlex.split(line), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def test_it_trains_on_the_sample_and_gives_a_row_for_each_group():
    whole, early, late = json.loads(
        run("estimate --layer steps --label aim --by year --format json partly.jsonl")[0]
    )
    assert list(whole) == [
        "group",
        "documents",
        "coded",
        "value",
        "low",
        "high",
        "model_only",
        "gold_only",
        "reason",
    ]
    assert (whole["group"], whole["documents"], whole["coded"]) == (None, 30, 12)
    assert whole["low"] < whole["value"] == pytest.approx(1 / 3) and whole["value"] < whole["high"]
    assert (early["group"], early["documents"], early["gold_only"]) == (2000, 24, pytest.approx(1 / 3))
    assert (late["value"], late["low"], late["reason"]) == (None, None, "No document here is coded.")


def test_a_blind_model_does_not_bias_it():
    run("train --layer steps --method rules --set 'rules=aim: nie' --output blind partly.jsonl")
    table, _ = run("estimate --layer steps --label aim --model blind partly.jsonl")
    name, documents, coded, value, _low, _high, model, gold = table.splitlines()[1].split()
    assert (name, documents, coded, value, model, gold) == ("All", "30", "12", "0.333", "0.000", "0.333")


def test_a_model_is_not_asked_about_the_documents_that_it_was_trained_on():
    run("train --layer steps --method svc --scheme scheme.json --output model partly.jsonl")
    line = "estimate --layer steps --label test --scheme scheme.json --model model --format json partly.jsonl"
    out, err = run(line)
    assert "trained on 12 of these documents" in err
    assert json.loads(out)[0]["gold_only"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--layer steps --label aims", 'no label "aims", only: aim, necessity'),
        ("--layer step --label aim", 'has gold in the layer "step"'),
        ("--layer steps --label aim --by court", "The keys are: year"),
        ("--layer steps --label aim --model proportionality-rules", 'does not predict "aim"'),
    ],
)
def test_a_mistake_is_named(flags, message):
    with pytest.raises(CommandError, match=message):
        run(f"estimate {flags} partly.jsonl")


@pytest.mark.parametrize(
    ("of_spans", "expected"),
    [(False, {"any": 1, "share": 0.5, "count": 2}), (True, {"any": 1, "share": 0.75, "count": 3})],
)
def test_the_outcomes(of_spans, expected):
    marks = {"x": [(0, 7, "a"), (8, 16, "b"), (18, 20, "c"), (30, 32, "a")]}
    text = "Er kam. Sie ging. Es regnete. Da war es aus."
    record = Record("one", text, boundaries=[6, 16, 28], **{"spans" if of_spans else "labels": marks})
    assert {one: Outcome("x", ["a", "b"], one, of_spans).by_gold(record) for one in expected} == expected
    assert Outcome("x", ["d"], "any", of_spans).by_gold(record) == 0
    assert Outcome("y", ["a"], "any", of_spans).by_gold(record) is None


def test_the_model_gets_no_help_that_only_coded_documents_have():
    mixed = [WHOLE[0], replace(WHOLE[1], boundaries=None, labels={"part": []})]
    assert [(one.boundaries, list(one.labels)) for one in alike(mixed)] == [(None, ["part"])] * 2
