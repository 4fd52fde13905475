from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core import commands
from annotator.learning.management import command_line, label_commands
from segmenters.errors import SatzwerkError
from segmenters.scoring.boundaries import by_type
from segmenters.scoring.crossvalidation import crossvalidate
from segmenters.scoring.folds import DEFAULT_FOLDS, folds
from segmenters.store import registry


def _methods_and_paths(groups: list[list[str]], paths: list[str], layer: str) -> tuple[list[str], list[str]]:
    """In `--method A B PATH...` the parser cannot tell where the names end. They end at the first path."""
    known = label_commands.method_names() if label_commands.handles(layer) else registry.methods()
    names, found = [], []
    for first, *rest in groups:
        names.append(first)
        while rest and (rest[0].removeprefix(registry.TEMPLATE_PREFIX) in known or _is_typo(rest, paths)):
            names.append(rest.pop(0))
        found += rest
    if not found + paths:
        raise SatzwerkError("Name at least one PATH: a file with gold, or a folder of them.")
    return list(dict.fromkeys(names)), found + paths


def _is_typo(rest: list[str], paths: list[str]) -> bool:
    return len(rest) + len(paths) > 1 and rest[0].replace("+", "").isalnum() and not Path(rest[0]).exists()


class Command(commands.Command):
    help = "Score methods by cross-validation over documents. Folds follow meta.fold where the input has it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        command_line.add_input_options(parser, paths="*")
        parser.add_argument("--method", nargs="+", action="append", required=True, metavar="NAME")
        parser.add_argument("--folds", type=command_line.at_least(2), default=DEFAULT_FOLDS, metavar="N")
        command_line.add_training_options(parser)
        command_line.add_report_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        options["method"], options["paths"] = _methods_and_paths(
            options["method"], options["paths"], options["layer"]
        )
        if label_commands.handles(options["layer"]):
            self.stdout.write(label_commands.crossvalidate(options, self.warn))
            return
        command_line.check_sentence_format(options)
        methods = [registry.find(name) for name in options["method"]]
        for method in methods:
            registry.require(method, to_train=True)
        all_settings = command_line.settings_for(methods, options)
        records = command_line.read_gold(options, self.warn)
        dealt = folds(records, options["folds"], options["seed"])
        table = {}
        for method, settings in zip(methods, all_settings, strict=True):
            with command_line.progress_bar(f"{method.name}, {len(dealt)} folds") as progress:
                scores = crossvalidate(
                    records,
                    dealt,
                    method.name,
                    settings,
                    seed=options["seed"],
                    tolerance=options["tolerance"],
                    progress=progress,
                )
            table[method.name] = by_type(records, scores)
        self.stdout.write(command_line.score_report(table, "method", options["format"]))
