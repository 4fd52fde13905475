"""The documented script and schemathesis, against the real server on this machine."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests

from tests.server import ROOT, Server, satzwerk

ACCOUNTS = """
from annotator.projects.models import User
from annotator.scripting.tokens import create_token
for name in ("manager", "first", "second"):
    print(create_token(User.objects.create(username=name, is_superuser=name == "manager"), "test"))
"""
OPEN_SHEET = """
from annotator.exchange.imports.storing import import_records
from annotator.projects.models import Member
from annotator.study.opening import Plan, open_round
from segmenters.text.record import Record
manager = Member.objects.get(name="manager")
import_records(manager, "test", [Record("second", "Eins. Zwei. Drei.")])
print(open_round(manager, Plan("Own", [1], [manager.pk], 1, name_contains="second")).sheets.get().pk)
"""


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """A server on which the example script has run its study."""
    folder = tmp_path_factory.mktemp("api")
    (folder / "urteil.txt").write_text(
        "Die Klage ist zulässig. Sie ist unbegründet. Die Klägerin trägt die Kosten.", "utf-8"
    )
    with Server(folder / "data") as server:
        manager, *others = re.findall(
            r"satzwerk_\S+", satzwerk(folder / "data", "shell", "-c", ACCOUNTS).stdout
        )
        tokens = {"MANAGER_TOKEN": manager, "ANNOTATOR_TOKENS": " ".join(others), "NO_PROXY": "127.0.0.1"}
        script = [sys.executable, ROOT / "docs/examples/study.py", server.url, "urteil.txt"]
        done = subprocess.run(script, cwd=folder, env=os.environ | tokens, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        yield server.url, manager, folder, done.stdout


def test_the_example_script_runs_a_whole_study(scripted):
    _, _, folder, printed = scripted
    assert "strict_f1 0.666" in printed
    with zipfile.ZipFile(folder / "release.zip") as release:
        line = json.loads(release.read("train.jsonl"))
        assert "my model: 2" in release.read("README.md").decode()
    assert line["sentences"] == [[0, 23], [24, 44], [45, 75]]
    assert line["provenance"] == {"sentences": ["expert", "unanimous"]}


def test_schemathesis_finds_no_server_error(scripted):
    url, token, folder, _ = scripted
    own_sheet = satzwerk(folder / "data", "shell", "-c", OPEN_SHEET).stdout.split()[-1]
    # Most requests go to rows that exist, so that they get past "not found".
    names = set(re.findall(r"\{(\w+_id)\}", requests.get(f"{url}/api/v1/schema/").text))
    places = [*(f"path.{name}" for name in sorted(names)), "query.layer", "body.layer", "body.document"]
    settings = ["[dictionaries]", "first.values = [1]", "second.values = [2]", f"own.values = [{own_sheet}]"]
    settings.append("[parameters]")
    for place in places:
        dictionary = {"path.sheet_id": "own", "path.member_id": "second"}.get(place, "first")
        settings.append(f'"{place}" = {{ dictionary = "{dictionary}", probability = 0.8 }}')
    (folder / "schemathesis.toml").write_text("\n".join(settings))
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/api/v1/schema/", "--url", url]
    command += ["--header", f"Authorization: Bearer {token}", "--seed", "1", "--phases", "fuzzing"]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--generation-database", "none"]
    command += ["--max-examples", "6"]
    environment = os.environ | {"NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
