import json
from zipfile import ZipFile

import pytest

from annotator.operations.backup import MANIFEST
from tests.operations import sample_backup
from tests.operations.installation import Browser, Class, Installation


def contents(path):
    """Each table's rows and each file's bytes."""
    with ZipFile(path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        tables = {
            label: [json.loads(line) for line in archive.read(entry["path"]).splitlines()]
            for label, entry in manifest["tables"].items()
        }
        return tables, {name: archive.read(entry["path"]) for name, entry in manifest["files"].items()}


def put_file(installation, name, content):
    path = installation.folder / "files" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.fixture(scope="module")
def backup(sqlite_seed, tmp_path_factory):
    path = tmp_path_factory.mktemp("backup") / "backup.zip"
    sqlite_seed.run("backup", path)
    return path


def test_a_backup_taken_during_saves_is_consistent_and_moves_to_the_other_database(
    on_either, cluster, tmp_path
):
    put_file(on_either, "models/ä b/weights", bytes(range(256)))
    with on_either.server() as server, Class(on_either, server.url) as students:
        students.wait_for_saves()
        before = students.confirmed()
        on_either.run("backup", tmp_path / "first.zip")
    assert not any(person.refusals for person in students.people)

    other = Installation(tmp_path / "other", "" if on_either.database_url else cluster.new_database())
    other.run("restore", tmp_path / "first.zip")
    assert set(before) <= set(other.marks())
    # One save writes to three tables.
    [(revisions,)] = other.sql("SELECT sum(revision) FROM annotation_sheet")
    assert revisions == other.count("annotation_mark") == other.count("annotation_change")
    other.run("backup", tmp_path / "second.zip")
    assert contents(tmp_path / "second.zip") == contents(tmp_path / "first.zip")
    assert contents(tmp_path / "second.zip")[1] == {"models/ä b/weights": bytes(range(256))}

    (tmp_path / "new.txt").write_text("Neue Zeilen brauchen freie Nummern.")
    other.run("import_corpus", "Another", tmp_path / "new.txt")
    assert other.count("projects_project") == 2


def rewritten(source, target, change):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_a_damaged_or_newer_backup_is_refused(backup, on_sqlite, tmp_path):
    data = backup.read_bytes()
    (tmp_path / "cut.zip").write_bytes(data[: len(data) // 2])
    (tmp_path / "flipped.zip").write_bytes(data.replace(middle := data[len(data) // 3 :][:16], middle[::-1]))
    rewritten(backup, tmp_path / "edited.zip", lambda name, content: content.replace(b"Senat", b"Salat"))
    rewritten(
        backup, tmp_path / "newer.zip", lambda _, content: content.replace(b'"format": 1', b'"format": 9')
    )
    for name, reason in {
        "cut": "damaged",
        "flipped": "damaged",
        "edited": "checksum",
        "newer": "newer version",
    }.items():
        done = on_sqlite.run("restore", tmp_path / f"{name}.zip", "--overwrite", check=False)
        assert done.returncode == 1 and reason in done.stderr
    assert on_sqlite.count("documents_document") == 4


def test_data_is_only_replaced_when_told_and_kept_even_then(backup, on_either):
    on_either.sql("UPDATE projects_project SET name = 'Later'")
    later_file = put_file(on_either, "releases/later.zip", b"later")
    refused = on_either.run("restore", backup, check=False)
    assert refused.returncode == 1 and "--overwrite" in refused.stderr
    assert on_either.sql("SELECT name FROM projects_project") == [("Later",)]

    on_either.run("restore", backup, "--overwrite")
    assert on_either.sql("SELECT name FROM projects_project") == [("Study",)]
    assert not later_file.exists() and on_either.count("django_session") == 0
    [safety] = (on_either.folder / "backups").iterdir()
    tables, files = contents(safety)
    assert "Later" in tables["projects.project"][1] and files == {"releases/later.zip": b"later"}


def test_a_restore_that_fails_half_way_changes_nothing(on_sqlite, on_postgres, tmp_path):
    on_sqlite.sql(f"UPDATE documents_document SET name = '{'x' * 300}' WHERE name = 'text-3'")
    on_sqlite.run("backup", tmp_path / "too-long.zip")
    done = on_postgres.run("restore", tmp_path / "too-long.zip", "--overwrite", check=False)
    assert done.returncode == 1 and "unchanged" in done.stderr
    assert on_postgres.count("annotation_sheet") == 4


def test_an_upgrade_backs_up_first_and_that_older_backup_restores(on_sqlite, cluster, tmp_path):
    on_sqlite.run("migrate", "accounts", "zero")  # as a version without that app left it
    assert "before this upgrade" in on_sqlite.run("agreement", "Study", check=False).stderr
    assert on_sqlite.count("accounts_identity") == 0
    [older] = (on_sqlite.folder / "backups").iterdir()
    assert "accounts.identity" not in contents(older)[0]

    fresh = Installation(tmp_path / "fresh", cluster.new_database())
    fresh.run("restore", older)
    assert fresh.sql("SELECT text FROM documents_source ORDER BY 1") == on_sqlite.sql(
        "SELECT text FROM documents_source ORDER BY 1"
    )


def test_a_database_of_a_newer_version_is_left_alone(on_sqlite):
    on_sqlite.sql(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '9999_later', '2030-01-01')"
    )
    assert "newer version" in on_sqlite.run("worker", check=False).stderr


@pytest.mark.parametrize("path", sorted(sample_backup.FOLDER.glob("*.zip")), ids=lambda path: path.name)
def test_the_backups_of_earlier_versions_still_open(path, tmp_path):
    installation = Installation(tmp_path / "data")
    installation.run("restore", path)
    tables, files = contents(path)
    assert installation.count("annotation_mark") == len(tables["annotation.mark"]) - 1 > 0
    with installation.server() as server:
        browser = Browser(server.url)
        start = browser.submit("/login/", username=sample_backup.USERNAME, password=sample_backup.PASSWORD)
        assert "Sample project" in start.text
        assert browser.get("/projects/1/agreement/").status_code == 200
        assert "First release" in browser.get("/projects/1/releases/").text
    assert files and all((installation.folder / "files" / name).read_bytes() == files[name] for name in files)
