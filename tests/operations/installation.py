"""An installation outside the test process, and its users."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import psycopg
import requests

from tests.operations.seed import corpus
from tests.server import ROOT, Server, command, satzwerk

CSRF_TOKEN = "x" * 32


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.05)
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Installation:
    def __init__(self, folder, database_url="", **environment):
        self.folder, self.database_url, self.cast = folder, database_url, None
        self.environment = {
            "DJANGO_ALLOW_ASYNC_UNSAFE": "",
            "DATABASE_URL": database_url,
            "PYTHONPATH": str(ROOT),
            **environment,
        }

    def variables(self):
        own = {"SATZWERK_DATA": str(self.folder), "DJANGO_SETTINGS_MODULE": "annotator.settings"}
        return {**os.environ, **own, **self.environment}

    def run(self, *arguments, **options):
        return satzwerk(self.folder, *arguments, **{**self.environment, **options})

    def python(self, *arguments):
        return subprocess.check_output(
            [sys.executable, *map(str, arguments)], env=self.variables(), text=True
        )

    def seed(self, size):
        self.cast = json.loads(self.python("-m", "tests.operations.seed", size))
        return self

    def server(self, **environment):
        return Server(self.folder, **{**self.environment, **environment})

    @contextmanager
    def process(self, *arguments):
        """A command that runs until the block ends."""
        with subprocess.Popen(
            command(*arguments), env=self.variables(), stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    def sql(self, query):
        if self.database_url:
            connection = psycopg.connect(self.database_url, autocommit=True)
        else:
            connection = sqlite3.connect(self.folder / "satzwerk.sqlite3", timeout=60, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def start_import(self, url, prefix, documents, sentences, together=1):
        """Upload made-up documents with gold, `together` of them in each file. Returns the job's id."""
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for n in range(documents // together):
                archive.writestr(f"{prefix}-{n}.jsonl", corpus(f"{prefix}-{n}", together, sentences))
        path = f"/api/v1/projects/{self.cast['project']}/documents/"
        files = {"files": (f"{prefix}.zip", packed.getvalue())}
        answer = Browser(url, self.cast["manager"]).post(path, files=files)
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def start_training(self):
        return int(self.python("-m", "tests.operations.seed", "train"))

    def job(self, number):
        names = ("state", "attempt", "progress", "message")
        [row] = self.sql(f"SELECT {', '.join(names)} FROM jobs_job WHERE id = {number}")
        return SimpleNamespace(**dict(zip(names, row, strict=True)))

    def outcome(self, number):
        wait_for(lambda: self.job(number).state not in ("queued", "running"))
        return self.job(number)

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]

    def marks(self):
        return sorted(self.sql('SELECT sheet_id, "end" FROM annotation_mark'))


class Browser(requests.Session):
    def __init__(self, url, session=None):
        super().__init__()
        self.url, self.trust_env = url, False
        if session:
            self.headers["Cookie"] = f"sessionid={session}; csrftoken={CSRF_TOKEN}"
            self.headers["X-CSRFToken"] = CSRF_TOKEN

    def request(self, method, url, **options):
        return super().request(method, url if "://" in url else self.url + url, timeout=90, **options)

    def submit(self, path, **fields):
        """Open a page and send its form."""
        page = self.get(path)
        fields["csrfmiddlewaretoken"] = self.cookies.get("satzwerk_csrf") or self.cookies["csrftoken"]
        return self.post(page.url, data=fields, headers={"Referer": page.url})


class Annotator(threading.Thread):
    """Sets boundaries and, like the editor, sends a change again until it is confirmed."""

    def __init__(self, url, session, sheet, places):
        super().__init__(daemon=True)
        self.browser, self.sheet, self.places = Browser(url, session), sheet, places
        self.confirmed, self.refusals, self.stopping = [], [], threading.Event()

    def save_next(self):
        place = self.places[len(self.confirmed)]
        change = {"id": f"at-{place}", "kind": "boundary", "end": place}
        answer = self.browser.post(f"/api/v1/sheets/{self.sheet}/changes/", json={"changes": [change]})
        if answer.status_code == 200:
            self.confirmed.append((self.sheet, place))
        else:
            self.refusals.append(answer)
        return answer

    def run(self):
        unconfirmed = False
        while len(self.confirmed) < len(self.places) and (not self.stopping.wait(0.02) or unconfirmed):
            try:
                unconfirmed = not self.save_next().ok
            except requests.RequestException:
                unconfirmed = True


class Class:
    """All annotators of a seeded installation, at work for as long as the block lasts."""

    def __init__(self, installation, url):
        self.people = [Annotator(url, **person) for person in installation.cast["annotators"]]

    def __enter__(self):
        for person in self.people:
            person.start()
        return self

    def confirmed(self):
        return sorted(mark for person in self.people for mark in person.confirmed.copy())

    def wait_for_saves(self, more=5):
        goals = [(person, len(person.confirmed) + more) for person in self.people]
        wait_for(lambda: all(len(person.confirmed) >= goal for person, goal in goals))

    def __exit__(self, *_):
        for person in self.people:
            person.stopping.set()
        for person in self.people:
            person.join(30)
            person.places = []  # ends one that the server never answers
