from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annotator.core import commands
from annotator.formats.options import Options
from annotator.formats.reading import read_path
from annotator.projects.access import operator_of
from annotator.study import corrections


class Command(commands.DatabaseCommand):
    help = "Replace a document's text by a file's, and move all marks. Lists those whose words are gone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("document", metavar="DOCUMENT")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="only list the marks that would go")
        parser.add_argument("--force", action="store_true", help="even if most of the text is replaced")
        parser.add_argument("--encoding", default="", help="of a file that is not Unicode; default: cp1252")

    def handle(self, *args: Any, **options: Any) -> None:
        manager = operator_of(options["project"])
        if (document := manager.project.documents.filter(name=options["document"]).first()) is None:
            raise CommandError(f'The project has no document "{options["document"]}".')
        records = read_path(options["file"], self.warn, Options(encoding=options["encoding"]))
        if len(records) != 1:
            raise CommandError(f"The file must hold one text, and holds {len(records)}.")
        made = corrections.draft(manager, document, records[0].text)
        lost = corrections.losses(made)
        for loss in lost:
            words = " ".join("{before}[{hit}]{after}".format(**loss.excerpt).split())
            what = "loses its supporting words" if loss.stays else "is lost, as its words are gone"
            self.stdout.write(f"{loss.layer.name}: {loss.label} {what}: {words} ({', '.join(loss.holders)})")
        if lost and made.looks_like_another_text and not options["force"]:
            raise CommandError("Most of the text would be replaced. If this is the right file, add --force.")
        if not options["dry_run"]:
            corrections.correct(manager, made, len(lost))
        outcome = "nothing was changed" if options["dry_run"] or not made.moves.differences else "corrected"
        counts = f"differences: {len(made.moves.differences)}, marks whose words are gone: {len(lost)}"
        self.stdout.write(f"{document}: {outcome} ({counts})")
