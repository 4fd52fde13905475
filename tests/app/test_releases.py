import hashlib
import io
import json
import zipfile

import pytest

from annotator.core.errors import Conflict
from annotator.core.storage import stored_files
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.releases import services as releases
from annotator.exchange.releases.changes import LayerChange, compare
from annotator.projects.layers import scheme_of
from annotator.projects.models import Role
from annotator.projects.services import save_guidelines
from tests.server import satzwerk
from tests.study import TEXT, Study, after, client_of, run_jobs, span


@pytest.fixture
def study(study, settings, tmp_path):
    """One adjudicated document with labels, one still disputed, and ten with imported gold."""
    settings.MEDIA_ROOT = tmp_path / "files"
    study.preset()
    save_guidelines(study.manager, "# Regeln\n\nÜberschriften sind Sätze.", 1)
    settled, disputed = study.load({"name": "settled"}, {"name": "disputed", "text": TEXT + " Ende"})
    study.round(study.a, study.b, name="Pilot")
    for document in (settled, disputed):
        study.mark(study.a, after("zulässig"), after("nicht"), document=document)
        study.mark(study.b, after("zulässig"), document=document)
    study.decide(settled, (after("nicht"), True))
    study.round(study.c, layer=study.layer("part"), name="Labels", documents=[settled.pk])
    study.mark(study.c, [*span("Sie ist", "nicht."), "merits"])
    study.load(*({"name": f"d{n}", "text": f"{TEXT} {n}", "sentences": [[0, 23]]} for n in range(10)))
    return study


def make(study, name="1.0", **options):
    releases.request_release(study.manager, name, **options)
    run_jobs()
    return study.project.releases.get(name=name)


def download(study, release):
    response = client_of(study.manager).get(study.url(f"releases/{release.pk}/zip/"))
    return b"".join(response.streaming_content)


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def test_a_release_holds_what_its_card_says_and_names_nobody(study):
    files = unpacked(download(study, make(study)))
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in list(files.items())[:-1])
    assert files["SHA256SUMS"].decode() == sums
    assert [files[f"{part}.jsonl"].count(b"\n") for part in ("train", "dev", "test")] == [9, 1, 1]
    assert json.loads(files["release.json"])["version"] == 1
    assert not any(b"student-" in data or b'"disputed"' in data for data in files.values())
    card = files["README.md"].decode()
    assert "| sentences | 11 | 1 | 0 | 0 | 1 | 10 |" in card
    assert "| Pilot | 2 | 2 | 2 | none |" in card
    assert "| sentences | each person's latest | Strict F1 | 0.667 | 2 |" in card  # 2 × 2 / (4 + 2)


def test_later_edits_never_change_a_release_and_show_in_the_comparison(study):
    old = make(study)
    before = download(study, old)
    study.decide(
        study.project.documents.get(name="settled"), (after("nicht"), False), (after("Kosten"), True)
    )
    study.decide(study.project.documents.get(name="disputed"), (after("nicht"), True))
    changes = compare(study.expert, old, make(study, "1.1"))
    assert download(study, old) == before
    assert hashlib.sha256(before).hexdigest() == old.sha256
    assert (changes.added, changes.removed, changes.unchanged) == (["disputed"], [], 10)
    assert changes.gold == [LayerChange("settled", "sentences", 1, 1, "changed")]


def test_the_split_follows_the_seed_and_keeps_copies_together(study):
    study.document("copy")
    documents = list(study.project.documents.all())
    splits = [releases.split(documents, seed) for seed in range(8)]
    assert releases.split(documents[::-1], 0)["test"][0].checksum == splits[0]["test"][0].checksum
    assert len({split["test"][0].checksum for split in splits}) > 1
    for part in (part for split in splits for part in split.values()):
        assert sum(document.name in ("copy", "settled") for document in part) in (0, 2)


def test_a_release_imports_as_the_same_corpus(study):
    data, other = download(study, make(study)), Study("Other")
    for summary in ("added 11 documents, 12 gold sheets, 3 annotators' sheets", "nothing new"):
        [outcome] = import_results(other.manager, read_all([("r.zip", data)]))
        assert (outcome.summary, outcome.warnings) == (summary, [])
    assert scheme_of(other.project) == scheme_of(study.project)
    first, again = unpacked(data), unpacked(download(other, make(other)))
    for files in (first, again):  # these tell of the project, and of its work that was not released
        files["release.json"] = json.loads(files["release.json"])["rounds"]
        files["README.md"] = files["README.md"].partition(b"## Size")[2].partition(b"## Agreement")[0]
        del files["SHA256SUMS"], files["methods-en.txt"], files["methods-de.txt"]
    assert again == first


def test_import_corpus_takes_a_release_packed_or_not(study, tmp_path):
    (tmp_path / "r.zip").write_bytes(download(study, make(study)))
    zipfile.ZipFile(tmp_path / "r.zip").extractall(tmp_path / "r")
    done = satzwerk(tmp_path / "empty", "import_corpus", "P", tmp_path / "r.zip", tmp_path / "r")
    assert [line.rpartition(": ")[2][:18] for line in done.stdout.splitlines()] == [
        "added 11 documents",
        "nothing new",
    ]


@pytest.mark.parametrize(("name", "cause"), [("dev.jsonl", "was changed"), ("release.json", "upgrade")])
def test_a_changed_release_or_a_newer_format_is_refused_whole(study, name, cause):
    files, other = unpacked(download(study, make(study))), Study("Other")
    files[name] = files[name].replace(b'"version": 1', b'"version": 2') + b"\n"
    files["SHA256SUMS"] += f"{hashlib.sha256(files['release.json']).hexdigest()}  release.json\n".encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        for member, data in files.items():
            package.writestr(f"folder/{member}", data)
    [outcome] = import_results(other.manager, read_all([("r.zip", packed.getvalue())]))
    assert cause in outcome.error
    assert not other.project.documents.exists()


def test_nobody_gets_at_a_release_while_blind_on_one_of_its_documents(study):
    release, both = make(study), study.add("both", *Role)
    study.round(both, documents=[study.project.documents.get(name="d0").pk])
    pk = release.pk
    for path in (f"{pk}/", f"{pk}/zip/", f"compare/?old={pk}&new={pk}"):
        assert client_of(study.expert).get(study.url(f"releases/{path}")).status_code == 200
        for member in (both, study.a):
            assert client_of(member).get(study.url(f"releases/{path}")).status_code == 403
    for path in (f"{pk}/zip/", f"{pk}/changes/{pk}/"):
        assert client_of(both).get("/api/v1" + study.url(f"releases/{path}")).status_code == 403
    with pytest.raises(Conflict, match="still annotating"):
        releases.request_release(both, "2")


def test_gold_that_changes_meanwhile_gives_no_release(study, monkeypatch):
    write = releases.data_card.write

    def decide_first(*arguments):
        study.decide(study.project.documents.get(name="settled"), (after("Kosten"), True))
        return write(*arguments)

    monkeypatch.setattr(releases.data_card, "write", decide_first)
    job = releases.request_release(study.manager, "1.0")
    run_jobs()
    job.refresh_from_db()
    assert "Gold changed" in job.message
    assert not study.project.releases.exists()
    assert list(stored_files("releases")) == []
