from argparse import ArgumentParser
from typing import Any

from annotator.core import commands
from annotator.formats.corpora import jsonl
from annotator.formats.reading import read_paths
from annotator.learning.management import label_commands
from segmenters.labels.loading import open_model
from segmenters.labels.target import boundaries_of
from segmenters.text.record import Record


class Command(commands.Command):
    help = "Write corpus lines with a model's labels, on the input's sentences where it has them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of files")
        parser.add_argument(
            "--model", metavar="M", required=True, help="a model's name, or a folder that `train` wrote"
        )
        parser.add_argument("--scheme", metavar="FILE", help="a file or preset that sets the layer's scope")

    def handle(self, *args: Any, **options: Any) -> None:
        classifier = label_commands.load_classifier(open_model(options["model"]), options)
        target = classifier.target
        for record in label_commands.with_warnings(
            read_paths(options["paths"], self.warn), target, self.warn
        ):
            # Of the input's labels only those stay that set the scope, without which the new ones mean less.
            kept = {layer: marks for layer, marks in record.labels.items() if layer == target.scope_layer}
            labelled = Record(record.name, record.text, record.meta, boundaries_of(record), kept)
            labelled.labels[target.layer] = classifier.marks(labelled)
            self.stdout.write(jsonl.write(labelled))
