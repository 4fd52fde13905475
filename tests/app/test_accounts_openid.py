"""Against an OpenID Connect provider on loopback."""

from threading import Thread

import pytest
from django.contrib.auth import get_user
from django.test import Client

from annotator.projects.models import User
from annotator.projects.services import invite
from tests.operations.postgres import free_port
from tests.operations.provider import CLIENT_ID, CLIENT_SECRET, Provider, new_key
from tests.study import client_of


@pytest.fixture(scope="module")
def provider():
    with Provider() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def configured(provider, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings.OIDC_ISSUER, settings.OIDC_NAME = provider.url, "the university"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET


def way_back(provider, client, subject, name="student", start="", **altered):
    return provider.sign_in(client.get(f"/login/openid/?{start}")["Location"], subject, name, **altered)


def test_an_invited_student_signs_in_joins_and_comes_back_to_the_same_account(study, provider):
    link, client = f"/join/{invite(study.manager, 'annotator', 1, 1).token}/", Client()
    assert "Sign in with the university" in client.get(link).text
    assert client.get(way_back(provider, client, "s1", start=f"next={link}"))["Location"] == link
    client.post(link)
    user = study.project.members.get(name="student").user
    assert not user.has_usable_password() and not user.is_staff

    later = Client()
    back = later.get(way_back(provider, later, "s1", name="renamed", start="next=//example.org/"))
    assert back["Location"] == "/" and get_user(later) == user


def test_an_equal_name_does_not_open_an_existing_account(study, provider):
    client = Client()
    client.get(way_back(provider, client, "s2", name=study.manager.user.username))
    assert get_user(client).username == "Study-manager-2"


def test_an_existing_account_can_be_connected_but_not_to_anothers_identity(study, provider):
    own, other, later = client_of(study.a), client_of(study.b), Client()
    own.get(way_back(provider, own, "s3", start="connect"))
    assert "another account" in other.get(way_back(provider, other, "s3", start="connect")).text
    later.get(way_back(provider, later, "s3"))
    assert get_user(later) == study.a.user


def test_an_answer_that_is_not_for_this_sign_in_is_refused(study, provider):
    client = Client()
    faults = [
        {"nonce": "other"},
        {"aud": "other"},
        {"iss": "http://127.0.0.1"},
        {"exp": 1},
        {"key": new_key()},
    ]
    for fault in faults:
        assert "did not work" in client.get(way_back(provider, client, "s4", **fault)).text, fault
    assert "did not work" in client.get(way_back(provider, Client(), "s4")).text
    assert "did not work" in client.get("/login/openid/callback/?error=access_denied").text
    assert not get_user(client).is_authenticated


def test_the_provider_cannot_make_the_first_account(db, provider):
    client = Client()
    assert "first account" in client.get(way_back(provider, client, "s5")).text
    assert not User.objects.exists()


def test_a_provider_that_is_down_or_not_set_up(db, settings):
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "did not work" in Client().get("/login/openid/").text
    settings.OIDC_ISSUER = ""
    assert Client().get("/login/openid/").status_code == 404
