"""`label`, and `train`, `evaluate` and `crossvalidate` for a label layer."""

import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from annotator.formats import scheme_json
from annotator.formats.corpora import jsonl
from annotator.learning.evaluation import label_tables
from segmenters import labels
from tests.library.label_samples import FACTS, SCHEME, TEST, TRAIN, record_of


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "six.jsonl": "".join(map(jsonl.write, TRAIN)),
        "two.jsonl": "".join(map(jsonl.write, TEST)),
        "scheme.json": scheme_json.write(SCHEME),
        "note.txt": "Der Schaden ist verhältnismäßig gering. Ein milderes Mittel gibt es nicht.",
    }.items():
        Path(name).write_text(content, encoding="utf-8")


def run(line):
    out, err = io.StringIO(), io.StringIO()
    call_command(*line.split(), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def test_the_default_trains_labels_within_the_scope_and_is_scored():
    assert "Wrote context" in run("train --layer steps --scheme scheme.json --output model six.jsonl")[0]
    assert run("label --model model two.jsonl")[0] == "".join(map(jsonl.write, TEST))
    out, warnings = run("evaluate --model model --format json two.jsonl")
    assert {row["f1"] for row in json.loads(out)["model"]["scores"]} == {1}
    assert not warnings
    assert "too high" in run("evaluate --model model six.jsonl")[1]


def test_gold_that_is_left_out_is_named_and_counted():
    renamed = Path("two.jsonl").read_text().replace('"aim"', '"purpose"')
    outside = record_of("facts-only", FACTS)
    Path("renamed.jsonl").write_text(renamed + jsonl.write(outside))
    options = "--layer steps --scheme scheme.json --method svc"
    run(f"train {options} --output model six.jsonl")
    for line, lacking in {
        "evaluate --model model": "model",
        f"crossvalidate {options}": "scheme",
        f"train {options} --output other": "scheme",
    }.items():
        warnings = run(f"{line} renamed.jsonl")[1]
        assert f"The {lacking} lacks these labels of the gold" in warnings and ": purpose (4)." in warnings
        assert "without a sentence in scope, left out: 1, such as facts-only." in warnings
    result = json.loads(run("evaluate --model model --format json renamed.jsonl")[0])["model"]
    assert result["left_out"] == {"documents": ["facts-only"], "labels": {"purpose": 4}}
    run(f"train {options} --set target=aim --output one six.jsonl")
    assert "lacks" not in run("evaluate --model one two.jsonl")[1]


@pytest.mark.parametrize("model", ["rules", "proportionality-rules"])
def test_a_file_given_twice_is_scored_once(model):
    twice, warnings = run(f"evaluate --model {model} --format json two.jsonl two.jsonl")
    assert twice == run(f"evaluate --model {model} --format json two.jsonl")[0]
    assert "Repeats left out: 2" in warnings


def test_the_shipped_rules_label_plain_text():
    out, warnings = run("label --model proportionality-rules note.txt")
    assert json.loads(out)["labels"] == {"steps": [[40, 74, "necessity"]]}
    assert "default segmenter" in warnings
    assert "in scope whole" in warnings


def test_a_scheme_gives_its_scope_and_derived_labels_to_a_model_trained_without():
    run("train --layer steps --method majority --output model six.jsonl")
    out = run("evaluate --model model --scheme scheme.json --format csv two.jsonl")[0]
    row = next(row for row in csv.DictReader(io.StringIO(out)) if row["kind"] == "derived")
    assert int(row["sentences"]) == sum(mark[2] == "merits" for r in TEST for mark in r.labels["part"])


def test_several_methods_give_one_table_for_a_derived_label():
    line = (
        "crossvalidate --layer steps --scheme scheme.json --set target=test --method majority svc six.jsonl"
    )
    rows = [row.split()[:5] for row in run(line)[0].splitlines()[1:]]
    assert rows == [["majority", "test", *["0.000"] * 3], ["svc", "test", *["1.000"] * 3]]
    assert r"svc & test & 1.000 & 1.000 & 1.000 & 1.000 \\" in run(f"{line} --format latex")[0]


def test_tables_escape_names():
    renamed = [replace(record, labels={"part": [(0, 5, "=50%_&")]}) for record in TRAIN]
    results = {"majority": labels.crossvalidate(renamed, "majority", layer="part")}
    assert r"=50\%\_\&" in label_tables.as_latex(results)
    assert "majority,'=50%_&," in label_tables.as_csv(results)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label --model rules note.txt", "finds sentences"),
        ("label --model svc note.txt", "train --method svc"),
        ("evaluate --model svc two.jsonl", "train --method svc"),
        ("label --model nothing note.txt", "proportionality-rules"),
        ("train --layer role --output model six.jsonl", 'gold in the layer "role"'),
        ("train --layer role --method rules --output model note.txt", 'layer "role" has no labels'),
        ("train --layer part --method punkt --output model six.jsonl", "Choose one of: context"),
        ("train --layer part --hold-out 0.2 --output model six.jsonl", "crossvalidate"),
        ("evaluate --format latex two.jsonl", "is for label layers"),
    ],
)
def test_a_mistake_ends_with_advice(line, message):
    with pytest.raises(CommandError, match=message):
        run(line)


def test_the_default_imports_neither_torch_nor_django():
    script = (
        "import sys, segmenters, segmenters.labels; from tests.library.label_samples import TRAIN;"
        "segmenters.labels.load(segmenters.train(TRAIN, layer='part')).predict(TRAIN[0]);"
        "sys.exit(bool({'torch', 'django', 'gensim', 'transformers'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


def test_the_proportionality_table_is_scored_on_its_merits_with_the_paper_s_preset():
    lines = ["id,entscheidung,text,teiltext,zweck,geeignetheit,erforderlichkeit,angemessenheit,unspezifisch"]
    for number in range(10):
        lines += [
            f"1,E{number},Sie klagt seit {number} Jahren.,sachverhalt,0,0,0,0,0",
            f"2,E{number},Das Grundrecht ist berührt.,begruendetheit,0,0,0,0,0",
            *[f"3,E{number},Ein milderes Mittel fehlt.,begruendetheit,0,0,1,0,0"] * (number % 2),
        ]
    Path("sentences.csv").write_text("\n".join(lines), encoding="utf-8")
    out, _ = run(
        "crossvalidate sentences.csv --scheme proportionality --layer steps --set target=proportionality "
        "--preset paper --format csv --method rules svc majority"
    )
    rows = [(row["label"], row["f1"], row["sentences"]) for row in csv.DictReader(io.StringIO(out))]
    assert rows == [("proportionality", f1, "15") for f1 in ("1.0", "1.0", "0.0")]
