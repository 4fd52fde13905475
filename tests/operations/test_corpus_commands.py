"""Whole corpora through the commands, each in a new installation."""

import json
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from annotator.formats.reading import read_paths
from tests.app.test_agreement import row
from tests.app.test_import import lines
from tests.operations.installation import wait_for
from tests.server import Server, command, satzwerk


def test_the_whole_thesis_corpus_comes_back_with_the_same_boundaries(corpora, tmp_path):
    folders = [corpora / "german-legal-sentences" / part for part in ("train", "test")]
    satzwerk(tmp_path / "data", "import_corpus", "Thesis", *folders)
    satzwerk(tmp_path / "data", "export_corpus", "Thesis", "--output", tmp_path / "out.jsonl")
    given, back = (
        {one.name: (one.text, one.boundaries) for one in read_paths(paths, lambda message: None)}
        for paths in (folders, [tmp_path / "out.jsonl"])
    )
    assert len(back) == 222
    assert back == given


@pytest.mark.parametrize("name", ["french-decision-parts.jsonl", "privacy-practices.jsonl"])
def test_the_real_studies_give_their_expected_values(name, corpora, tmp_path):
    satzwerk(tmp_path, "import_corpus", "real", corpora / "agreement" / name)
    rows = json.loads(satzwerk(tmp_path, "agreement", "real", "--format", "json").stdout)
    for expected in json.loads((corpora / "agreement/expected.json").read_bytes())[name]:
        found = row(rows, expected["measure"], layer=expected["layer"], label=expected["label"])
        assert found["value"] == pytest.approx(expected["value"], abs=1e-6), expected
    assert "overall" in satzwerk(tmp_path, "agreement", "real").stdout


def test_a_killed_import_can_be_repeated(tmp_path):
    (tmp_path / "in").mkdir()
    for file in range(4):
        documents = ({"name": f"{file}-{n}", "sentences": [[0, 23]]} for n in range(40))
        (tmp_path / "in" / f"{file}.jsonl").write_bytes(lines(*documents))
    data = tmp_path / "data"

    def stored():
        with suppress(sqlite3.OperationalError):
            address = f"file:{data / 'satzwerk.sqlite3'}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                return database.execute("SELECT count(*) FROM documents_document").fetchone()[0]
        return 0

    arguments = ("import_corpus", "P", tmp_path / "in")
    with subprocess.Popen(command(*arguments), env=Server(data).environment) as process:
        wait_for(lambda: stored() or process.poll() is not None)
        process.kill()
    assert stored()
    satzwerk(data, *arguments)
    assert stored() == 160
