"""The real server under load on loopback, on SQLite and PostgreSQL. Every confirmed mark must be stored."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import asyncio
import json
import random
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.reporting import Target, argument_parser, print_table, summarise
from tests.operations import postgres
from tests.operations.installation import CSRF_TOKEN, Installation, wait_for

CLASS_SIZE, EAGER_CLIENTS, PAUSE_SECONDS = 200, 30, 2
GOLD_DOCUMENTS, IMPORTED_DOCUMENTS, SENTENCES = 500, 4000, 200  # enough for both jobs to outlast the run


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    confirmed: list[tuple[int, int]] = field(default_factory=list)
    errors: int = 0
    duration: float = 0
    server_cpu: float = 0

    @property
    def rate(self) -> float:
        return len(self.confirmed) / self.duration

    @property
    def p95(self) -> float:
        return 1000 * quantiles(self.seconds, n=20)[-1]

    def row(self) -> list[str]:
        times = (1000 * median(self.seconds), self.p95, 1000 * max(self.seconds))
        cpu = 1000 * self.server_cpu / len(self.seconds)
        return [
            str(len(self.confirmed)),
            f"{self.rate:.0f}",
            *(f"{ms:.0f}" for ms in times),
            f"{cpu:.1f}",
            str(self.errors),
        ]


class Client:
    """Speaks HTTP itself: a library's client would take a good part of the cores that the server needs."""

    def __init__(self, port: int, session: str, sheet: int, places: list[int]) -> None:
        self.port, self.sheet, self.places = port, sheet, iter(places)
        self.head = (
            f"POST /api/v1/sheets/{sheet}/changes/ HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Cookie: sessionid={session}; csrftoken={CSRF_TOKEN}\r\nX-CSRFToken: {CSRF_TOKEN}\r\n"
            "Content-Type: application/json\r\n"
        )

    async def _save(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, place: int) -> bool:
        body = json.dumps({"changes": [{"id": f"at-{place}", "kind": "boundary", "end": place}]})
        writer.write(f"{self.head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.lower().partition(b"content-length:")[2].split()[0]))
        return head.startswith(b"HTTP/1.1 200")

    async def work(self, tally: Tally, seconds: float, pause: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        end = time.monotonic() + seconds
        due = time.monotonic() + random.Random(self.sheet).uniform(0, pause)
        while due < end and (place := next(self.places, None)):
            await asyncio.sleep(due - time.monotonic())
            try:
                saved = await asyncio.wait_for(self._save(reader, writer, place), 45)
            except (OSError, EOFError):
                tally.errors += 1
                break
            # From when it was due: a slow answer must not hide the saves that it held up.
            tally.seconds.append(time.monotonic() - due)
            tally.errors += not saved
            tally.confirmed += [(self.sheet, place)] * saved
            due = due + pause if pause else time.monotonic()
        writer.close()


def drive(server: Any, clients: list[Client], seconds: float, pause: float) -> Tally:
    async def together() -> None:
        await asyncio.gather(*(client.work(tally, seconds, pause) for client in clients))

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in server.web_processes())

    tally, started, cpu = Tally(), time.monotonic(), cpu_seconds()
    asyncio.run(together())
    tally.duration, tally.server_cpu = time.monotonic() - started, cpu_seconds() - cpu
    return tally


def start_jobs(installation: Installation, url: str, together: int) -> list[int]:
    installation.outcome(installation.start_import(url, "gold", GOLD_DOCUMENTS, SENTENCES))
    jobs = [installation.start_import(url, "corpus", IMPORTED_DOCUMENTS, SENTENCES, together)]
    jobs.append(installation.start_training())
    wait_for(lambda: all(installation.job(job).state != "queued" for job in jobs))
    return jobs


def measure(name: str, installation: Installation, seconds: float, together: int) -> Iterator[Target]:
    with installation.seed(CLASS_SIZE).server() as server:
        clients = [Client(server.port, **person) for person in installation.cast["annotators"]]
        opening = drive(server, clients, PAUSE_SECONDS, PAUSE_SECONDS)
        eager = drive(server, clients[:EAGER_CLIENTS], seconds / 2, 0)
        calm = drive(server, clients, seconds, PAUSE_SECONDS)
        jobs = start_jobs(installation, server.url, together)
        known = installation.count("documents_document")
        busy = drive(server, clients, seconds, PAUSE_SECONDS)
        imported = installation.count("documents_document") - known
        running = sum(installation.job(job).state == "running" for job in jobs)
    runs = {
        "Each annotator's first save": opening,
        f"{EAGER_CLIENTS} clients, no pause": eager,
        f"{CLASS_SIZE} annotators": calm,
        f"{CLASS_SIZE} annotators, training and import": busy,
    }
    header = [
        "Load",
        "Saves",
        "A second",
        "Median ms",
        "p95 ms",
        "Slowest ms",
        "Server CPU ms a save",
        "Errors",
    ]
    print_table(name, header, ([title, *tally.row()] for title, tally in runs.items()))
    print(f"\nDocuments imported during the last run: {imported}")
    lost = {mark for tally in runs.values() for mark in tally.confirmed} - set(installation.marks())

    yield Target(f"{name}: saves a second, {EAGER_CLIENTS} clients", eager.rate, 200, digits=0)
    yield Target(f"{name}: p95 ms, {CLASS_SIZE} annotators", calm.p95, 100, at_most=True, digits=0)
    yield Target(f"{name}: p95 ms beside training and import", busy.p95, 500, at_most=True, digits=0)
    yield Target(f"{name}: of those jobs, running to the last save", running, len(jobs), digits=0)
    yield Target(f"{name}: errors", sum(tally.errors for tally in runs.values()), 0, at_most=True, digits=0)
    yield Target(f"{name}: confirmed marks lost", len(lost), 0, at_most=True, digits=0)


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--database", choices=["SQLite", "PostgreSQL"], help="only this one")
    parser.add_argument("--seconds", type=float, default=20, help="how long the annotators work in each run")
    parser.add_argument("--together", type=int, default=1, help="documents in each imported file")
    options = parser.parse_args()
    targets: list[Target] = []
    for name in [options.database] if options.database else ["SQLite", "PostgreSQL"]:
        if name == "PostgreSQL" and not postgres.binaries():
            targets.append(Target(postgres.ABSENT, None, 0))
            continue
        with ExitStack() as stack:
            url = stack.enter_context(postgres.Cluster()).new_database() if name == "PostgreSQL" else ""
            installation = Installation(
                Path(stack.enter_context(TemporaryDirectory())), url, SATZWERK_LOG_LEVEL="ERROR"
            )
            targets += measure(name, installation, options.seconds, options.together)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
