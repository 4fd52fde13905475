"""A run's marks for people: in the text, and as a file. Both go through the gate."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal, reveal_document
from annotator.annotation.state import describe_units
from annotator.core.errors import Conflict
from annotator.documents.models import Document
from annotator.documents.texts import bare_record, batches, sources_of, words_of
from annotator.formats.writing import FORMATS
from annotator.kinds.marks import as_gold, sent
from annotator.kinds.units import Units
from annotator.learning.applying.sheets import outputs_of
from annotator.learning.models import Run
from annotator.projects.layers import describe_labels, scheme_of
from annotator.projects.models import OVERSEERS, Member
from segmenters.text.record import Record

EXPORT_FORMATS = ("jsonl", "documents", "csv")


def runs_of(member: Member) -> QuerySet[Run]:
    return Run.objects.filter(layer__project=member.project).select_related("layer", "job")


def run_to_read(member: Member, document: Document, run: Run) -> dict[str, Any]:
    """What the reader needs to draw a run's sheet."""
    reveal_document(member, document)
    if (output := outputs_of(run, [document]).get(document.pk)) is None:
        raise Conflict(_("This run has no sheet for this document."), "not_run")
    marks, (boundaries, scope) = [one.mark for one in output.marks], output.pinned
    units = None if boundaries is None else Units.of(words_of(document), boundaries)
    return {
        "kind": run.layer.kind,
        "labels": describe_labels(run.layer),
        "marks": sent(marks),
        "sentences": units and describe_units(units, scope),
    }


def records_of(run: Run, documents: QuerySet[Document], with_scope: bool = False) -> Iterator[Record]:
    layer = run.layer.definition()
    for batch in batches(documents.iterator()):
        outputs, sources = outputs_of(run, batch), sources_of(batch)
        for document in (one for one in batch if one.pk in outputs and one.pk in sources):
            record, output = bare_record(document, sources[document.pk]), outputs[document.pk]
            record.boundaries = output.pinned.boundaries
            run.layer.plugin.records.write_gold(
                layer, record, [as_gold(one.mark, "") for one in output.marks]
            )
            record.provenance = {}  # only gold has one
            if with_scope and (label := run.layer.scope) and output.pinned.scope is not None:
                name = label.layer.labels.filter(pk__in=label.stands_for())[0].name
                record.labels[label.layer.name] = [(*span, name) for span in output.pinned.scope]
            yield record


def export_run(member: Member, run: Run, format_name: str) -> Iterator[bytes]:
    """The marks stand where gold's would, as the command `label` writes them. A refusal comes first."""
    member.require(*OVERSEERS)
    read = run.sheets.values_list("document", flat=True)
    documents = reveal(member, read).documents.filter(pk__in=read)
    if not documents.exists():
        raise Conflict(_("This run has no sheets to export."), "not_run")
    scheme = scheme_of(member.project)
    if not run.layer.scope:
        scheme = {name: layer for name, layer in scheme.items() if name == run.layer.name}
    return FORMATS[format_name].write(records_of(run, documents), scheme)
