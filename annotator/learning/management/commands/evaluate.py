from argparse import ArgumentParser
from typing import Any

import segmenters
from annotator.core import commands
from annotator.learning.management import command_line, label_commands
from segmenters.scoring.boundaries import by_type, score_documents
from segmenters.sentences.methods import DEFAULT_MODEL
from segmenters.store.loading import open_model


class Command(commands.Command):
    help = "Score a model against gold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        command_line.add_input_options(parser)
        parser.add_argument(
            "--model",
            metavar="M",
            default=DEFAULT_MODEL,
            help="a model's name, or a folder that `train` wrote",
        )
        parser.add_argument("--layer", metavar="L", help="for --model llm: the layer of the scheme to code")
        command_line.add_setting_options(parser)
        command_line.add_report_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if label_commands.is_label_model(options["model"]):
            self.stdout.write(label_commands.evaluate(options, self.warn))
            return
        command_line.check_sentence_format(options)
        model = open_model(options["model"])
        segmenter = segmenters.load(model)
        records = command_line.read_gold(options, self.warn)
        command_line.warn_if_seen(model.card, records, self.warn)
        with command_line.progress_bar("Evaluating") as progress:
            scores = score_documents(segmenter, records, options["tolerance"], progress)
        table = {options["model"]: by_type(records, scores)}
        self.stdout.write(command_line.score_report(table, "model", options["format"]))
