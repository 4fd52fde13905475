"""What commit 37a8f2a stored opens whole, and says what it said then. Never write these samples anew."""

import hashlib
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

import segmenters
from annotator.formats.reading import read_files
from segmenters import labels
from segmenters.text.words import Words
from tests.operations.installation import Browser, Installation
from tests.operations.test_backup import contents

SAMPLES = Path(__file__).parent / "released" / "37a8f2a"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
# Worked out again when they are needed, or Django's list of models.
DERIVED = ("curation.census", "agreement.storedreport", "learning.prediction", "contenttypes.", "auth.perm")
RENAMED_VALUES = {("jobs.job", "function")}


def cut_to(old, new):
    """`new` without the keys that `old` lacks, as a later version may say more."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_still(old, new, what=""):
    assert cut_to(old, new) == old, what


def answer_to(response):
    """A place is a list, to which a later version may append."""
    assert response.ok, response.text
    answer = response.json()
    return answer | {"places": [place[:6] for place in answer["places"]]} if "places" in answer else answer


def lines_of(text):
    return [json.loads(line) for line in text.split("\n") if line]


def assert_exports_the_corpus(installation):
    exported = lines_of(installation.run("export_corpus", "Study", "--annotators").stdout)
    assert_still(lines_of((SAMPLES / "corpus.jsonl").read_text(encoding="utf-8")), exported)


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The released data folder, after today's code has started on it. Tests that write take a copy."""
    installation = Installation(tmp_path_factory.mktemp("upgraded"))
    shutil.unpack_archive(SAMPLES / "data-folder.zip", installation.folder)
    assert "before this upgrade" in installation.run("agreement", "Study").stderr
    installation.run("backup", installation.folder / "after.zip")
    return installation


def rows_of(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def test_an_upgrade_keeps_every_row_and_file(upgraded):
    old_tables, old_files = contents(SAMPLES / "backup.zip")
    new_tables, new_files = contents(upgraded.folder / "after.zip")
    assert new_files == old_files and len(old_files) == 2
    for label, table in old_tables.items():
        if not label.startswith(DERIVED):
            # What JSON columns mean is checked below, so that a migration may change their shape.
            plain = [
                {
                    column: value
                    for column, value in row.items()
                    if not isinstance(value, list | dict | None) and (label, column) not in RENAMED_VALUES
                }
                for row in rows_of(table)
            ]
            assert_still(plain, rows_of(new_tables[label]), label)


AS_IT_WAS = """
import django, json, sys, zipfile
django.setup()
from annotator.operations.backup_restoring import MANIFEST, load_as_it_was
with zipfile.ZipFile(sys.argv[1]) as archive:
    load_as_it_was(archive, json.loads(archive.read(MANIFEST)))
"""


@pytest.mark.parametrize("way", ["restored to SQLite", "restored to PostgreSQL", "upgraded on PostgreSQL"])
def test_every_way_leads_to_the_same_data(upgraded, way, request, tmp_path):
    url = request.getfixturevalue("cluster").new_database() if "PostgreSQL" in way else ""
    other = Installation(tmp_path / "data", url)
    if way.startswith("restored"):
        other.run("restore", SAMPLES / "backup.zip")
    else:
        shutil.copytree(upgraded.folder / "files", other.folder / "files")
        other.python("-c", AS_IT_WAS, SAMPLES / "backup.zip")
    assert_exports_the_corpus(other)
    other.run("backup", tmp_path / "again.zip")
    tables, files = contents(tmp_path / "again.zip")
    wanted, wanted_files = contents(upgraded.folder / "after.zip")
    assert files == wanted_files and tables.keys() == wanted.keys()
    for label in (label for label in wanted if not label.startswith(DERIVED)):
        assert tables[label] == wanted[label], label


def test_agreement_is_what_it_was(upgraded):
    rows = json.loads(upgraded.run("agreement", "Study", "--format", "json").stdout)
    which = ("layer", "label", "measure", "round", "pair", "document", "group")
    found = {str([row[key] for key in which]): row for row in rows}
    for old in EXPECTED["agreement"]:
        new = found[str([old[key] for key in which])]
        assert (new["value"], new["documents"]) == (pytest.approx(old["value"]), old["documents"]), old


def signed_in(installation, url, username):
    secret = f"token-of-{username}"
    installation.sql(
        "INSERT INTO scripting_token (user_id, name, digest, created_at) "
        f"SELECT id, 'Test', '{hashlib.sha256(secret.encode()).hexdigest()}', '2026-01-01 00:00:00' "
        f"FROM projects_user WHERE username = '{username}'"
    )
    browser = Browser(url)
    browser.headers["Authorization"] = f"Bearer {secret}"
    return browser


def test_the_study_reads_as_before_and_goes_on(upgraded, tmp_path):
    installation = Installation(shutil.copytree(upgraded.folder, tmp_path / "data"))
    with installation.server() as server:
        people = {name: signed_in(installation, server.url, name) for name in EXPECTED["api"]}
        manager, expert = people["Study-manager"], people["Study-expert"]
        for name, answers in EXPECTED["api"].items():
            for path, old in answers.items():
                assert_still(old, answer_to(people[name].get(path)), path)

        for name, file in {"text": "text.txt", "csv": "csv.csv", "conllu": "conllu.conllu"}.items():
            exported = manager.get(f"/api/v1/projects/1/export/?format={name}").content
            assert exported == (SAMPLES / "exports" / file).read_bytes(), name
        assert (
            manager.get("/api/v1/projects/1/releases/1/zip/").content
            == (SAMPLES / "release.zip").read_bytes()
        )

        # A decision and its undoing have today's code work gold out again from the old sheets and decisions.
        for path, old in EXPECTED["api"]["Study-expert"].items():
            if old["can_decide"] and old["places"]:
                start, end, *_ = old["places"][0]
                decision = {
                    "places": [{"start": start, "end": end, "labels": []}],
                    "revision": old["revision"],
                }
                decided = expert.post(f"{path}decisions/", json=decision)
                assert decided.ok, (path, decided.text)
                undone = answer_to(expert.post(f"{path}undo/", json={"revision": decided.json()["revision"]}))
                assert_still({key: old[key] for key in ("places", "disputes", "final")}, undone, path)

        [(queued,)] = installation.sql("SELECT id FROM jobs_job WHERE title LIKE '%Queued%'")
        assert installation.outcome(queued).state == "done"
    assert installation.sql("SELECT name FROM learning_storedmodel ORDER BY id") == [("Stored",), ("Queued",)]
    assert_exports_the_corpus(installation)


def test_the_corpus_file_imports_with_its_scheme(tmp_path):
    installation = Installation(tmp_path)
    installation.run("import_corpus", "New", SAMPLES / "corpus.jsonl", "--scheme", SAMPLES / "scheme.json")
    exported = lines_of(installation.run("export_corpus", "New", "--annotators").stdout)
    assert_still(lines_of((SAMPLES / "corpus.jsonl").read_text(encoding="utf-8")), exported)


def test_the_release_imports_whole(tmp_path):
    with ZipFile(SAMPLES / "release.zip") as release:
        old = [
            line
            for part in ("train", "dev", "test")
            for line in lines_of(release.read(f"{part}.jsonl").decode())
        ]
    installation = Installation(tmp_path)
    installation.run("import_corpus", "New", SAMPLES / "release.zip")
    exported = lines_of(installation.run("export_corpus", "New", "--annotators").stdout)
    assert_still(sorted(old, key=lambda line: line["name"]), exported)


@pytest.mark.parametrize("name", ["conllu.conllu", "csv.csv", "xlsx.xlsx", "xmi.zip", "thesis.zip"])
def test_an_export_reads_back_with_its_sentences(name):
    def sentences(path):
        results = list(read_files([path]))
        assert not any(result.error for result in results)
        records = [record for result in results for record in result.records]
        return {one.name: list(Words(one.text).gaps(one.boundaries)) for one in records}

    wanted = sentences(SAMPLES / "exports" / "jsonl.jsonl")
    assert len(wanted) == 5 and sentences(SAMPLES / "exports" / name) == wanted


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_folder_gives_what_it_gave(name, tmp_path):
    if name in ("rnn", "part-bilstm"):
        pytest.importorskip("torch")
    if name == "opennlp" and not shutil.which("opennlp"):
        pytest.skip("opennlp is not installed")
    shutil.unpack_archive(SAMPLES / "models.zip", tmp_path)
    text, old = EXPECTED["models"][name]["text"], EXPECTED["models"][name]["found"]
    if name.startswith("part"):
        found = labels.load(tmp_path / name).predict(segmenters.Record(name="new", text=text))
        new = [[one.start, one.end, one.probabilities] for one in found]
    else:
        new = [[one.start, one.end, one.confidence] for one in segmenters.load(tmp_path / name).segment(text)]
    assert new == [[start, end, pytest.approx(numbers, abs=1e-4)] for start, end, numbers in old]
