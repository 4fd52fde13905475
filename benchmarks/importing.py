"""`import_corpus` on many short documents, while a class saves marks through the real server."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import json
import os
import pty
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, NamedTuple

import psutil

from benchmarks.load import Client, drive
from benchmarks.reporting import Target, argument_parser, print_table, summarise
from tests.operations import postgres
from tests.operations.installation import Installation
from tests.operations.seed import record
from tests.server import command

CODED, CLASS_SIZE, PAUSE_SECONDS, SENTENCES, KILLED_AT = 2000, 10, 1, 8, 60


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    off: float  # the most by which the shown percentage differed from the share of the CPU time


def line(number: int, coded: bool) -> str:
    one = record(f"{number:06}", SENTENCES)
    sentences = one.pop("sentences")
    one["meta"] = {
        "court": f"Court {number % 7}",
        "year": 1950 + number % 70,
        "file_number": f"1 BvR {number}",
    }
    if coded:
        joined = [[0, sentences[1][1]], *sentences[2:]]
        one["annotators"] = {
            "a": {"sentences": sentences},
            "b": {"sentences": sentences if number % 4 else joined},
        }
    return json.dumps(one) + "\n"


def run(installation: Installation, project: str, path: Path, kill_at: int | None) -> Cost:
    """In a terminal, where the command shows its progress. Start-up is included."""
    ours, theirs = pty.openpty()
    began, shown = monotonic(), []
    arguments = command("import_corpus", project, path)
    process = subprocess.Popen(
        arguments, env=installation.variables(), stdout=subprocess.DEVNULL, stderr=theirs
    )
    os.close(theirs)
    with suppress(OSError):  # the terminal's other end is closed
        while told := os.read(ours, 65536):
            for percent in map(int, re.findall(rb"(\d+)%", told)[-1:]):
                shown.append((percent, sum(psutil.Process(process.pid).cpu_times()[:2])))
                if kill_at and percent >= kill_at:
                    os.kill(process.pid, 9)
    os.close(ours)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode and not kill_at:
        sys.exit(f"import_corpus failed with the code {process.returncode}.")
    first, (last_percent, last) = shown[0][1], shown[-1]
    off = max(abs(percent - last_percent * (cpu - first) / (last - first)) for percent, cpu in shown)
    return Cost(monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, off)


def measure(name: str, installation: Installation, folder: Path, size: int) -> Iterator[Target]:
    for stem, count in (("coded", CODED), ("tenth", size // 10), ("all", size)):
        with (folder / f"{stem}.jsonl").open("w") as file:
            file.writelines(line(number, stem == "coded") for number in range(count))
    steps: list[tuple[str, str, str, int | None, int | None]] = [
        (f"{CODED} with two sheets each", "Coded", "coded.jsonl", None, CODED),
        (f"{size // 10} with metadata", "Tenth", "tenth.jsonl", None, size // 10),
        (f"{size} with metadata", "All", "all.jsonl", None, size),
        (f"{size // 10}, killed at {KILLED_AT}%", "Killed", "tenth.jsonl", KILLED_AT, None),
        ("The same command again", "Killed", "tenth.jsonl", None, size // 10),
    ]
    rows: list[list[Any]] = []
    costs, waits, failures = [], [], 0
    with installation.seed(CLASS_SIZE).server() as server, ThreadPoolExecutor() as pool:
        clients = [Client(server.port, **person) for person in installation.cast["annotators"]]
        drive(server, clients, 2, PAUSE_SECONDS)
        idle = drive(server, clients, 5, PAUSE_SECONDS)
        rows.append(["No import", "", "", "", "", "", len(idle.seconds), f"{1000 * max(idle.seconds):.0f}"])
        for title, project, path, kill_at, expected in steps:
            work, seconds = pool.submit(run, installation, project, folder / path, kill_at), []
            while not work.done():
                tally = drive(server, clients, 2, PAUSE_SECONDS)
                seconds += tally.seconds
                failures += tally.errors
            [(stored,)] = installation.sql(
                "SELECT count(*) FROM documents_document JOIN projects_project AS project"
                f" ON project.id = project_id WHERE project.name = '{project}'"
            )
            failures += expected not in (None, stored)
            costs.append(cost := work.result())
            waits.append(1000 * max(seconds))
            times = [
                f"{cost.seconds:.1f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.megabytes:.0f}",
                f"{cost.off:.0f}",
            ]
            rows.append([title, stored, *times, len(seconds), f"{waits[-1]:.0f}"])
            print(name, *rows[-1], sep=" | ", file=sys.stderr, flush=True)
    header = [
        "Import",
        "Stored",
        "Seconds",
        "CPU seconds",
        "Peak MB",
        "Progress off by",
        "Saves",
        "Slowest ms",
    ]
    print_table(name, header, rows)
    yield Target(f"{name}: seconds for {CODED} with sheets", costs[0].seconds, 10, at_most=True, digits=1)
    yield Target(f"{name}: slowest save, ms", max(waits), 500, at_most=True, digits=0)
    yield Target(
        f"{name}: tenfold, times the memory", costs[2].megabytes / costs[1].megabytes, 1.5, at_most=True
    )
    yield Target(f"{name}: failed saves and wrong counts", failures, 0, at_most=True, digits=0)


def main() -> int:
    parser = argument_parser(__doc__, corpora=False)
    parser.add_argument("--database", choices=["SQLite", "PostgreSQL"], help="only this one")
    parser.add_argument("--documents", type=int, default=100_000)
    options = parser.parse_args()
    targets: list[Target] = []
    for name in [options.database] if options.database else ["SQLite", "PostgreSQL"]:
        if name == "PostgreSQL" and not postgres.binaries():
            targets.append(Target(postgres.ABSENT, None, 0))
            continue
        with ExitStack() as stack:
            url = stack.enter_context(postgres.Cluster()).new_database() if name == "PostgreSQL" else ""
            data, files = (Path(stack.enter_context(TemporaryDirectory())) for _ in range(2))
            installation = Installation(data, url, SATZWERK_LOG_LEVEL="ERROR")
            targets += measure(name, installation, files, options.documents)
    return summarise(targets, options.check)


if __name__ == "__main__":
    sys.exit(main())
