"""`serve` and its processes."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest

from tests.operations.installation import Browser, Class, is_gone, wait_for
from tests.server import Server

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="Only Linux runs several")


def three_processes(installation):
    server = Server(installation.folder, **installation.environment)
    server.arguments = ["--processes", 3]
    return server


def settled(server):
    """The three web processes, and the one that runs jobs."""
    found = wait_for(lambda: sorted((now := server.workers()).values()) == [False, True, True, True] and now)
    *web, jobs = sorted(found, key=found.get, reverse=True)
    return web, jobs


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_first(on_sqlite, number):
    with three_processes(on_sqlite) as server:
        web, jobs = settled(server)
        server.process.send_signal(number)
        wait_for(lambda: all(map(is_gone, [*web, jobs])), seconds=20)


def test_dead_processes_are_replaced_while_people_save(on_either):
    with three_processes(on_either) as server, Class(on_either, server.url) as students:
        students.wait_for_saves()
        web, jobs = settled(server)
        for process in [*web, jobs]:
            process.kill()
        students.wait_for_saves()
        assert on_either.outcome(on_either.start_import(server.url, "new", 2, 5)).state == "done"
        assert settled(server)[1] != jobs
    assert on_either.marks() == students.confirmed()


def test_ctrl_c_puts_a_running_job_back(on_sqlite, tmp_path):
    arguments = json.dumps({"gate": str(tmp_path / "gate")})
    with three_processes(on_sqlite) as server:
        job = on_sqlite.start_import(server.url, "new", 1, 1)
        on_sqlite.outcome(job)
        function = "tests.operations.job_functions.wait_for_gate"
        on_sqlite.sql(
            f"UPDATE jobs_job SET state = 'queued', function = '{function}', arguments = '{arguments}'"
        )
        wait_for((tmp_path / "gate.2").exists)
        for process in [server.process, *server.workers()]:
            process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        assert on_sqlite.job(job).state == "queued"


def test_a_reload_keeps_one_process_for_jobs(on_sqlite):
    with three_processes(on_sqlite) as server:
        web, jobs = settled(server)
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda: all(map(is_gone, [*web, jobs])))
        assert settled(server)[1] != jobs and Browser(server.url).get("/health/").ok


def test_unusual_clients_are_served_and_hold_up_nobody(on_sqlite):
    server = on_sqlite.server()
    server.arguments = ["--processes", 1, "--no-worker"]
    with server, ExitStack() as stack:
        # Were each to hold a thread for gunicorn's five seconds, the next would time out.
        for _ in range(200):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        student = on_sqlite.cast["annotators"][0]
        body = json.dumps({"changes": [{"id": "a", "kind": "boundary", "end": student["places"][0]}]})
        in_chunks = Browser(server.url, student["session"]).post(
            f"/api/v1/sheets/{student['sheet']}/changes/?{'x' * 10_000}",
            data=iter([body[:9].encode(), body[9:].encode()]),
            headers={"Content-Type": "application/json"},
        )
        assert in_chunks.json() == {"revision": 1} and len(server.workers()) == 1

        too_large = HTTPConnection("127.0.0.1", server.port, timeout=60)
        stack.callback(too_large.close)
        too_large.request("POST", "/login/", headers={"Content-Length": str(2**31)})
        assert too_large.getresponse().status == 413


def test_where_nothing_forks_waitress_serves_and_runs_jobs(on_sqlite):
    script = (
        "import django; django.setup(); from annotator import cli; from annotator.operations import server;"
        "server.CAN_FORK = False; cli.main()"
    )
    command = [sys.executable, "-c", script, "serve", "--port", "0", "--processes", "1"]
    with subprocess.Popen(command, env=on_sqlite.variables(), stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(word for word in process.stdout.readline().split() if "://" in word).rstrip("/")
            assert Browser(url).get("/health/").headers["Server"] == "waitress"
            assert on_sqlite.outcome(on_sqlite.start_import(url, "new", 2, 5)).state == "done"
        finally:
            process.terminate()
    assert process.returncode == 0


def test_pages_forbid_foreign_content_and_caching(on_sqlite):
    with on_sqlite.server() as server:
        browser = Browser(server.url, on_sqlite.cast["manager"])
        for path in ("/", "/projects/1/", "/api/v1/projects/", "/api/docs/", "/nowhere/"):
            headers = browser.get(path).headers
            assert headers["Content-Security-Policy"].startswith("default-src 'self';")
            assert "unsafe" not in headers["Content-Security-Policy"]
            assert headers["Cache-Control"] == "no-store"


def test_a_count_below_one_is_refused(on_sqlite):
    assert "--processes must be" in on_sqlite.run("serve", "--processes", 0, check=False).stderr
