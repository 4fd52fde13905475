from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annotator.core import commands
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.imports.progress import Meter
from annotator.exchange.releases.package import is_unpacked
from annotator.formats import scheme_json
from annotator.formats.checks import clean_name
from annotator.formats.options import BLANKS, MARKS_AS, ROLES, WHOSE, Options
from annotator.formats.reading import files_in, is_standoff
from annotator.projects.access import operator
from annotator.projects.layers import scheme_of
from annotator.projects.models import Project
from annotator.projects.services import create_project

_SAME_NAME = (
    "encoding",
    "keep_everything",
    "marks_as",
    "blank",
    "keep_sentences",
    "unfinished",
    "text_key",
    "whose",
    "author",
)


class Command(commands.DatabaseCommand):
    help = "Import files, folders or a release. Creates any missing project, layer, label or annotator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paths", metavar="PATH", nargs="+")
        parser.add_argument(
            "--scheme", help=f"a file of label layers, or one of: {', '.join(scheme_json.PRESETS)}"
        )
        parser.add_argument(
            "--whose",
            choices=WHOSE,
            help="whose marks these are; a model's become a run. Default: as the file has it",
        )
        parser.add_argument("--author", default="", help="the person or model, where the file names none")
        parser.add_argument("--layer", default="", help="the layer for spans whose file names none")
        parser.add_argument(
            "--sentence-ends", action="store_true", help="read other tools' spans as sentences"
        )
        parser.add_argument(
            "--marks-as",
            choices=MARKS_AS,
            help="what other tools' marks are; default: labels if all of a layer's are whole sentences",
        )
        parser.add_argument(
            "--blank",
            choices=BLANKS,
            help='whether a document that someone left without a mark says "none here" or is missing data',
        )
        parser.add_argument(
            "--keep-sentences", action="store_true", help="take another tool's sentences as people's work"
        )
        parser.add_argument(
            "--unfinished", action="store_true", help="also take what INCEpTION lists as in progress"
        )
        parser.add_argument("--text-key", default="", help="where a Label Studio task has its text")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="HEADER=ROLE",
            help=f"once for each column of a table that is to be read; the roles: {', '.join(ROLES)}",
        )
        parser.add_argument(
            "--encoding", default="", help="of files that are not Unicode, such as cp1250; default: cp1252"
        )
        parser.add_argument(
            "--keep-everything",
            action="store_true",
            help="leave a PDF's page numbers, running heads and footnotes where they are",
        )

    def show_progress(self, fraction: float, _message: str) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"\r{fraction:4.0%}", str, ending="")
            self.stderr.flush()

    def clear_progress(self) -> None:
        if self.stderr.isatty():
            self.stderr.write("\r    \r", str, ending="")
            self.stderr.flush()

    def handle(self, *args: Any, **options: Any) -> None:
        scheme = scheme_json.load(options["scheme"]) if options["scheme"] else None
        reading = Options.from_json(
            {
                "span_layer": options["layer"],
                "spans_are_sentence_ends": options["sentence_ends"],
                "columns": {
                    given.rpartition("=")[0]: given.rpartition("=")[2] for given in options["column"]
                },
                **{name: options[name] for name in _SAME_NAME},
            }
        )
        files = [
            file
            for path in map(Path, options["paths"])
            for file in ([path] if is_unpacked(path) else files_in([path], self.warn))
        ]
        files.sort(key=lambda file: not is_standoff(file.name))
        name = clean_name(options["project"], "A project's name")
        existing = Project.objects.filter(name=name).first()
        project = existing or create_project(None, name)
        reading = replace(reading, known=(scheme or {}) | scheme_of(project))
        failed = 0
        meter = Meter(self.show_progress)
        for file in filter(Path.is_file, files):
            with suppress(OSError), file.open("rb") as opened:  # reading the file reports it
                meter.add(file.as_posix(), opened)
        for outcome in import_results(operator(project), read_all(files, reading, meter), scheme, meter):
            self.clear_progress()
            for warning in outcome.warnings:
                self.warn(f"{outcome.name}: {warning}")
            if outcome.error:
                failed += 1
                self.stderr.write(f"{outcome.name}: {outcome.error}")
            elif outcome.summary:
                self.stdout.write(f"{outcome.name}: {outcome.summary}")
        if not existing and not project.documents.exists():
            project.delete()
        if failed:
            raise CommandError(
                f"{failed} {'file was' if failed == 1 else 'files were'} not imported; see above."
            )
