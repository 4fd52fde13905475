"""Files that mean something only together: shares of a document, brat's pairs, a whole project."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import PurePosixPath
from typing import Any

from annotator.formats.checks import MAX_LABELS, MAX_NAME, FormatError, decode
from annotator.formats.corpora.tools import brat
from annotator.formats.corpora.tools.drafts import Draft, summed, warn_of
from annotator.formats.corpora.tools.settling import Plan
from annotator.formats.corpora.uima import inception
from annotator.formats.losses import Losses
from annotator.formats.merging import merge
from annotator.formats.options import Options
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme, infer_scheme
from segmenters.translation import gettext as _

BRAT = "brat"


@dataclass
class FileResult:
    """What one file gave. The messages do not repeat its name."""

    name: str  # in a zip: "study.zip/folder/file.txt"
    format: str = ""  # empty if it was skipped or could not be read
    records: list[Record] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    sample: bytes = b""  # words by which to choose an encoding, if the file leaves that open
    scheme: Scheme = field(default_factory=dict)  # what the file says of its layers, beyond their marks
    # These are empty again when a caller sees the result.
    drafts: list[Draft] = field(default_factory=list)
    about_others: dict[str, Any] = field(default_factory=dict)  # JSON that describes the files beside it
    data: bytes = b""  # of a .txt or .ann


@contextmanager
def _faults_of(result: FileResult) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        result.error, result.format, result.records, result.drafts = str(error), "", [], []


def _identity(record: Record) -> bytes:
    return blake2b(f"{record.name}\0{record.text}".encode(errors="surrogatepass"), digest_size=16).digest()


def _folder(result: FileResult) -> str:
    return result.name[: result.name.rfind("/") + 1]


class Gathering:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.held: list[FileResult] = []
        self.standoffs: dict[str, list[FileResult]] = defaultdict(list)  # by path without the suffix
        self.projects: dict[str, FileResult] = {}  # by folder
        self.keys: list[FileResult] = []  # of our own exports for brat

    def add(self, result: FileResult) -> Iterator[FileResult]:
        """Gives the result back at once, unless it has to wait for others. An .ann comes before its .txt."""
        stem, _dot, suffix = result.name.rpartition(".")
        if result.format == BRAT and not result.about_others:
            self.standoffs[stem].append(result)
        elif suffix.lower() == "txt" and self.standoffs.get(stem):
            self._pair(self.standoffs[stem].pop(0), result)
            return
        else:
            result.data = b""
        if inception.recognises(result.about_others):
            self.projects[_folder(result)] = result
        elif result.about_others:
            self.keys.append(result)
        shares = any(record.sheets or not record.text for record in result.records)
        if shares or result.drafts or result.about_others or result.format == BRAT or self._is_source(result):
            self.held.append(result)
        else:
            yield result

    def _is_source(self, result: FileResult) -> bool:
        return (
            _folder(result).endswith("source/") and _folder(result).removesuffix("source/") in self.projects
        )

    def _pair(self, standoff: FileResult, text: FileResult) -> None:
        with _faults_of(standoff):
            if text.error and not text.data:
                raise FormatError(text.error)
            marks, source = (
                decode(file.data, self.options.encoding) if file.data else "" for file in (standoff, text)
            )
            standoff.drafts = [
                brat.read(marks, source, PurePosixPath(text.name).stem, standoff.warnings.append)
            ]
        standoff.data, standoff.sample = b"", text.sample

    def finish(self) -> list[FileResult]:
        """The results that waited, with each document whole in the first of them. Coding tables come last."""
        self._name_brat_authors()
        self._apply_projects()
        plan = Plan([draft for result in self.held for draft in result.drafts], self.options)
        documents: dict[bytes, tuple[list[Record], int]] = {}  # where each one is, as they may lie on disk
        for result in self.held:
            losses: Losses = Counter()
            with _faults_of(result):
                result.records += [plan.record(one, losses, result.warnings.append) for one in result.drafts]
                warn_of(losses, result.warnings.append)
            firsts = result.records[:0]
            for record in result.records:
                if (key := _identity(record)) in documents:
                    holder, at = documents[key]
                    merge(first := holder[at], record, result.warnings.append)
                    holder[at] = first
                else:
                    documents[key] = firsts, len(firsts)
                    firsts.append(record)
            result.records, result.drafts = firsts, []
        for root, project in self.projects.items():
            self._unite(root, project)
            with _faults_of(project):
                if project.error:  # without its states, nobody knows what was finished
                    raise FormatError(project.error)
                self._add_tag_sets(project, plan)
        for result in self.held:
            result.about_others, result.data, result.warnings = {}, b"", summed(result.warnings)
        return sorted(self.held, key=lambda result: any(not record.text for record in result.records))

    def _name_brat_authors(self) -> None:
        for alone in (result for waiting in self.standoffs.values() for result in waiting):
            alone.format, alone.error = "", _("brat's marks need the .txt file of the same name beside them")
        others = []
        for result in (result for result in self.held if result.format == BRAT and result.drafts):
            [draft] = result.drafts
            keys = (key for key in self.keys if result.name.startswith(_folder(key)))
            with _faults_of(result):
                if not any(
                    brat.restore(draft, result.name.removeprefix(_folder(k)), k.about_others) for k in keys
                ):
                    others.append((result.name, draft, result.warnings.append))
        brat.assign_authors(others, self.options)

    def _apply_projects(self) -> None:
        files = defaultdict(list)
        for result in self.held:
            if result.drafts and (place := inception.place_of(result.name, set(self.projects))):
                inception.assign(result.drafts[0], place)
                files[place.root].append((place, result.drafts[0]))
        # A source file gives only a document that nobody opened. Its text may differ from the annotated one.
        opened = {f"{root}source/{place.document}" for root in files for place, _draft in files[root]}
        self.held = [result for result in self.held if result.name not in opened]
        for root, project in self.projects.items():
            with _faults_of(project):
                inception.apply(project.about_others, files[root], self.options, project.warnings.append)

    def _unite(self, root: str, project: FileResult) -> None:
        """To its users a project is one thing, and the names of its files mean nothing."""
        members = [one for one in self.held if one.format and inception.place_of(one.name, {root})]
        members = [one for one in members if one.name.startswith(root)]
        project.records = [record for member in members for record in member.records]
        project.warnings += [warning for member in members for warning in member.warnings]
        project.name = root.removesuffix("/") or project.name
        united = set(map(id, members))
        self.held = [result for result in self.held if id(result) not in united]

    def _add_tag_sets(self, project: FileResult, plan: Plan) -> None:
        project.scheme = scheme = infer_scheme(project.records)
        for layer, title, tags in inception.tag_sets(project.about_others):
            if spec := scheme.get(plan.names.get(layer, "")):
                labels = {tag.name: tag for tag in tags if len(tag.name) <= MAX_NAME}
                labels |= {label.name: label for label in spec.labels if label.name not in labels}
                spec.labels = list(labels.values()) if len(labels) <= MAX_LABELS else spec.labels
                spec.title = title if spec.name == layer.name else ""
