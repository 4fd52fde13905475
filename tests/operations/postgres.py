"""A private PostgreSQL cluster on loopback, from the system's binaries."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

ABSENT = "PostgreSQL's initdb is neither on the PATH nor in /usr/lib/postgresql"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).parent if found[0] else None


class Cluster:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="satzwerk-postgres-")), free_port()
        self.numbers = itertools.count()
        self.owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self.run(
            "initdb",
            "--username=satzwerk",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )
        self.start()
        return self

    def run(self, program, *arguments):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.owner, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self.run("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "log")

    def crash(self):
        """As in a power cut: the next start has to recover."""
        self.run("pg_ctl", "stop", "--mode=immediate")

    def url(self, name="postgres"):
        return f"postgres://satzwerk@127.0.0.1:{self.port}/{name}"

    def new_database(self, like=None):
        name, template = f"satzwerk{next(self.numbers)}", like.rpartition("/")[2] if like else "template0"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            connection.execute("CHECKPOINT")  # or a crash would put the copied sequences back
        return self.url(name)

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)
