"""As a faculty runs it: under a path of its host, with its own single sign-on."""

import os
from threading import Thread
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection

from annotator.projects.services import invite
from tests.browser.actions import click, ready, status
from tests.operations.postgres import free_port
from tests.operations.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.server import Server
from tests.study import after


@pytest.fixture(scope="module")
def server(browser, django_db_setup):
    database, port = "", free_port()
    if connection.vendor != "sqlite":
        database = (
            urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"]).geturl()
        )
    with Provider() as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        running = Server(
            settings.DATA_DIR,
            DATABASE_URL=database,
            SATZWERK_URL=f"http://127.0.0.1:{port}/law/satzwerk",
            SATZWERK_OIDC_ISSUER=provider.url,
            SATZWERK_OIDC_CLIENT_ID=CLIENT_ID,
            SATZWERK_OIDC_CLIENT_SECRET=CLIENT_SECRET,
            SATZWERK_OIDC_NAME="the university",
            no_proxy="127.0.0.1",
        )
        running.port = port
        with running:
            yield running
        provider.shutdown()


def test_a_student_signs_in_at_the_university_joins_and_marks(study, server, new_page):
    page, asked = new_page(server.url), []
    page.on("request", lambda request: asked.append(urlsplit(request.url)))
    page.goto(f"{server.url}/join/{invite(study.manager, 'annotator', 1, 1).token}/")
    page.get_by_role("link", name="Sign in with the university").click()
    page.get_by_role("button", name="Join as visitor").click()
    page.wait_for_url(f"{server.url}/projects/**")

    student = study.project.members.get(name="visitor")
    study.document()
    study.round(student)
    ready(page, f"{server.url}/sheets/{study.sheet(student).pk}/")
    with page.expect_response("**/changes/"):
        click(page, "zulässig")
    status(page, "Saved")
    assert [mark.end for mark in study.sheet(student).marks.all()] == [after("zulässig")]
    ours = [url.path for url in asked if url.port == server.port]
    assert [path for path in ours if not path.startswith("/law/satzwerk/")] == []
