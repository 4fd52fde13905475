"""The first account, invitations, roles, guidelines, search and the sample."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.core.errors import Refused
from annotator.documents.search import documents_with, search
from annotator.projects import services
from annotator.projects.models import Project, User
from tests.study import client_of, run_jobs


def account(name):
    return {"username": name, "password1": "lange-Losung-7", "password2": "lange-Losung-7"}


def test_only_the_printed_link_creates_the_first_account_and_only_once(client, db):
    imported = services.create_project(None, "From the command line")
    assert "one-time link" in client.get("/").text
    assert client.post("/setup/guess/", account("first")).status_code == 404
    link = f"/setup/{services.setup_token()}/"
    assert imported.name in client.post(link, account("first"), follow=True).text
    assert Client().post(link, account("second")).status_code == 404
    assert User.objects.get().is_superuser


def test_an_invitation_gives_its_role_until_it_is_used_up(study):
    link = f"/join/{services.invite(study.manager, 'expert', days=7, places=2).token}/"
    Client().post(link, account("newcomer"))
    client_of(study.a).post(link)
    assert study.project.members.get(name="newcomer").roles == ["expert"]
    assert study.project.members.get(pk=study.a.pk).roles == ["annotator", "expert"]
    assert Client().post(link, account("late")).status_code == 404
    assert not User.objects.filter(username="late").exists()


def test_an_expired_invitation_says_so(study):
    invitation = services.invite(study.manager, "annotator", days=1, places=5)
    invitation.expires_at = timezone.now() - timedelta(seconds=1)
    invitation.save()
    assert "expired" in Client().get(f"/join/{invitation.token}/").text


def test_a_new_account_does_not_take_over_an_imported_annotator_of_its_name(study):
    study.document(annotators={"a1": {"sentences": []}})
    Client().post(f"/join/{services.invite(study.manager, 'annotator', 1, 1).token}/", account("a1"))
    assert not study.project.members.get(user__username="a1").sheets.exists()


def test_the_last_manager_cannot_step_down(study):
    with pytest.raises(Refused, match="needs a manager"):
        services.set_roles(study.manager, study.manager, ["expert"])


def test_guidelines_keep_their_versions_and_a_stale_edit_is_shown_again_unsaved(study):
    client, url = client_of(study.manager), study.url("guidelines/edit/")
    client.post(url, {"text": "# Zweite Fassung", "based_on": 1})
    stale = client.post(url, {"text": "Meine Fassung", "based_on": 1})
    assert "Someone saved version 2" in stale.text and "Meine Fassung" in stale.text
    assert 'name="based_on" value="2"' in stale.text
    reader = client_of(study.a)
    assert "<h1>Zweite Fassung</h1>" in reader.get(study.url("guidelines/")).text
    assert "Where a sentence ends" in reader.get(study.url("guidelines/?version=1")).text


@pytest.mark.parametrize(
    "query",
    [
        "änderung der maßnahme",
        "ÄNDERUNG DER MASSNAHME",
        "aenderung  der Massnahme",
        "A\u0308nderung der Maßnahme",
    ],
)
def test_search_is_right_for_umlauts_and_line_breaks(study, query):
    study.load(
        {"name": "hit", "text": "Die Änderung der\nMaß\u00adnahme (a.F.) gilt."},
        {"name": "miss", "text": "Anderung"},
    )
    [found] = search(documents_with(study.project, query), query)
    assert (found.document.name, found.hits[0]["before"], found.hits[0]["after"]) == (
        "hit",
        "Die ",
        " (a.F.) gilt.",
    )


def test_search_takes_signs_literally_and_shows_text_as_text(study):
    study.document(text="Es gilt <b>(a.F.)</b> und aXF.")
    page = client_of(study.a).get(study.url("search/"), {"q": "(a.F"}).text
    assert "&lt;b&gt;<mark>(a.F</mark>" in page and re.search(r"1 hit\s*<", page)


def test_the_sample_gives_one_person_work_in_every_role(study):
    client = client_of(study.manager)
    page = client.post("/sample/", follow=True).text
    run_jobs()
    assert all(step in page for step in ("Annotate", "Adjudicate", "Where the study stands"))
    sample = Project.objects.get(name="Sample project")
    assert {document.meta["type"] for document in sample.documents.all()} >= {"judgment", "law", "terms"}
    editor = client.get(f"/projects/{sample.pk}/queue/next/", follow=True)
    assert editor.context["data"]["sheet"]["suggestions"]
    assert "Sample project 2" in client.post("/sample/", follow=True).text
