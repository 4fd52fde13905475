"""Links that let people in, and when they stop doing so."""

import email
import email.policy
import re
from datetime import datetime, timedelta
from unittest.mock import patch

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from django.test import Client
from django.utils import timezone

from annotator.accounts import services as accounts
from annotator.core.errors import Conflict
from annotator.projects.models import Role, User
from annotator.projects.services import accept_invitation, invite, set_roles
from annotator.scripting.tokens import create_token
from annotator.study.removal import remove_account, remove_member
from tests.operations.installation import Browser, Installation, wait_for
from tests.operations.postgres import free_port
from tests.study import client_of

OLD, NEW = "alte-Losung-7", "neue-Losung-8"


def links_by(manager):
    return {role: f"/join/{invite(manager, role, 1, 5).token}/" for role in Role.values}


def working(links):
    return [role for role, link in links.items() if Client().get(link).status_code == 200]


@pytest.mark.parametrize("how", ["from the project", "with the account"])
def test_a_removed_manager_has_no_link_token_or_session_left(study, how):
    leaver = study.add("leaver", Role.MANAGER)
    own, seen = links_by(leaver), links_by(study.manager)
    browser, script = (
        client_of(leaver),
        Client(headers={"Authorization": f"Bearer {create_token(leaver.user, 'x')}"}),
    )
    assert (
        "6 open invitation links"
        in client_of(study.manager).get(study.url(f"people/{leaver.pk}/remove/")).text
    )
    if how == "from the project":
        remove_member(study.manager, leaver)
    else:
        remove_account(study.manager.user, leaver.user)
    assert working(own) == working(seen) == []
    assert browser.post(own["manager"]).status_code == 404
    assert browser.get(study.url()).status_code in (302, 404)
    assert script.get(f"/api/v1{study.url('members/')}").status_code in (401, 404)
    assert study.project.events.filter(text__contains="withdrew a link").count() == 6


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        (["manager"], ["expert"], ["annotator", "expert"]),
        (["manager"], ["annotator"], ["annotator"]),
        (["expert"], [], ["manager"]),
        (["annotator"], [], ["expert", "manager"]),
        (["annotator"], ["expert"], Role.values),
        (Role.values, ["manager"], Role.values),
    ],
)
def test_only_the_links_that_would_give_a_lost_role_back_are_withdrawn(study, before, after, left):
    person, links = study.add("person", *before), links_by(study.manager)
    page = client_of(study.manager).post(
        study.url(f"people/{person.pk}/roles/"), {"roles": after}, follow=True
    )
    assert working(links) == left and ("withdrawn" in page.text) == (len(left) < 3)


def test_removing_someone_who_never_had_a_login_keeps_the_links(study):
    links = links_by(study.manager)
    imported = study.project.members.create(name="imported", is_annotator=True)
    assert set_roles(study.manager, imported, []) == 0 and working(links) == Role.values


def test_two_who_take_one_name_at_once_get_one_account_and_one_message(study):
    invitation = invite(study.manager, "annotator", 1, 5)
    accept_invitation(invitation, User(username="kim"))
    with pytest.raises(Conflict, match="exists already"):
        accept_invitation(invitation, User(username="kim"))
    assert study.project.invitations.get().places == 4


def opens(link):
    return "has expired" not in Client().get(link, follow=True).text


@pytest.mark.parametrize("how", ["demoted", "deactivated", "removed"])
def test_a_reset_link_ends_with_its_makers_rights(study, how):
    maker, victim = User.objects.create(username="maker", is_superuser=True), study.manager.user
    link = accounts.reset_path(maker, victim)
    assert opens(link)
    if how == "removed":
        remove_account(victim, maker)
    else:
        User.objects.filter(pk=maker.pk).update(is_superuser=how != "demoted", is_active=how == "demoted")
    assert not opens(link)
    for other_maker in ("", f"{victim.pk}_"):
        assert not opens(re.sub(r"/\d+_", f"/{other_maker}", link))


def test_a_deactivated_account_has_no_way_in(study):
    user, browser = study.a.user, client_of(study.a)
    link, token = accounts.reset_path(None, User.objects.get(pk=user.pk)), create_token(user, "x")
    assert opens(link)
    User.objects.filter(pk=user.pk).update(is_active=False)
    assert not opens(link) and browser.get("/").status_code == 302
    assert Client().get("/api/v1/projects/", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_links_and_sessions_expire_by_time(study):
    browser = client_of(study.a)
    invitation = f"/join/{invite(study.manager, 'annotator', 7, 5).token}/"
    reset = accounts.reset_path(study.manager.user, study.b.user)

    def alive_after(**time):
        with (
            patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**time)),
            patch(
                "django.contrib.auth.tokens.PasswordResetTokenGenerator._now",
                return_value=datetime.now() + timedelta(**time),
            ),
        ):
            return (
                opens(reset),
                Client().get(invitation).status_code == 200,
                browser.get("/").status_code != 302,
            )

    assert alive_after(hours=23) == (True, True, True)
    assert alive_after(hours=25) == alive_after(days=6, hours=23) == (False, True, True)
    assert alive_after(days=7, hours=1) == (False, False, True)
    assert alive_after(days=15) == (False, False, False)


class Inbox(Message):
    def __init__(self):
        super().__init__()
        self.mails = []

    def handle_message(self, message):
        self.mails.append(email.message_from_bytes(message.as_bytes(), policy=email.policy.default))


def test_a_forgotten_password_is_reset_through_a_real_mail_server(tmp_path, request):
    inbox, port = Inbox(), free_port()
    mail_server = Controller(inbox, hostname="127.0.0.1", port=free_port())
    mail_server.start()
    request.addfinalizer(mail_server.stop)
    server = Installation(tmp_path).server(
        SATZWERK_URL=f"http://127.0.0.1:{port}",
        SATZWERK_EMAIL_URL=f"smtp://127.0.0.1:{mail_server.port}",
        SATZWERK_EMAIL_FROM="satzwerk@example.org",
    )
    server.port = port
    with server:
        before = Browser(server.url)
        before.submit(server.setup_link(), username="jörg", password1=OLD, password2=OLD)
        before.submit("/password/email/", email="joerg@example.org", password=OLD)

        browser = Browser(server.url)
        browser.headers["Accept-Language"] = "de"
        browser.submit("/password/forgotten/", email="Joerg@example.org")
        [mail] = wait_for(lambda: inbox.mails)
        assert (mail["From"], mail["To"]) == ("satzwerk@example.org", "joerg@example.org")
        assert "Passwort" in mail["Subject"] and "jörg" in mail.get_content()
        [link] = re.findall(r"http\S+", mail.get_content())
        browser.submit(link, new_password1=NEW, new_password2=NEW)
        assert browser.submit("/login/", username="jörg", password=NEW).url == f"{server.url}/"
        assert "/login/" in before.get("/").url and "has expired" in before.get(link).text
