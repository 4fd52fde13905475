"""Time and memory of `import_corpus` and `export_corpus` on the thesis corpus, once and ten times over."""

import sys
from pathlib import Path

if not __package__:  # run as a script, segmenters.py beside it would hide the package of that name
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import os
import subprocess
import tempfile
import time
from typing import NamedTuple

from benchmarks.reporting import Target, argument_parser, corpora_folder, print_table, summarise

COPIES = 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(data: Path, *arguments: str | Path) -> Cost:
    """The whole command, start-up included, in a process of its own."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "annotator.cli", *map(str, arguments)],
        env={**os.environ, "SATZWERK_DATA": str(data), "DATABASE_URL": ""},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{arguments[0]} failed with the code {process.returncode}.")
    peak = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


def measure(files: list[Path], copies: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").mkdir()
        for copy in range(copies):
            for file in files:
                (folder / "in" / f"{file.stem}-{copy}.json").symlink_to(file.resolve())
        output = folder / "corpus.jsonl"
        costs = {
            "import": run(folder / "data", "import_corpus", "Thesis", folder / "in"),
            "export": run(folder / "data", "export_corpus", "Thesis", "--output", output),
            "export as XLSX": run(folder / "data", "export_corpus", "Thesis", "--format", "xlsx"),
        }
        with output.open("rb") as lines:
            if (exported := sum(1 for _ in lines)) != copies * len(files):
                sys.exit(f"{exported} of {copies * len(files)} documents were exported.")
        return costs


def main() -> int:
    arguments = argument_parser(__doc__).parse_args()
    files = sorted(corpora_folder("german-legal-sentences", arguments.corpora).glob("*/*.json"))
    costs = {copies: measure(files, copies) for copies in (1, COPIES)}
    print_table(
        "Import and export",
        ["Command", "Documents", "Seconds", "CPU seconds", "Peak MB"],
        (
            [
                command,
                copies * len(files),
                f"{cost.seconds:.1f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.megabytes:.0f}",
            ]
            for copies, found in costs.items()
            for command, cost in found.items()
        ),
    )
    targets = []
    for found in costs.values():
        ratio = found["export as XLSX"].cpu_seconds / found["export"].cpu_seconds
        times = "" if found is costs[1] else ", tenfold"
        targets.append(
            Target(f"XLSX{times}: CPU time as a multiple of JSONL's", ratio, 3, at_most=True, digits=1)
        )
    for command, once in costs[1].items():
        many = costs[COPIES][command]
        targets += [
            Target(f"{command}: seconds", once.seconds, 10, at_most=True, digits=1),
            Target(
                f"{command}, tenfold: times as long", many.seconds / once.seconds, 12, at_most=True, digits=1
            ),
            Target(f"{command}, tenfold: MB", many.megabytes, 500, at_most=True, digits=0),
        ]
    return summarise(targets, arguments.check)


if __name__ == "__main__":
    sys.exit(main())
