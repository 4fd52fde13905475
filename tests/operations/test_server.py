"""`serve` with several web processes."""

import os

import pytest

from tests.operations.installation import Browser, Class, is_gone, wait_for
from tests.server import Server

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="Only Linux runs several")


def three_processes(installation):
    server = Server(installation.folder, **installation.environment)
    server.arguments = ["--processes", 3]
    return server


@pytest.mark.parametrize("signal", ["terminate", "kill"])
def test_no_web_process_outlives_the_first(on_sqlite, signal):
    with three_processes(on_sqlite) as server:
        processes = wait_for(lambda: len(found := server.web_processes()) == 3 and found)
        getattr(server.process, signal)()
        wait_for(lambda: all(map(is_gone, processes)), seconds=20)


def test_the_others_save_on_when_one_process_dies(on_either):
    with three_processes(on_either) as server, Class(on_either, server.url) as students:
        students.wait_for_saves()
        server.web_processes()[-1].kill()
        students.wait_for_saves()
    assert on_either.marks() == students.confirmed()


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
