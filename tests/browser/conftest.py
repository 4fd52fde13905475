"""Chromium against the real server, which shares the tests' database."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection
from playwright.sync_api import expect

from annotator.jobs.models import ACTIVE, Job
from tests.server import Server
from tests.study import Study, client_of

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    # The headless shell is the same engine without the browser around it, and takes half the processor time.
    usual = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    names = [os.environ["SATZWERK_CHROMIUM"]] if "SATZWERK_CHROMIUM" in os.environ else usual
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH, and $SATZWERK_CHROMIUM does not name it")
    return {**browser_type_launch_args, "executable_path": path}


@pytest.fixture(scope="module")
def server(browser, django_db_setup):
    url = ""
    if connection.vendor != "sqlite":
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"]).geturl()
    with Server(settings.DATA_DIR, DATABASE_URL=url) as running:
        yield running


@pytest.fixture
def study(server, transactional_db):
    yield Study()
    Job.objects.filter(state__in=ACTIVE).update(state=Job.State.CANCELLED)


@pytest.fixture
def new_page(browser):
    """Pages in browsers of their own. A script error, a breach of the CSP or a call elsewhere fails."""
    contexts, faults = [], []

    def open_page(base_url, **options):
        context = browser.new_context(base_url=base_url, **{"locale": "en-GB", **options})
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on(
            "console",
            lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        )
        context.on(
            "request",
            lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url),
        )
        context.on("dialog", lambda dialog: dialog.accept())
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def sign_in(server):
    def give_session(page, member):
        session = client_of(member).cookies[settings.SESSION_COOKIE_NAME].value
        page.context.add_cookies(
            [{"name": settings.SESSION_COOKIE_NAME, "value": session, "url": server.url}]
        )
        return page

    return give_session


@pytest.fixture
def page_of(new_page, server, sign_in):
    """A page on which this member is signed in."""
    return lambda member, **options: sign_in(new_page(server.url, **options), member)
