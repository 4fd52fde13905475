"""Against an OpenID Connect provider on loopback."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from authlib.oauth2 import OAuth2Request
from django.contrib.auth import get_user
from django.test import Client
from oidc_provider_mock import run_server_in_thread

from annotator.projects.models import User
from annotator.projects.services import invite
from tests.operations.installation import Browser
from tests.operations.postgres import free_port
from tests.study import client_of


@pytest.fixture(scope="module")
def provider():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # or the provider would insist on TLS
        # The provider reads a request's fields where Authlib's server side kept them before version 1.7.
        patch.setattr(
            OAuth2Request, "__getattr__", lambda self, name: getattr(self.payload, name), raising=False
        )
        patch.setenv("no_proxy", "127.0.0.1")
        yield Browser(f"http://127.0.0.1:{server.server_port}")


@pytest.fixture(autouse=True)
def configured(provider, settings):
    settings.OIDC_ISSUER, settings.OIDC_NAME = provider.url, "the university"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "satzwerk", "secret"
    settings.PUBLIC_URL = "http://127.0.0.1"


def way_back(provider, client, subject, name="student", start="", **altered):
    """Sign in at the provider. Returns the address to which it sends the browser."""
    provider.put(f"/users/{subject}", json={"preferred_username": name})
    there = urlsplit(client.get(f"/login/openid/?{start}")["Location"])
    query = urlencode({**parse_qs(there.query), **altered}, doseq=True)
    answer = provider.post(f"{there.path}?{query}", data={"sub": subject}, allow_redirects=False)
    return answer.headers["Location"]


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


def test_an_answer_for_another_browser_or_another_request_is_refused(study, provider):
    client = Client()
    for address in (
        way_back(provider, Client(), "s4"),
        way_back(provider, client, "s4", nonce="another"),
        "/login/openid/callback/?error=access_denied",
    ):
        assert "did not work" in client.get(address).text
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
