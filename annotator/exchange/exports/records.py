"""A project as records, a few documents at a time."""

from collections.abc import Collection, Iterable, Iterator

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.models import Pin
from annotator.annotation.queries import finished_sheets, hidden_documents, marks_of
from annotator.annotation.sheets import end_blindness
from annotator.core.errors import Conflict
from annotator.curation.models import Gold
from annotator.curation.records import Namer, gold_batches
from annotator.documents.models import Document
from annotator.formats.writing import FORMATS
from annotator.projects.layers import scheme_of
from annotator.projects.models import OVERSEERS, Member, Project, Role
from segmenters.text.record import PinRecord, Record, SheetRecord


def exportable(member: Member, annotators: bool) -> QuerySet[Document]:
    """Never a document on which this person is blind."""
    wanted = Q(pk__in=Gold.objects.filter(layer__project=member.project, final=True).values("document"))
    if annotators:
        wanted |= Q(pk__in=finished_sheets().filter(layer__project=member.project).values("document"))
    return member.project.documents.filter(wanted).exclude(pk__in=hidden_documents(member))


def before_showing(member: Member, documents: Collection[int]) -> None:
    """Whoever takes others' marks away in a file can no longer reopen their own sheets on those documents."""
    reopenable = finished_sheets().filter(member=member.pk, locked=False).select_related("document")
    for sheet in reopenable:
        if sheet.document_id in documents:
            end_blindness(member, sheet.document)


def export(
    member: Member, format_name: str, annotators: bool = False, real_names: bool = False
) -> Iterator[bytes]:
    """The file's bytes, as a stream. A refusal comes before the first of them."""
    member.require(*([Role.MANAGER] if real_names else OVERSEERS))
    documents = exportable(member, annotators)
    if not documents.exists():
        reason = _(
            "There is nothing to export yet. Gold is final once all sheets on a document are finished and "
            "no dispute is open."
        )
        remedy = "" if annotators else " " + _("The annotators' finished sheets can be exported before.")
        raise Conflict(reason + remedy, "no_gold")
    before_showing(member, set(documents.values_list("pk", flat=True)))
    found = records(member.project, documents, annotators, real_names)
    return FORMATS[format_name].write(found, scheme_of(member.project))


def records(
    project: Project, documents: Iterable[Document], annotators: bool = False, real_names: bool = False
) -> Iterator[Record]:
    """Final gold, and on request the finished sheets. Ordered by name in the same way on every database."""
    named = Namer(project)
    rounds = sorted(set(finished_sheets().filter(round__project=project).values_list("round", flat=True)))
    numbers = {pk: number for number, pk in enumerate(rounds, 1)}
    for found in gold_batches(named, documents):
        if annotators:
            _add_sheets(found, named, numbers, real_names)
        yield from found.values()


def _add_sheets(found: dict[int, Record], named: Namer, numbers: dict[int, int], real_names: bool) -> None:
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
                round_number=numbers.get(sheet.round_id),
            )
        )
    pins = Pin.objects.filter(pk__in={sheet.pin_id for sheet in sheets if sheet.pin_id})
    for pin in pins.select_related("round", "layer"):
        found[pin.document_id].pins.append(
            PinRecord(pin.round.name, pin.layer.name, pin.boundaries, pin.scope)
        )
