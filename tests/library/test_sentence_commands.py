"""`segment`, `train`, `evaluate` and `crossvalidate` for the sentence layer."""

import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from annotator.formats.corpora import jsonl
from segmenters.sentences import cores
from segmenters.store import folders
from tests.library.sentence_samples import TEST, TRAIN

MANAGE = Path(__file__).parents[2] / "manage.py"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.jsonl").write_text("".join(map(jsonl.write, TRAIN)), encoding="utf-8")
    Path("test.jsonl").write_text("".join(map(jsonl.write, TEST)), encoding="utf-8")
    Path("plain.txt").write_text("Die Klage ist\nzulässig. Sie ist unbegründet.", encoding="utf-8")


@pytest.fixture
def run(capsys):
    def command(line):
        name, *arguments = line.split()
        call_command(import_module(f"annotator.learning.management.commands.{name}").Command(), *arguments)
        return capsys.readouterr()

    return command


def test_the_commands_need_no_database_and_fail_without_a_traceback():
    def satzwerk(line):
        environment = os.environ | {"SATZWERK_DATA": str(Path("data").resolve()), "PYTHONUTF8": "1"}
        command = [sys.executable, MANAGE, *line.split()]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    assert satzwerk("segment plain.txt").stdout == "Die Klage ist zulässig.\nSie ist unbegründet.\n"
    failed = satzwerk("train --method crf --output model plain.txt")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Annotate and adjudicate" in failed.stderr and "Traceback" not in failed.stderr
    assert not Path("data").exists() and not Path("model").exists()


def test_segment_writes_corpus_lines_and_ignores_marks_in_its_input(run):
    line = {"name": "a", "text": "Es gilt. Gut so.", "meta": {"type": "law"}}
    marks = {"sentences": [[0, 2], [3, 16]], "labels": {"part": [[0, 2, "x"]]}}
    Path("marked.jsonl").write_text(json.dumps(line | marks))
    printed = run("segment --model rules --format jsonl marked.jsonl").out
    assert json.loads(printed) == line | {"sentences": [[0, 8], [9, 16]]}


def test_the_language_comes_from_the_flag_then_the_metadata_then_the_text(run):
    def cuts(meta, flags=""):
        # Spanish gold takes the number of a paragraph as a sentence, German gold does not.
        Path("a.jsonl").write_text(json.dumps({"name": "a", "text": "1. Der Verein zahlt.", "meta": meta}))
        return run(f"segment {flags} a.jsonl").out.count("\n") - 1

    assert cuts({}) == cuts({"language": "pt"}) == cuts({"language": ["es"]}) == 0
    assert cuts({"language": "es"}) == cuts({"language": "Spanish"}) == cuts({}, "--language ES-mx") == 1
    assert cuts({"language": "es"}, "--language de") == cuts({"language": "es"}, "--language pt") == 0
    assert 'not "pt"' in run("segment --language pt plain.txt").err
    assert "changes nothing" in run("segment --model satzwerk-1 --language fr plain.txt").err
    assert run("segment --model template+satzwerk --language fr plain.txt").err == ""


def test_several_processes_give_the_same_output_up_to_a_broken_file(run, monkeypatch, capsys):
    alone = run("segment --language es train.jsonl test.jsonl").out
    for name, value in {"ALONE_SECONDS": 0, "BATCH": 5000, "cpu_count": lambda: 2}.items():
        monkeypatch.setattr(cores, name, value)
    Path("broken.jsonl").write_text("{")
    with pytest.raises(CommandError, match="broken"):
        run("segment --language es train.jsonl test.jsonl broken.jsonl")
    assert capsys.readouterr().out == alone


def test_a_trained_model_is_evaluated_by_type(run):
    printed = run("train --method crf --preset law --set iterations=20 --output model train.jsonl plain.txt")
    assert "100%" in printed.err and "Left out 1 of 11" in printed.err
    assert printed.out == "Wrote crf, trained on 10 documents, to model\n"
    settings = folders.read_card("model").settings
    assert settings["iterations"] == 20 and "special 10" in settings["features"]

    printed = run("evaluate --model model --format json test.jsonl")
    rows = json.loads(printed.out)
    assert [(row["type"], row["documents"]) for row in rows] == [("law", 1), ("terms", 2), ("all", 3)]
    assert rows[-1]["strict_f1"] > 0.95 and "trained on" not in printed.err
    assert "trained on 10 of these 13" in run("evaluate --model model train.jsonl test.jsonl").err


def test_rules_from_a_file_and_the_command_line_become_a_model(run):
    Path("rules.json").write_text(json.dumps({"positive": ["Klage //"]}))
    run("train --method rules --config rules.json --set abbreviations=zulässig. --output model plain.txt")
    assert run("segment --model model plain.txt").out == "Die Klage\nist zulässig. Sie ist unbegründet.\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "--method rules template+punkt train.jsonl",
        "--method rules --method template+punkt train.jsonl",
        "train.jsonl --method rules template+punkt --set legal_abbreviations=false",
    ],
)
def test_crossvalidate_compares_several_methods(run, arguments):
    header, *rows = (line.split() for line in run(f"crossvalidate {arguments}").out.splitlines())
    assert header[:3] == ["Method", "Type", "Documents"]
    assert [row[:3] for row in rows[2::3]] == [["rules", "all", "10"], ["template+punkt", "all", "10"]]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("evaluate --model rules plain.txt", "has gold"),
        ("crossvalidate --method crf plain.txt", "has gold"),
        ("crossvalidate --method crf", "at least one PATH"),
        ("crossvalidate --method rules cfr train.jsonl", 'no method "cfr"'),
        ("crossvalidate --method rules crf --set colour=red train.jsonl", 'no setting "colour"'),
        ("evaluate --tolerance -1 test.jsonl", "at least 0"),
        ("segment --language Frankreich plain.txt", "one of de, en"),
        ("segment --model . plain.txt", "is not a model"),
        ("train --method crf --output . train.jsonl", "new or empty folder"),
        ("train --method crf --output plain.txt/model train.jsonl", "cannot be created"),
        ("train --method crf --set iterations --output model train.jsonl", "NAME=VALUE"),
        ("train --method crf --config plain.txt --output model train.jsonl", "is not JSON"),
        ("train --method crf --hold-out 2 --output model train.jsonl", "from 0 to 0.5"),
    ],
)
def test_a_mistake_gets_advice(run, line, advice):
    with pytest.raises(CommandError, match=advice):
        run(line)
