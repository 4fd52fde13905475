from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annotator.core import commands
from annotator.exchange.imports.files import import_results, read_all
from annotator.exchange.releases.package import is_unpacked
from annotator.formats import scheme_json
from annotator.formats.checks import clean_name
from annotator.formats.options import Options
from annotator.formats.reading import files_in
from annotator.projects.access import operator
from annotator.projects.models import Project
from annotator.projects.services import create_project


class Command(commands.DatabaseCommand):
    help = "Import files, folders or a release. Creates any missing project, layer, label or annotator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("paths", metavar="PATH", nargs="+")
        parser.add_argument(
            "--scheme", help=f"a file of label layers, or one of: {', '.join(scheme_json.PRESETS)}"
        )
        parser.add_argument("--layer", default="", help="the layer for spans whose file names none")
        parser.add_argument(
            "--sentence-ends", action="store_true", help="read other tools' spans as sentences"
        )
        parser.add_argument(
            "--encoding", default="", help="of files that are not Unicode, such as cp1250; default: cp1252"
        )
        parser.add_argument(
            "--keep-everything",
            action="store_true",
            help="leave a PDF's page numbers, running heads and footnotes where they are",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        scheme = scheme_json.load(options["scheme"]) if options["scheme"] else None
        reading = Options.from_json(
            {
                "span_layer": options["layer"],
                "spans_are_sentence_ends": options["sentence_ends"],
                "encoding": options["encoding"],
                "keep_everything": options["keep_everything"],
            }
        )
        files = [
            file
            for path in map(Path, options["paths"])
            for file in ([path] if is_unpacked(path) else files_in([path], self.warn))
        ]
        name = clean_name(options["project"], "A project's name")
        existing = Project.objects.filter(name=name).first()
        project = existing or create_project(None, name)
        failed = 0
        for outcome in import_results(operator(project), read_all(files, reading), scheme):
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
