from argparse import ArgumentParser
from typing import Any

import segmenters
from annotator.core import commands
from annotator.formats.reading import read_paths
from annotator.learning.management import command_line, label_commands
from segmenters.store import folders, registry
from segmenters.training import choose_method


class Command(commands.Command):
    help = "Train a model on gold and write it to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        command_line.add_input_options(parser)
        parser.add_argument("--method", metavar="NAME", help="default: the best one installed for the layer")
        parser.add_argument(
            "--output", metavar="DIR", required=True, help="a model already there is replaced"
        )
        parser.add_argument("--start", metavar="M", help="a model to fine-tune")
        parser.add_argument(
            "--hold-out",
            type=float,
            default=0.0,
            metavar="SHARE",
            help="keep this share of the documents out of training, for the sentence scores on the card",
        )
        command_line.add_training_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        folders.check_destination(options["output"])
        if label_commands.handles(options["layer"]):
            self.stdout.write(label_commands.train(options, self.warn))
            return
        method = choose_method(options["method"], start=options["start"])
        registry.require(method, to_train=True)
        [settings] = command_line.settings_for([method], options)
        if method.learns and method.needs_gold:
            records = command_line.read_gold(options, self.warn)
        else:
            records = list(read_paths(options["paths"], self.warn))
        with command_line.progress_bar(f"Training {method.name}") as progress:
            model = segmenters.train(
                records,
                method.name,
                settings,
                seed=options["seed"],
                progress=progress,
                start=options["start"],
                hold_out=options["hold_out"],
            )
        segmenters.save(model, options["output"])
        documents = model.card.data["documents"]
        source = (
            f"trained on {documents} document{'s' * (documents != 1)}" if documents else "with its settings"
        )
        self.stdout.write(f"Wrote {method.name}, {source}, to {options['output']}")
        if (held := model.card.scores.get("held_out")) and held["strict_f1"] is not None:
            self.stdout.write(f"Strict F1 on the documents held out: {100 * held['strict_f1']:.2f}")
