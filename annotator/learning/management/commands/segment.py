import re
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

import segmenters
from annotator.core import commands
from annotator.formats.corpora import jsonl
from annotator.formats.reading import read_paths
from segmenters.sentences.cores import suggest_all
from segmenters.sentences.languages import LANGUAGES, code_of
from segmenters.store.folders import Model
from segmenters.store.loading import open_model
from segmenters.text.record import Record
from segmenters.text.words import Words

_KNOWN = ", ".join(LANGUAGES)
_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_]\w+)*")


class Command(commands.Command):
    help = "Split documents into sentences. Marks in the input are ignored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of files")
        parser.add_argument("--model", metavar="M", help="a model's name, or a folder that `train` wrote")
        parser.add_argument(
            "--language",
            metavar="CODE",
            help=f"one of {_KNOWN} (default: meta.language, else the text's own)",
        )
        parser.add_argument(
            "--format", choices=["text", "jsonl"], default="text", help="one sentence a line, or corpus lines"
        )

    def check_language(self, language: str, model: Model) -> None:
        if not (code_of(language) or _LANGUAGE_CODE.fullmatch(language)):
            raise CommandError(f'"{language}" is not the code of a language. Use one of {_KNOWN}.')
        segmenter = segmenters.load(model)
        if segmenter.for_language(language) is segmenter:
            self.warn("This model reads every language alike, so --language changes nothing.")
        elif not code_of(language):
            self.warn(f'The model knows {_KNOWN}, but not "{language}". It goes by each text itself.')

    def handle(self, *args: Any, **options: Any) -> None:
        model, language = open_model(options["model"]), options["language"]
        if language is not None:
            self.check_language(language, model)
        for record, boundaries in suggest_all(model, read_paths(options["paths"], self.warn), language):
            if options["format"] == "jsonl":
                self.stdout.write(jsonl.write(Record(record.name, record.text, record.meta, boundaries)))
                continue
            words = Words(record.text)
            for start, end in words.sentences(words.gaps(boundaries)):
                self.stdout.write(" ".join(record.text[start:end].split()))
