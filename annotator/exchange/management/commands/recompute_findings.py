import math
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotator.core.commands import Command as BaseCommand
from annotator.exchange.releases.package import files_of
from annotator.findings.output import frozen, tables
from segmenters.errors import SatzwerkError


def _agree(old: dict[str, Any], new: dict[str, Any]) -> bool:
    pairs = [(old.get(name), new[name]) for name in ("value", "low", "high", "gold_only", "model_only")]
    return all(
        one == other if None in (one, other) else math.isclose(one, other, abs_tol=1e-9)  # type: ignore[arg-type]
        for one, other in pairs
    )


class Command(BaseCommand):
    help = "Work out a release's findings again from its own files, and compare. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("release", type=Path, help="its zip, or the folder that it was unpacked into")

    def handle(self, *args: Any, release: Path, **options: Any) -> None:
        if (files := files_of(release)) is None:
            raise SatzwerkError(f"{release} is not a release.")
        ending, differing = "/" + frozen.DESCRIPTION, []
        if not (folders := sorted(name.removesuffix(ending) for name in files if name.endswith(ending))):
            raise SatzwerkError("This release holds no finding.")
        for folder in folders:
            try:
                stated, answer = frozen.recomputed(
                    files[folder + ending](), files[f"{folder}/{frozen.DATA}"]()
                )
            except (LookupError, ValueError, msgspec.DecodeError) as error:
                raise SatzwerkError(f"The files in {folder} are damaged ({error}).") from None
            self.stdout.write(f"{stated.name}\n{''.join(tables.as_csv(answer))}\n")
            rows = tables.rows_of(answer)
            if len(rows) != len(stated.rows) or not all(map(_agree, stated.rows, rows)):
                differing.append(stated.name)
        if differing:
            raise SatzwerkError(f"These differ from what the release states: {', '.join(differing)}.")
        self.stdout.write("All figures are as the release states them.")
