import re
from datetime import datetime, timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotator.accounts import services
from annotator.core.errors import Refused
from annotator.projects.models import Role, User
from annotator.scripting.tokens import create_token
from tests.study import client_of

OLD, NEW = "alte-Losung-7", "neue-Losung-8"


@pytest.fixture
def student(study, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # quick
    study.a.user.set_password(OLD)
    study.a.user.save()
    return study.a.user


def sign_in(user, password, address="192.0.2.1", **headers):
    """302 is success, 200 a wrong password, 429 a lockout."""
    fields = {"username": user.username, "password": password}
    return Client().post("/login/", fields, REMOTE_ADDR=address, headers=headers).status_code


def link_in(text):
    return re.search(r"/password/reset/[\w-]+/[\w-]+/", text)[0]


def follow(link, password=NEW):
    client = Client()
    form = client.get(link).get("Location", link)
    return client.post(form, {"new_password1": password, "new_password2": password}, follow=True).text


def test_five_wrong_passwords_lock_out_that_name_at_that_address_for_a_while(study, student):
    assert [sign_in(student, "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(student, OLD) == sign_in(student, OLD, x_forwarded_for="192.0.2.9") == 429
    assert sign_in(study.b.user, "wrong") == 200
    assert sign_in(student, OLD, "192.0.2.2") == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert not AccessAttempt.objects.filter(post_data__contains="wrong").exists()
    assert sign_in(student, OLD) == 302


@pytest.mark.parametrize(
    ("sender", "forwarded", "seen"),
    [
        ("10.0.0.1", "192.0.2.7, 192.0.2.8, 10.0.0.2", "192.0.2.8"),
        ("192.0.2.1", "192.0.2.8", "192.0.2.1"),
        ("10.0.0.1", "nonsense", "10.0.0.1"),
        ("::ffff:10.0.0.1", "192.0.2.8:4711", "192.0.2.8"),
        ("10.0.0.1", "[2001:db8::1]:4711, ::ffff:10.0.0.2", "2001:db8::1"),
        ("localhost", "192.0.2.8", "127.0.0.1"),  # waitress on a Unix socket
    ],
)
def test_only_a_trusted_proxy_can_name_the_client(student, settings, sender, forwarded, seen):
    settings.PROXIES = ["10.0.0.0/24"]
    sign_in(student, "wrong", sender, x_forwarded_for=forwarded)
    assert AccessAttempt.objects.get().ip_address == seen


def test_a_reset_link_works_once_ends_old_sessions_and_lifts_a_lockout(study, student):
    old_session = client_of(study.a)
    create_token(student, "script")
    student.identities.create(issuer="https://example.org", subject="s")
    for _ in range(5):
        sign_in(student, "wrong")
    link = link_in(client_of(study.manager).post(f"/accounts/{student.pk}/reset/").text)
    assert "too common" in follow(link, "password")
    assert "Your password is set" in follow(link)
    assert "has been used" in follow(link, OLD)
    assert (sign_in(student, OLD), sign_in(student, NEW)) == (200, 302)
    assert old_session.get(study.url("queue/")).status_code == 302
    assert not student.tokens.exists() and not student.identities.exists()


def test_a_reset_link_expires(study, student, monkeypatch):
    link = services.reset_path(study.manager.user, student)
    monkeypatch.setattr(default_token_generator, "_now", lambda: datetime.now() + timedelta(hours=25))
    assert "has expired" in follow(link)


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/password/", {"old_password": "guess", "new_password1": NEW, "new_password2": NEW}),
        ("/password/email/", {"password": "guess", "email": "thief@example.org"}),
    ],
)
def test_guessing_the_password_at_an_open_browser_is_throttled(study, student, path, fields):
    client = client_of(study.a)
    assert [client.post(path, fields).status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    right = {name: OLD if value == "guess" else value for name, value in fields.items()}
    assert client.post(path, right).status_code == 429
    stored = AccessAttempt.objects.get().post_data
    assert "guess" not in stored and NEW not in stored
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert client.post(path, right).status_code == 302


def test_a_manager_cannot_take_over_or_administer_an_account(study, student):
    manager = study.add("mere-manager", Role.MANAGER)
    for path in (
        "",
        f"{student.pk}/",
        f"{student.pk}/reset/",
        f"{student.pk}/remove/",
        f"{manager.user_id}/",
    ):
        assert client_of(manager).post(f"/accounts/{path}", {"administers": "on"}).status_code == 403
    with pytest.raises(PermissionDenied):
        services.reset_path(manager.user, student)


def test_an_administrator_adds_someone_who_may_create_projects(study):
    administrator = client_of(study.manager)
    page = administrator.post("/accounts/", {"username": "lecturer"})["Location"]
    assert "exists already" in administrator.post("/accounts/", {"username": "Lecturer"}).text
    client = Client()
    client.force_login(User.objects.get(username="lecturer"))
    assert client.post("/", {"name": "Seminar"}).status_code == 403
    administrator.post(page, {"creates_projects": "on"})
    assert client.post("/", {"name": "Seminar"}).status_code == 302
    assert "Seminar" in administrator.get("/accounts/?q=lect").text


def test_the_last_administrator_stays_one(study, student):
    first = study.manager.user
    with pytest.raises(Refused, match="needs an administrator"):
        services.set_rights(first, first, False, False)
    services.set_rights(first, student, True, False)
    services.set_rights(first, first, False, False)
    with pytest.raises(PermissionDenied):  # although this copy of the account still says otherwise
        services.set_rights(first, student, False, False)


def test_the_command_line_lets_a_locked_out_administrator_back_in(study, student):
    with pytest.raises(CommandError, match="Study-manager"):
        call_command("reset_link", "forgotten")
    call_command("reset_link", student.username, "--administrator", stdout=(output := StringIO()))
    follow(link_in(output.getvalue()))
    assert sign_in(student, NEW) == 302 and User.objects.get(pk=student.pk).is_superuser


def test_a_reset_link_comes_by_mail_only_where_that_is_set_up(study, student, settings, mailoutbox):
    address = {"email": "student@example.org"}
    assert (
        "not your password" in client_of(study.a).post("/password/email/", {**address, "password": "x"}).text
    )
    client_of(study.a).post("/password/email/", {**address, "password": OLD})
    assert "An administrator" in Client().post("/password/forgotten/", address).text and not mailoutbox

    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://satzwerk.example.org"
    for asked in (address, address, {"email": "nobody@example.org"}):
        assert "on its way" in Client().post("/password/forgotten/", asked, follow=True).text
    [mail] = mailoutbox
    assert settings.PUBLIC_URL + link_in(mail.body) in mail.body
    follow(link_in(mail.body))
    assert sign_in(student, NEW) == 302
