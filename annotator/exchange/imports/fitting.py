"""Holding what the files gave against the project, for the preview and for the import alike."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.documents.texts import batches, sources_of
from annotator.exchange.imports.authorship import ModelResult
from annotator.exchange.imports.layers import check_layers
from annotator.exchange.imports.people import recognise_people
from annotator.exchange.releases.package import ReleaseResult
from annotator.formats.checks import MAX_ANNOTATORS
from annotator.formats.names import NameMatcher
from annotator.formats.reading import FileResult
from annotator.projects.layers import scheme_of
from annotator.projects.models import Project
from segmenters.text.record import Record
from segmenters.text.scheme import Scheme


class Fitting:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.unstored: set[str] = set()  # names of the documents in a preview's earlier files
        self.people: dict[str, str] = {}
        self._known: tuple[Scheme, set[str]] | None = None

    def forget(self) -> None:
        """After the project has changed."""
        self._known = None

    def fit(self, result: FileResult) -> FileResult:
        if self._known is None:
            annotators = self.project.members.filter(is_annotator=True).values_list("name", flat=True)
            self._known = scheme_of(self.project), set(annotators)
        try:
            if any(not record.text for record in result.records):
                _join(self.project, result, self.unstored)
            if isinstance(result, ModelResult):
                check_layers(self._known[0], result.records)
                return result
            if any(sheet.annotator not in self._known[1] for one in result.records for sheet in one.sheets):
                result.warnings += recognise_people(self.project, result.records, self.people)
            if not isinstance(result, ReleaseResult):
                check_layers(self._known[0], result.records)
                _check_annotators(self._known[1], result.records)
        except Refused as error:
            result.error, result.records, result.format = str(error), [], ""
        return result


def fitted(project: Project, results: Iterable[FileResult]) -> Iterator[FileResult]:
    """For a preview."""
    fitting = Fitting(project)
    for result in map(fitting.fit, results):
        fitting.unstored.update(record.name for record in result.records)
        yield result


def _join(project: Project, result: FileResult, earlier: set[str]) -> None:
    """A coding table has no texts. Its rows get those of the documents that they name."""
    documents = {one.name: one for one in project.documents.only("name", "length", "project")}
    names = NameMatcher(documents.keys() | earlier)
    rows: dict[str, list[Record]] = {}
    unknown = set()
    for record in (record for record in result.records if not record.text):
        if found := names.find(record.name):
            record.name = found
            rows.setdefault(record.name, []).append(record)
        else:
            unknown.add(record.name)
    for batch in batches(documents[name] for name in rows.keys() & documents.keys()):
        sources = sources_of(batch)
        for document in batch:
            for record in rows[document.name]:
                record.text = sources[document.pk].text
    result.records = [record for record in result.records if record.text or record.name not in unknown]
    examples = ", ".join(sorted(unknown)[:5])
    if not result.records:
        message = _("the project has none of these documents ({names}); import their texts first")
        raise Refused(message.format(names=examples))
    if unknown:
        message = _("documents that the project does not have, whose rows are left out: {count} ({names})")
        result.warnings.append(message.format(count=len(unknown), names=examples))


def _check_annotators(known: set[str], records: list[Record]) -> None:
    names = {sheet.annotator for record in records for sheet in record.sheets}
    if names - known and len(names | known) > MAX_ANNOTATORS:
        message = _("the project would have {count} annotators; an import may bring it to {limit}")
        raise Refused(message.format(count=len(names | known), limit=MAX_ANNOTATORS))
    known |= names
