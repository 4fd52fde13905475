import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from requests.adapters import HTTPAdapter

from annotator.config.environment import stored_secret_key
from tests.operations.installation import Browser, Installation, wait_for
from tests.operations.postgres import free_port
from tests.server import ROOT

PASSWORD = "lange-Losung-7"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, upstream, path=""):
    """With the very configuration that the manual gives."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")) or not shutil.which(
        "openssl"
    ):
        pytest.skip("nginx or openssl is not installed")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / "satzwerk.key", "-out", folder / "satzwerk.crt"]
    subprocess.run(["openssl", *certificate.split(), *files], check=True, capture_output=True)
    site = (ROOT / "docs" / "deployment.md").read_text().partition("```nginx")[2].partition("```")[0]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/private", str(folder))
    site = site.replace("http://127.0.0.1:8000", upstream)
    site = site.replace("location / ", f"location {path}/ ")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    start = f"daemon off; master_process off; pid {folder / 'pid'}; events {{}}"
    (folder / "nginx.conf").write_text(f"{start} http {{ access_log off; {paths} {site} }}")
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for(lambda: listening(port))
            yield
        finally:
            process.terminate()


class FromAddress(HTTPAdapter):
    def __init__(self, address):
        self.address = address
        super().__init__()

    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, **options, source_address=(self.address, 0))


def test_it_runs_behind_nginx_with_tls(cluster, tmp_path, capfd):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    installation = Installation(
        tmp_path / "data", cluster.new_database(), SATZWERK_URL=url, SATZWERK_LOG_LEVEL="debug"
    )
    assert "no issues (0 silenced)" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout

    def browser_at(address):
        browser = Browser(url)
        browser.verify = str(tmp_path / "satzwerk.crt")
        browser.mount("https://", FromAddress(address))
        return browser

    with installation.server() as server, nginx(tmp_path, port, server.url):
        link, browser = server.setup_link(), browser_at("127.0.0.2")
        assert link.startswith(url)
        home = browser.submit(link, username="chair", password1=PASSWORD, password2=PASSWORD)
        assert "Your projects" in home.text and "max-age" in home.headers["Strict-Transport-Security"]
        assert {cookie.name for cookie in browser.cookies if cookie.secure} >= {"sessionid", "csrftoken"}
        assert browser.submit("/", name="Study").url == f"{url}/projects/1/"
        assert f"{url}/join/" in browser.submit("/projects/1/people/", role="expert", places=1, days=1).text
        assert browser.get(re.search(r'href="([^"]+base.css)"', home.text)[1]).ok

        direct = Browser(server.url)
        assert direct.get("/login/", allow_redirects=False).headers["Location"] == f"{url}/login/"
        assert direct.get("/health/").json() == {"status": "ok"}

        # The lockout hits the client's address: not the proxy's, and not one that the client names.
        guesser = browser_at("127.0.0.3")
        for attempt in range(5):
            guesser.headers["X-Forwarded-For"] = f"192.0.2.{attempt}"
            guesser.submit("/login/", username="chair", password="wrong")
        assert guesser.submit("/login/", username="chair", password=PASSWORD).status_code == 429
        assert (
            "Your projects"
            in browser_at("127.0.0.4").submit("/login/", username="chair", password=PASSWORD).text
        )

    log = capfd.readouterr().err
    assert "A sign-in from 127.0.0.3 failed" in log and "Account 1 signed in from 127.0.0.4" in log
    assert "POST /setup/<str:token>/ answered 302" in log
    assert link.split("/")[-2] not in log and "chair" not in log


def test_machines_that_start_at_once_migrate_once(cluster, tmp_path):
    database = cluster.new_database()
    machines = [Installation(tmp_path / str(n), database) for n in range(3)]
    with ExitStack() as stack:
        workers = [stack.enter_context(machine.process("worker")) for machine in machines]
        assert all("waiting for jobs" in worker.stdout.readline() for worker in workers)
    assert [worker.returncode for worker in workers] == [0, 0, 0]
    assert machines[0].sql("SELECT app, name FROM django_migrations GROUP BY 1, 2 HAVING count(*) > 1") == []


def test_processes_that_start_at_once_share_one_secret(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        [key] = set(pool.map(stored_secret_key, [tmp_path / "data"] * 16))
    assert len(key) == 50 and (tmp_path / "data" / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("server", ["waitress", "gunicorn"])
def test_another_wsgi_server_runs_it_on_a_unix_socket_behind_tls(server, tmp_path):
    port, unix_socket = free_port(), tmp_path / "socket"
    listen = f"--unix-socket={unix_socket}" if server == "waitress" else f"--bind=unix:{unix_socket}"
    options = [listen] if server == "waitress" else [listen, "--no-control-socket"]
    installation = Installation(tmp_path / "data", SATZWERK_URL=f"https://127.0.0.1:{port}")
    command = [sys.executable, "-m", server, *options, "annotator.wsgi:application"]
    with subprocess.Popen(command, env=installation.variables()) as process:
        try:
            wait_for(unix_socket.exists)
            with nginx(tmp_path, port, f"http://unix:{unix_socket}"):
                browser = Browser(f"https://127.0.0.1:{port}")
                browser.verify = str(tmp_path / "satzwerk.crt")
                assert "It has no account yet" in browser.get("/").text
                assert browser.submit("/login/", username="nobody", password="wrong").status_code == 200
        finally:
            process.terminate()


def test_it_runs_under_a_path_whether_or_not_the_proxy_strips_it(tmp_path):
    port = free_port()
    origin = f"https://127.0.0.1:{port}"
    url = f"{origin}/law/Satzwerk"
    installation = Installation(tmp_path / "data", SATZWERK_URL=f"{url}/")
    installation.run("check", "--deploy", "--fail-level", "WARNING")
    browser = Browser(url)
    browser.verify = str(tmp_path / "satzwerk.crt")
    with installation.server() as server:
        upstream = f"http://127.0.0.1:{server.port}"
        assert Browser(server.url).get("/health/", allow_redirects=False).json() == {"status": "ok"}
        with nginx(tmp_path, port, upstream, "/law/Satzwerk"):
            assert browser.get("/projects/1/").url == f"{url}/login/?next=/law/Satzwerk/projects/1/"
            home = browser.submit(
                server.setup_link(), username="chair", password1=PASSWORD, password2=PASSWORD
            )
            assert home.url == f"{url}/" and "Strict-Transport-Security" not in home.headers
            assert {cookie.path for cookie in browser.cookies} == {"/law/Satzwerk/"}
        with nginx(tmp_path, port, f"{upstream}/", "/law/Satzwerk"):
            assert browser.submit("/", name="Study").url == f"{url}/projects/1/"
            people = browser.submit("/projects/1/people/", role="expert", places=1, days=1).text
            assert f"{url}/join/" in people
            addresses = set(re.findall(r'(?:href|src|action)="(/[^"]*)"', people))
            assert len(addresses) > 10 and all(one.startswith("/law/Satzwerk/") for one in addresses)
            assert all(browser.get(origin + one).ok for one in addresses if "/static/" in one)
            assert browser.get("/api/v1/schema/").json()["servers"] == [{"url": "/law/Satzwerk"}]
    assert installation.run("reset_link", "chair").stdout.startswith(f"{url}/password/reset/")


def test_the_storage_can_be_chosen(on_sqlite, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "model").write_text("weights")
    options = json.dumps({"location": str(tmp_path / "shared")})
    assert "files: 1." in on_sqlite.run("backup", tmp_path / "b.zip", SATZWERK_STORAGE_OPTIONS=options).stdout


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SATZWERK_URL", "example.org/satzwerk"),
        ("SATZWERK_PROXIES", "nginx"),
        ("SATZWERK_STORAGE_OPTIONS", "{"),
        ("SATZWERK_OIDC_ISSUER", "http://127.0.0.1:1"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, variable, value):
    done = Installation(tmp_path).run("serve", check=False, **{variable: value})
    assert done.returncode == 1 and variable in done.stderr
