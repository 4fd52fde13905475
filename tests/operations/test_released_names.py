"""What the manual of commit 37a8f2a named can still be imported and called."""

import os
import subprocess
import sys
from pathlib import Path

from django.core.management import get_commands

from tests.server import ROOT

NAMES = {
    "segmenters": "Record SatzwerkError Segmenter Sentence load methods save train",
    "segmenters.base": "Candidates Segmenter",
    "segmenters.labels": "Classifier LabelledSentence crossvalidate evaluate load model_names",
    "segmenters.language": "gettext gettext_lazy ngettext",
    "segmenters.method": "Files Method Setting Settings Training",
    "segmenters.record": "Record",
    "segmenters.tokens": "tokenise",
    "segmenters.words": "Words",
    "annotator.formats.options": "Options",
    "annotator.formats.reading": "read_files read_paths",
    "annotator.formats.writing": "FORMATS",
}
EXAMPLES = """
import sys
from pathlib import Path
import segmenters
from segmenters import labels
from annotator.formats import scheme_json

records = []
for result in read_files([Path("exports/jsonl.jsonl")], Options(spans_are_sentence_ends=True)):
    assert result.name and result.format and not result.error, result.warnings
    records += result.records
assert b"".join(FORMATS["csv"].write(records, {}))

segmenter, text = segmenters.load("rules"), "Er zahlt. Sie nicht."
assert segmenter.strings(text) == ["Er zahlt.", "Sie nicht."]
assert segmenter.token_lists(text) == [["Er", "zahlt", "."], ["Sie", "nicht", "."]]
assert segmenters.tokens.tokenise(text) and segmenters.record.Record is segmenters.Record

model = segmenters.train(records, "crf", {"preset": "law"}, seed=0, progress=lambda *_: None)
segmenters.save(model, sys.argv[1])
assert segmenters.load(sys.argv[1]).segment(text)[0].start == 0

scheme = scheme_json.load("proportionality")
labelled = [record for record in records if "part" in record.labels]
model = segmenters.train(labelled, layer="part", scheme=scheme)
assert labels.load(model).predict(labelled[0], scope=[(0, 55)])[0].labels
assert "django" not in sys.modules
"""
COMMANDS = "serve worker import_corpus export_corpus agreement segment label train evaluate crossvalidate"


def test_the_documented_imports_and_examples_run_without_django(tmp_path):
    imports = [f"from {module} import {', '.join(names.split())}" for module, names in NAMES.items()]
    done = subprocess.run(
        [sys.executable, "-c", "\n".join([*imports, EXAMPLES]), tmp_path / "my-crf"],
        cwd=Path(__file__).parent / "released" / "37a8f2a",
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_the_documented_commands_exist():
    assert {*COMMANDS.split(), "backup", "restore", "reset_link"} <= get_commands().keys()
