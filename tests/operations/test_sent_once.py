"""A form that is sent several times at once, to a server with several processes, acts once."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.core.models import SentForm
from annotator.core.web.sent_once import forget_old_forms
from tests.operations.installation import Browser
from tests.study import Study

PASSWORD = "lange-Losung-7"
SECRET = re.compile(r"satzwerk_[\w-]{43}")


def token_of(page):
    return {"csrfmiddlewaretoken": re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]}


def click_often(browser, path, files=None, **fields):
    """As a browser does, this keeps only the last answer, with its cookies."""
    data = token_of(browser.get(path)) | fields

    def click(_):
        twin = Browser(browser.url)
        twin.cookies.update(browser.cookies)
        return twin.post(path, data=data, files=files, allow_redirects=False)

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(click, range(4)))
    assert len({(one.status_code, one.headers.get("Location"), one.text) for one in answers}) == 1
    assert len({str(sorted(one.cookies.items())) for one in answers}) == 1
    browser.cookies.update(answers[-1].cookies)
    return answers[-1], data


def test_a_double_click_acts_once_and_gets_the_first_answer(on_either):
    server = on_either.server()
    server.arguments = ["--processes", 3, "--no-worker"]
    with server:
        manager = Browser(server.url)
        manager.cookies["sessionid"] = on_either.cast["manager"]
        created, _ = click_often(manager, "/", name="Second")
        assert created.headers["Location"] == "/projects/2/" and on_either.count("projects_project") == 2

        click_often(manager, "/projects/2/upload/", files={"files": ("a.txt", b"Ein Satz.")})
        assert on_either.count("exchange_upload") == 1

        made, form = click_often(manager, "/tokens/", name="Script")
        reloaded = manager.post("/tokens/", data=form)
        assert SECRET.findall(reloaded.text) == SECRET.findall(made.text) != []
        assert on_either.count("scripting_token") == 1
        assert b"satzwerk_" not in b"".join(
            row[0] for row in on_either.sql("SELECT answer FROM core_sentform")
        )

        click_often(manager, "/projects/2/people/", role="annotator", places=2, days=1)
        [(link,)] = on_either.sql("SELECT '/join/' || token || '/' FROM projects_invitation")
        student = Browser(server.url)
        joined, form = click_often(student, link, username="kim", password1=PASSWORD, password2=PASSWORD)
        assert joined.headers["Location"] == "/projects/2/"
        assert on_either.sql("SELECT places FROM projects_invitation") == [(1,)]
        # A slower second click comes with the new cookies, which the old page's token does not fit.
        assert student.post(link, data=form).url == f"{server.url}/projects/2/queue/"

        stranger = Browser(server.url)
        stranger.get("/login/")
        assert stranger.post(link, data=form).status_code == 409 and "sessionid" not in stranger.cookies


@pytest.fixture
def study(db):
    return Study()


@pytest.fixture
def manager(study):
    client = Client(enforce_csrf_checks=True)
    client.force_login(study.manager.user)
    return client


INVITATION = {"role": "annotator", "places": 1, "days": 1}


def test_other_entries_a_new_page_and_scripts_act_again(study, manager):
    path = study.url("people/")
    form = token_of(manager.get(path)) | INVITATION
    cookie = manager.cookies["csrftoken"].value
    for data in (form, form, form | {"places": 2}, token_of(manager.get(path)) | INVITATION):
        manager.post(path, data)
    assert study.project.invitations.count() == 3
    for _ in range(2):
        manager.post(path, INVITATION | {"csrfmiddlewaretoken": cookie})
        manager.post(path, form, headers={"X-CSRFToken": cookie})
    assert study.project.invitations.count() == 7


def test_a_form_that_failed_can_be_sent_again(study, manager):
    form = token_of(manager.get("/")) | INVITATION
    study.project.members.filter(pk=study.manager.pk).update(is_manager=False, is_expert=True)
    assert manager.post(study.url("people/"), form).status_code == 403
    study.project.members.filter(pk=study.manager.pk).update(is_manager=True)
    assert manager.post(study.url("people/"), form).status_code == 302


def test_a_form_whose_process_died_is_not_carried_out_again(study, manager):
    form = token_of(manager.get("/")) | INVITATION
    manager.post(study.url("people/"), form)
    SentForm.objects.update(answer=None, sent_at=timezone.now() - timedelta(minutes=1))
    repeat = manager.post(study.url("people/"), form)
    assert repeat.status_code == 409 and "sent before" in repeat.text
    assert study.project.invitations.count() == 1

    forget_old_forms()
    assert SentForm.objects.update(sent_at=timezone.now() - timedelta(days=2)) == 1
    forget_old_forms()
    assert not SentForm.objects.exists()
