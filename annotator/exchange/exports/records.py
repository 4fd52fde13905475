"""A project as records, a few documents at a time."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight, glance, reveal
from annotator.annotation.marks import marks_of
from annotator.annotation.models import Pin, Sheet
from annotator.annotation.queries import counted_sheets
from annotator.core.errors import Conflict
from annotator.core.id_sets import among
from annotator.curation.filtering import matching
from annotator.curation.models import Gold
from annotator.curation.records import Definitions, definitions_of, gold_batches
from annotator.curation.worklist import visible_golds
from annotator.documents.filters import Filter
from annotator.documents.models import Document
from annotator.formats.checks import Warn
from annotator.formats.writing import FORMATS
from annotator.projects.layers import scheme_of
from annotator.projects.models import OVERSEERS, Member, Project, Role
from segmenters.text.record import PinRecord, Record, SheetRecord


def exportable(sight: Sight, annotators: bool) -> QuerySet[Document]:
    project = sight.member.project
    wanted = Q(pk__in=Gold.objects.filter(layer__project=project, final=True).values("document"))
    if annotators:
        wanted |= Q(pk__in=counted_sheets().filter(layer__project=project).values("document"))
    return sight.documents.filter(wanted)


def export(
    member: Member,
    format_name: str,
    annotators: bool = False,
    real_names: bool = False,
    warn: Warn | None = None,
    everything: bool = False,
    wanted: Filter = Filter(),  # noqa: B008 (it is frozen)
) -> Iterator[bytes]:
    """The file's bytes, as a stream. A refusal comes before the first of them."""
    member.require(*([Role.MANAGER] if real_names else OVERSEERS))
    # Chosen before any sheet is closed, so that trying filters tells nothing of a hidden document.
    chosen = among(matching(glance(member), wanted).values_list("pk", flat=True)) if wanted else None

    def within(sight: Sight, everything: bool) -> QuerySet[Document]:
        found = sight.documents if everything else exportable(sight, annotators)
        return found.filter(pk__in=chosen) if chosen else found

    shown = within(Sight(member, frozenset()), everything).values_list("pk", flat=True)
    documents = within(reveal(member, shown), everything)
    if not documents.exists():
        if everything:
            raise Conflict(_("There is no document to export."), "no_documents")
        reason = _(
            "There is nothing to export yet. Gold is final once all sheets on a document are finished and "
            "no dispute is open."
        )
        remedy = "" if annotators else " " + _("The annotators' finished sheets can be exported before.")
        raise Conflict(reason + remedy, "no_gold")
    found = records(member.project, documents, annotators, real_names)
    return FORMATS[format_name].write(found, scheme_of(member.project), warn)


def left_out(member: Member, format_name: str) -> Iterator[str]:
    """What an export lacks, beyond what its format counts while writing."""
    if loss := FORMATS[format_name].cannot_hold:
        yield str(loss)
    sight = glance(member)
    if count := visible_golds(sight).filter(final=False).count():
        message = _("Gold that is not final yet is left out: {count} (counted by document and layer).")
        yield message.format(count=count)
    if sight.hidden:
        yield _("Documents that you are still annotating are left out: {count}.").format(
            count=len(sight.hidden)
        )


def records(
    project: Project, documents: Iterable[Document], annotators: bool = False, real_names: bool = False
) -> Iterator[Record]:
    """Final gold, and on request the finished sheets. Ordered by name in the same way on every database."""
    layers = definitions_of(project)
    rounds = sorted(set(counted_sheets().filter(round__project=project).values_list("round", flat=True)))
    numbers = {pk: number for number, pk in enumerate(rounds, 1)}
    for found in gold_batches(layers, documents):
        if annotators:
            _add_sheets(found, layers, numbers, real_names)
        _add_pins(found, annotators)
        yield from found.values()


def _add_sheets(
    found: dict[int, Record], layers: Definitions, numbers: dict[int, int], real_names: bool
) -> None:
    finished = counted_sheets().filter(document__in=found, layer__in=layers)
    sheets = list(finished.select_related("member", "layer", "round"))
    marks = marks_of(sheets)
    for sheet in sheets:
        written = SheetRecord(
            annotator=sheet.member.name if real_names else sheet.member.pseudonym,
            layer=layers[sheet.layer_id].name,
            round=sheet.round.name,
            guidelines=sheet.guidelines_version,
            suggestions=sheet.suggested_by or None,
            round_number=numbers.get(sheet.round_id),
        )
        sheet.layer.plugin.records.write_sheet(layers[sheet.layer_id], written, marks[sheet.pk])
        found[sheet.document_id].sheets.append(written)


def _add_pins(found: dict[int, Record], annotators: bool) -> None:
    """Gold labels are set on a round's sentences, which may be the only ones that the document has."""
    used = counted_sheets().filter(document__in=found).values("pin")
    came_with_gold = Q(round__annotators_each=None) & ~Exists(Sheet.objects.filter(pin=OuterRef("pk")))
    pins = Pin.objects.filter(Q(pk__in=used) | came_with_gold, document__in=found)
    for pin in pins.select_related("round", "layer").order_by("pk"):
        record = found[pin.document_id]
        if annotators or (record.boundaries is None and pin.layer.name in record.provenance):
            record.pins.append(PinRecord(pin.round.name, pin.layer.name, pin.boundaries, pin.scope))
