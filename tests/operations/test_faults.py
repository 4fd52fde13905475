"""Real processes, really killed."""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.operations.installation import Annotator, Browser, Class, Installation, is_gone, wait_for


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
        job = on_either.start_import(url, "new", documents=60, sentences=20)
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
    assert on_either.count("documents_document") == 4 + 60
    assert on_either.count("curation_gold WHERE final") == 60


def test_a_training_stops_with_its_killed_worker_and_gives_one_model(on_either):
    with web_server(on_either) as url:
        with on_either.process("worker") as worker:
            assert on_either.outcome(on_either.start_import(url, "gold", 5, 60)).state == "done"
            job = on_either.start_training()

            def trainers():
                with suppress(psutil.NoSuchProcess):
                    return [
                        inner for child in psutil.Process(worker.pid).children() for inner in child.children()
                    ]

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
        job = on_postgres.start_import(server.url, "new", documents=60, sentences=20)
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
    assert on_postgres.count("documents_document") == 4 + 60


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
        failed = on_small_disk.run("backup", on_small_disk.folder / "backup.zip", check=False)
        assert failed.returncode == 1 and not list(on_small_disk.folder.glob("*backup.zip*"))

        ballast.unlink()
        assert student.save_next().ok
    assert on_small_disk.marks() == student.confirmed
    assert on_small_disk.sql("PRAGMA integrity_check") == [("ok",)]
