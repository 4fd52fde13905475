from argparse import ArgumentParser
from typing import Any

import segmenters
from annotator.core import commands
from annotator.formats.corpora import jsonl
from annotator.formats.reading import read_paths
from segmenters.sentences.suggesting import suggest
from segmenters.text.record import Record
from segmenters.text.words import Words


class Command(commands.Command):
    help = "Split documents into sentences. Marks in the input are ignored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of files")
        parser.add_argument("--model", metavar="M", help="a model's name, or a folder that `train` wrote")
        parser.add_argument(
            "--format", choices=["text", "jsonl"], default="text", help="one sentence a line, or corpus lines"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        segmenter = segmenters.load(options["model"])
        for record in read_paths(options["paths"], self.warn):
            boundaries = suggest(segmenter, record)
            if options["format"] == "jsonl":
                self.stdout.write(jsonl.write(Record(record.name, record.text, record.meta, boundaries)))
                continue
            words = Words(record.text)
            for start, end in words.sentences(words.gaps(boundaries)):
                self.stdout.write(" ".join(record.text[start:end].split()))
