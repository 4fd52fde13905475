"""What the benchmarks share: the corpora folder, tables, targets, and the summary that ends each run."""

import argparse
import os
import platform
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


def argument_parser(description: str | None, corpora: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="exit non-zero if a target is missed")
    if corpora:
        parser.add_argument("--corpora", help="the folder of the public corpora (default: $SATZWERK_CORPORA)")
    return parser


def corpora_folder(part: str, given: str | None = None) -> Path:
    """A file or folder among the public corpora. Exits with a message where it is absent."""
    root = given or os.environ.get("SATZWERK_CORPORA")
    if not root:
        sys.exit("Name the folder of the public corpora with --corpora or $SATZWERK_CORPORA.")
    if not (path := Path(root) / part).exists():
        sys.exit(f"{path} does not exist. The docs say how to get the corpus.")
    return path


@dataclass(frozen=True)
class Target:
    """A figure and the goal that it must reach. None was not measured, and counts as missed."""

    name: str
    measured: float | None
    goal: float
    at_most: bool = False
    digits: int = 2

    @property
    def met(self) -> bool:
        if self.measured is None:
            return False
        return self.measured <= self.goal if self.at_most else self.measured >= self.goal

    def row(self) -> list[str]:
        measured = "not measured" if self.measured is None else f"{self.measured:.{self.digits}f}"
        goal = f"{'at most' if self.at_most else 'at least'} {self.goal:.{self.digits}f}"
        return [self.name, measured, goal, "met" if self.met else "MISSED"]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, so that it can go into the docs as it is."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |")
    sys.stdout.flush()


def summarise(targets: Sequence[Target], check: bool) -> int:
    """Print the targets, last of all, and return the exit code."""
    print_table("Summary", ["Target", "Measured", "Goal", "Result"], [target.row() for target in targets])
    met = sum(target.met for target in targets)
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"\n{met} of {len(targets)} targets met ({machine}).")
    return int(check and met < len(targets))
