"""A project as records, a few documents at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from annotator.annotation.models import Pin
from annotator.annotation.queries import finished_sheets, hidden_documents, marks_of
from annotator.curation.models import Gold
from annotator.documents.models import Document, Source
from annotator.documents.texts import bare_record, batches, sources_of
from annotator.errors import Conflict
from annotator.formats.writing import FORMATS
from annotator.projects.layers import scheme_of
from annotator.projects.models import OVERSEERS, Label, Member, Project, Role
from segmenters.passages import merged
from segmenters.record import SENTENCES, PinRecord, Record, SheetRecord


def exportable(member: Member, annotators: bool) -> QuerySet[Document]:
    """Never a document on which this person is blind."""
    wanted = Q(pk__in=Gold.objects.filter(layer__project=member.project, final=True).values("document"))
    if annotators:
        wanted |= Q(pk__in=finished_sheets().filter(layer__project=member.project).values("document"))
    return member.project.documents.filter(wanted).exclude(pk__in=hidden_documents(member))


def export(
    member: Member, format_name: str, annotators: bool = False, real_names: bool = False
) -> Iterator[bytes]:
    """The file's bytes, as a stream. A refusal comes before the first of them."""
    member.require(*([Role.MANAGER] if real_names else OVERSEERS))
    documents = exportable(member, annotators)
    if not documents.exists():
        raise Conflict(
            "There is nothing to export yet. Gold is final once all sheets on a document are finished and "
            "no dispute is open."
            + ("" if annotators else " The annotators' finished sheets can be exported before."),
            "no_gold",
        )
    found = records(member.project, documents, annotators, real_names)
    return FORMATS[format_name].write(found, scheme_of(member.project))


class _Namer:
    """Gives marks their labels' names, and adds the derived labels."""

    def __init__(self, project: Project) -> None:
        labels = Label.objects.filter(layer__project=project).prefetch_related("any_of")
        self.names = {label.pk: label.name for label in labels}
        self.derived = {label.name: label.stands_for() for label in labels if label.derived}

    def __call__(self, marks: Iterable[Sequence[Any]]) -> list[Any]:
        """Sorted. Whatever follows the label in a mark, such as its provenance, stays with it."""
        named = {}
        parts = defaultdict(list)
        for start, end, label, *rest in marks:
            named[start, end, self.names[label]] = rest
            for name, stored in self.derived.items():
                if label in stored:
                    parts[name, *rest].append((start, end))
        for (name, *rest), spans in parts.items():
            named |= {(*span, name): rest for span in merged(spans)}
        return [(*span, *named[span]) for span in sorted(named)]


def records(
    project: Project, documents: Iterable[Document], annotators: bool = False, real_names: bool = False
) -> Iterator[Record]:
    """Final gold, and on request the finished sheets. Ordered by name in the same way on every database."""
    named = _Namer(project)
    for batch in batches(sorted(documents, key=lambda document: document.name)):
        sources: dict[int, Source] = sources_of(batch)
        found = {document.pk: bare_record(document, sources[document.pk]) for document in batch}
        golds = Gold.objects.filter(document__in=batch, final=True).order_by("layer_id")
        for document, layer, marks in golds.values_list("document", "layer__name", "marks"):
            if layer == SENTENCES:
                found[document].boundaries = [mark[1] for mark in marks]
            else:
                marks = named(marks)
                found[document].labels[layer] = [mark[:3] for mark in marks]
            found[document].provenance[layer] = [mark[3] for mark in marks]
        if annotators:
            _add_sheets(found, named, real_names)
        yield from found.values()


def _add_sheets(found: dict[int, Record], named: _Namer, real_names: bool) -> None:
    sheets = list(finished_sheets().filter(document__in=found).select_related("member", "layer", "round"))
    marks = marks_of(sheets)
    for sheet in sheets:
        found[sheet.document_id].sheets.append(
            SheetRecord(
                annotator=sheet.member.name if real_names else sheet.member.pseudonym,
                layer=sheet.layer.name,
                boundaries=[] if sheet.layer.has_labels else [mark[1] for mark in marks[sheet.pk]],
                labels=named(marks[sheet.pk]) if sheet.layer.has_labels else [],
                round=sheet.round.name,
                guidelines=sheet.guidelines_version,
                suggestions=sheet.suggested_by or None,
            )
        )
    pins = Pin.objects.filter(pk__in={sheet.pin_id for sheet in sheets if sheet.pin_id})
    for pin in pins.select_related("round", "layer"):
        found[pin.document_id].pins.append(
            PinRecord(pin.round.name, pin.layer.name, pin.boundaries, pin.scope)
        )
