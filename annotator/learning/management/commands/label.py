from argparse import ArgumentParser
from typing import Any

from annotator.core import commands
from annotator.formats.corpora import jsonl
from annotator.learning.management import command_line, label_commands


class Command(commands.Command):
    help = (
        "Write corpus lines with a model's spans, answers, or labels on the input's sentences if it has any."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of files")
        parser.add_argument(
            "--model", metavar="M", required=True, help="a model's name, or a folder that `train` wrote"
        )
        parser.add_argument("--scheme", metavar="FILE", help="a file or preset that sets the layer's scope")
        parser.add_argument("--layer", metavar="L", help="for --model llm: the layer of the scheme to code")
        command_line.add_setting_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        for record in label_commands.label(options, self.warn):
            self.stdout.write(jsonl.write(record))
