"""Where a file differs from what the project holds, for the preview."""

from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.id_sets import in_parts
from annotator.documents.metadata import differs
from annotator.exchange.imports.authorship import ModelResult
from annotator.exchange.imports.layers import open_to_models
from annotator.exchange.imports.storing import PART_DOCUMENTS, File, Import
from annotator.formats.reading import FileResult
from annotator.kinds.definition import LINK
from annotator.projects.access import operator
from annotator.projects.layers import layers_by_name
from annotator.projects.models import Project
from segmenters.text.scheme import Scheme

_EXAMPLES = 10


class Conflicts:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.names = set(project.documents.values_list("name", flat=True))
        self.layers = {name: layer.definition() for name, layer in layers_by_name(project).items()}

    def of(self, result: FileResult) -> tuple[str | None, list[str]]:
        """Why the import would refuse this file, or else what it would change."""
        of_models = isinstance(result, ModelResult)
        scheme = open_to_models(self.project, result.scheme) if of_models else result.scheme
        work = Import(
            operator(self.project), [File(result.name, result.records)], scheme, of_models=of_models
        )
        meets_documents = any(one.name in self.names for one in result.records)
        meets_form = any(spec.fields for name, spec in work.inferred.items() if name in self.layers)
        try:
            if meets_documents or meets_form or of_models:
                work.check()
        except Refused as error:
            return str(error), []
        return None, [*self._new_labels(work.inferred), *(self._metadata(result) if meets_documents else ())]

    def _new_labels(self, used: Scheme) -> Iterator[str]:
        for name in sorted(used.keys() & self.layers.keys()):
            new = {label.name for label in used[name].labels} - self.layers[name].by_name().keys()
            new |= {label.name for label in used[name].links} - self.layers[name].by_name(LINK).keys()
            if new:
                message = _('labels that will be added to the layer "{layer}": {count} ({names})')
                yield message.format(layer=name, count=len(new), names=", ".join(sorted(new)[:_EXAMPLES]))

    def _metadata(self, result: FileResult) -> Iterator[str]:
        replaced: Counter[str] = Counter()
        for part in in_parts(((one.name, one.meta) for one in result.records), PART_DOCUMENTS):
            given = dict(part)
            for name, old in self.project.documents.filter(name__in=given).values_list("name", "meta"):
                replaced.update(
                    key for key, new in given[name].items() if key in old and differs(old[key], new)
                )
        if replaced:
            keys = ", ".join(f"{key}: {count}" for key, count in replaced.most_common(_EXAMPLES))
            message = _("values of metadata that will replace the project's: {count} ({names})")
            yield message.format(count=replaced.total(), names=keys)
