"""Real processes, really killed."""

import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.operations.installation import Annotator, Browser, Class, Installation, is_gone, wait_for
from tests.operations.test_backup import contents
from tests.server import ROOT


def test_a_killed_server_loses_no_confirmed_mark_and_doubles_none(on_either):
    with on_either.server() as server, Class(on_either, server.url) as students:
        for _ in range(2):
            students.wait_for_saves()
            server.kill()
            assert set(students.confirmed()) <= set(on_either.marks())
            server.start()
        students.wait_for_saves()
    assert on_either.marks() == students.confirmed()
    assert on_either.count("annotation_change") == len(students.confirmed())


@contextmanager
def web_server(installation):
    with installation.process("serve", "--port", 0, "--no-worker") as process:
        yield next(word for word in process.stdout.readline().split() if "://" in word).rstrip("/")


def job_page(installation, url, job):
    return Browser(url, installation.cast["manager"]).get(f"/projects/1/jobs/{job}/").text


def test_an_import_whose_machine_dies_is_finished_by_another_worker_once(on_either):
    with web_server(on_either) as url:
        job = on_either.start_import(url, "new", documents=600, sentences=2)
        with on_either.process("worker") as worker:
            wait_for(lambda: on_either.count("documents_document") > 4)
            for process in [psutil.Process(worker.pid), *psutil.Process(worker.pid).children()]:
                process.kill()
        assert on_either.job(job).state == "running"
        on_either.sql("UPDATE jobs_job SET heartbeat = '2020-01-01 00:00:00'")  # in place of waiting
        assert "No worker is taking jobs" in job_page(on_either, url, job)
    with on_either.process("worker"), on_either.process("worker"):
        outcome = on_either.outcome(job)
    assert (outcome.state, outcome.attempt) == ("done", 2)
    assert on_either.count("documents_document") == 4 + 600
    assert on_either.count("curation_gold WHERE final") == 600


def test_a_training_stops_with_its_killed_worker_and_gives_one_model(on_either):
    with web_server(on_either) as url:
        with on_either.process("worker") as worker:
            assert on_either.outcome(on_either.start_import(url, "gold", 5, 60)).state == "done"
            job = on_either.start_training()

            def trainers():
                # By name: one that is suspended between fork and exec is still in the job's process group,
                # and the kernel hangs up on such a group when the worker dies.
                with suppress(psutil.NoSuchProcess):
                    descendants = psutil.Process(worker.pid).children(recursive=True)
                    return [one for one in descendants if "crf_trainer" in " ".join(one.cmdline())]

            started = wait_for(trainers)
            for process in started:
                process.suspend()  # so that it cannot finish first
            started += psutil.Process(worker.pid).children()
            worker.kill()
        wait_for(lambda: all(map(is_gone, started)))
        assert "interrupted and starts again" in job_page(on_either, url, job)
    with on_either.process("worker"):
        outcome = on_either.outcome(job)
    assert (outcome.state, outcome.attempt) == ("done", 2)
    assert on_either.count("learning_storedmodel") == len(list(on_either.folder.glob("files/models/*"))) == 1


def test_a_database_crash_is_explained_and_outlived(on_postgres, cluster):
    with on_postgres.server() as server, Class(on_postgres, server.url) as students:
        students.wait_for_saves()
        job = on_postgres.start_import(server.url, "new", documents=600, sentences=2)
        wait_for(lambda: on_postgres.count("documents_document") > 4)
        cluster.crash()
        try:
            wait_for(lambda: all(person.refusals for person in students.people))
            browser = Browser(server.url, on_postgres.cast["manager"])
            page = browser.get("/projects/1/")
            assert page.status_code == 503 and "The database does not answer" in page.text
            assert browser.get("/health/").status_code == 503
        finally:
            cluster.start()
        students.wait_for_saves()
        assert browser.get("/health/").ok and on_postgres.outcome(job).state == "done"
    answers = [answer for person in students.people for answer in person.refusals]
    assert {(one.status_code, one.json()["error"]["code"]) for one in answers} == {
        (503, "database_unavailable")
    }
    assert on_postgres.marks() == students.confirmed()
    assert on_postgres.count("documents_document") == 4 + 600


@pytest.fixture
def on_small_disk(on_sqlite, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if (
        not shutil.which("mount")
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).returncode
    ):
        pytest.skip("A small tmpfs cannot be mounted here")
    try:
        installation = Installation(shutil.copytree(on_sqlite.folder, disk / "data"))
        installation.cast = on_sqlite.cast
        yield installation
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_explained_and_saving_resumes_when_there_is_room(on_small_disk):
    ballast = on_small_disk.folder / "ballast"
    with on_small_disk.server() as server:
        student = Annotator(server.url, **on_small_disk.cast["annotators"][0])
        assert student.save_next().ok
        with suppress(OSError):
            ballast.write_bytes(bytes(8 * 2**20))
        wait_for(lambda: not student.save_next().ok)
        assert (student.refusals[0].status_code, student.refusals[0].json()["error"]["code"]) == (
            507,
            "disk_full",
        )

        manager = Browser(server.url, on_small_disk.cast["manager"])
        page = manager.post("/projects/1/upload/", files={"files": ("a.txt", b"Ein Satz.")})
        assert page.status_code == 507 and "disk is full" in page.text
        assert manager.get("/projects/1/").ok
        health = manager.get("/health/")
        assert (health.status_code, health.json()) == (503, {"status": "disk_full"})
        failed = on_small_disk.run("backup", on_small_disk.folder / "backup.zip", check=False)
        assert failed.returncode == 1 and not list(on_small_disk.folder.glob("*backup.zip*"))

        ballast.unlink()
        assert student.save_next().ok
    assert on_small_disk.marks() == student.confirmed
    assert on_small_disk.sql("PRAGMA integrity_check") == [("ok",)]


def make_read_only(installation):
    """It is refused until the last thread of a killed process has let go of its files."""
    command = ["mount", "-o", "remount,ro", installation.folder.parent]
    wait_for(lambda: subprocess.run(command).returncode == 0, seconds=10)


@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_a_rescue_copy_has_even_the_last_save_before_a_crash(on_small_disk, tmp_path, fault):
    with on_small_disk.server() as server:
        assert Annotator(server.url, **on_small_disk.cast["annotators"][0]).save_next().ok
        workers = server.workers()
        server.kill()
    wait_for(lambda: all(map(is_gone, workers)))
    assert (on_small_disk.folder / "satzwerk.sqlite3-wal").stat().st_size
    (on_small_disk.folder / "satzwerk.sqlite3-shm").unlink()
    if fault == "full":
        with suppress(OSError):
            (on_small_disk.folder / "ballast").write_bytes(bytes(8 * 2**20))
    else:
        make_read_only(on_small_disk)
    on_small_disk.run("backup", tmp_path / "rescue.zip")
    assert len(contents(tmp_path / "rescue.zip")[0]["annotation.mark"][1:]) == 1
    # This project has no gold yet, and finding that out takes the database.
    assert "nothing to export yet" in on_small_disk.run("export_corpus", "Study", check=False).stderr


def test_a_read_only_files_folder_is_explained(on_sqlite, on_small_disk):
    make_read_only(on_small_disk)
    with on_sqlite.server(SATZWERK_FILES=str(on_small_disk.folder / "files")) as server:
        manager = Browser(server.url, on_sqlite.cast["manager"])
        page = manager.post("/projects/1/upload/", files={"files": ("a.txt", b"Ein Satz.")})
        assert page.status_code == 503 and "may not write to its disk" in page.text
        assert manager.get("/health/").json() == {"status": "read_only"}
        assert on_sqlite.count("exchange_upload") == 0


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="Only Linux has files without a name")
def test_a_killed_backup_leaves_the_earlier_one_and_nothing_else(tmp_path):
    (tmp_path / "backup.zip").write_text("earlier")
    script = (
        "import os, pathlib, sys\nfrom annotator.core.whole_files import whole_file\n"
        "with whole_file(pathlib.Path(sys.argv[1])) as file: file.write(bytes(9999)); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "backup.zip"], cwd=ROOT).returncode == -9
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("backup.zip", "earlier")]


def test_more_files_than_may_be_open_are_uploaded_whole(on_sqlite):
    texts = {f"{n}.txt": f"Urteil {n}. {'Die Klage ist zulässig. ' * 110}".encode() for n in range(1100)}
    server = on_sqlite.server()
    server.arguments = ["--processes", 1, "--no-worker"]
    with server:
        [process] = wait_for(server.web_processes)
        process.rlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        manager = Browser(server.url, on_sqlite.cast["manager"])
        assert manager.post("/projects/1/upload/", files=[("files", one) for one in texts.items()]).ok
        [folder] = (on_sqlite.folder / "files" / "uploads").iterdir()
        assert [(folder / str(n)).read_bytes() for n in range(1100)] == list(texts.values())

        refused = manager.post("/projects/1/upload/", files=[("files", ("a.txt", b"a"))] * 5001)
        assert refused.status_code == 400 and "5,000 files at most" in refused.text
