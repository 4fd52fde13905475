"""What records would add to a project, and what contradicts it. This takes no lock and writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from annotator.annotation.marks import marks_of
from annotator.annotation.models import Pin, Sheet
from annotator.core.errors import Conflict, Refused
from annotator.curation.gold import is_news
from annotator.curation.models import Gold
from annotator.documents.metadata import differs
from annotator.documents.models import Document
from annotator.documents.texts import checksum
from annotator.exchange.imports.layers import Layers
from annotator.kinds.marks import GoldMark, Marked
from annotator.projects.models import Layer, Project
from segmenters.text.record import IMPORTED_ROUND, PinRecord, Record, SheetRecord
from segmenters.text.scheme import gold_sheets
from segmenters.text.words import Words


@dataclass
class Present:
    """What the project has of a document."""

    document: Document | None = None
    golds: dict[int, Gold] = field(default_factory=dict)  # by layer
    sheets: list[Sheet] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)

    @property
    def is_bare(self) -> bool:
        return not (self.golds or self.sheets or self.pins)

    @property
    def state(self) -> Any:
        """Differs once anything has changed that a plan rests on."""
        return self.document and (
            (self.document.pk, self.document.checksum, self.document.meta),
            {layer: gold.revision for layer, gold in self.golds.items()},
            [(sheet.pk, sheet.revision, sheet.state) for sheet in self.sheets],
            [pin.pk for pin in self.pins],
        )


def present_in(project: Project, names: Iterable[str], lock: bool = False) -> dict[str, Present]:
    documents = project.documents.filter(name__in=list(names)).order_by()
    if lock:
        documents = documents.select_for_update(no_key=True).order_by("pk")
    found = {document.pk: Present(document) for document in documents}
    for gold in Gold.objects.filter(document__in=found):
        found[gold.document_id].golds[gold.layer_id] = gold
    for sheet in Sheet.objects.filter(document__in=found).prefetch_related("member", "round"):
        found[sheet.document_id].sheets.append(sheet)
    for pin in Pin.objects.filter(document__in=found).prefetch_related("round").order_by("pk"):
        found[pin.document_id].pins.append(pin)
    return defaultdict(Present, {one.document.name: one for one in found.values() if one.document})


@dataclass
class Plan:
    """What one record has that the project lacks."""

    record: Record
    layers: Layers
    present: Present
    meta: dict[str, Any] | None = None  # all of a known document's, if any changes
    golds: dict[Layer, list[GoldMark]] = field(default_factory=dict)
    sheets: list[tuple[SheetRecord, list[Marked]]] = field(default_factory=list)
    of_models: dict[tuple[Layer, str], list[Marked]] = field(default_factory=dict)  # by layer and model

    @cached_property
    def words(self) -> Words:
        return Words(self.record.text)

    @cached_property
    def checksum(self) -> str:
        return checksum(self.record.text)

    @property
    def pins_of_gold(self) -> list[PinRecord]:
        """They hold the only sentences of a document whose gold has labels and no boundaries."""
        pins = self.record.pins if self.record.boundaries is None else []
        return [pin for pin in pins if self.layers.named.get(pin.layer) in self.golds]

    @property
    def rounds(self) -> set[str]:
        return {round_of(sheet) for sheet, _marks in self.sheets} | {pin.round for pin in self.pins_of_gold}

    @property
    def added(self) -> Counter[str]:
        documents, metadata = int(self.present.document is None), int(self.meta is not None)
        return Counter(
            documents=documents,
            metadata=metadata,
            golds=len(self.golds),
            sheets=len(self.sheets),
            of_models=len(self.of_models),
        )


def round_of(sheet: SheetRecord) -> str:
    return sheet.round or IMPORTED_ROUND


def about(one: Record, message: str) -> str:
    return _('document "{name}": {message}').format(name=one.name, message=message)


def name_is_taken() -> str:
    return _("another text has this name already; rename this one, or correct the other")


def updated_meta(old: dict[str, Any], given: dict[str, Any]) -> dict[str, Any] | None:
    """None if nothing changes. What a file does not mention stays: it may have come from a table."""
    return old | given if any(differs(old.get(key, ...), given[key]) for key in given) else None


@contextmanager
def _naming(one: Record) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise type(error)(about(one, str(error))) from None


def plans_for(
    records: Sequence[Record], layers: Layers, present: dict[str, Present], of_models: bool = False
) -> list[Plan]:
    """For records with different names."""
    plans = [Plan(one, layers, present[one.name]) for one in records]
    marks = marks_of(
        sheet for plan in plans if plan.record.sheets and not of_models for sheet in plan.present.sheets
    )
    for plan in plans:
        with _naming(plan.record):
            _fill(plan, marks, of_models)
    return plans


def _fill(plan: Plan, stored: dict[int, list[Marked]], of_models: bool) -> None:
    one, layers, present = plan.record, plan.layers, plan.present
    if present.document:
        if present.document.checksum != plan.checksum:
            raise Conflict(name_is_taken())
        plan.meta = updated_meta(present.document.meta, one.meta)
    for name in (sheet.layer for sheet in gold_sheets(one)):
        layer = layers.named[name]
        marks = layer.plugin.records.read_gold(layers.definitions[layer.pk], plan.words, one, name)
        if gold := present.golds.get(layer.pk):
            gold.layer = layer
        is_new = gold is None or is_news(gold, marks)
        if is_new and plan.golds.setdefault(layer, marks) != marks:  # under its name and a former one
            raise Conflict(_('two layers are named "{layer}"').format(layer=layer.name))
    planned: dict[tuple[str, str, int], list[Marked]] = {}
    for given in one.sheets:
        layer = layers.named[given.layer]
        read = layer.plugin.records.read_sheet(layers.definitions[layer.pk], plan.words, given)
        if of_models:
            if plan.of_models.setdefault((layer, given.annotator), read) != read:
                raise _other_sheet(given)
            continue
        key = given.annotator, round_of(given), layer.pk
        theirs = [sorted(set(stored[sheet.pk])) for sheet in present.sheets if _is_same(sheet, given, layer)]
        if theirs := theirs + ([planned[key]] if key in planned else []):
            _require_among(layers, given, read, theirs)
        else:
            planned[key] = read
            plan.sheets.append((given, read))


def _is_same(sheet: Sheet, given: SheetRecord, layer: Layer) -> bool:
    """Under the person's name or, from an export, their pseudonym."""
    names = [sheet.member.name, *([] if given.round is None else [sheet.member.pseudonym])]
    return (sheet.layer_id, sheet.round.name) == (layer.pk, round_of(given)) and given.annotator in names


def _require_among(
    layers: Layers, given: SheetRecord, marks: list[Marked], theirs: list[list[Marked]]
) -> None:
    """As files have them: a sheet may hold more, such as answers to fields that it was asked no more."""
    layer = layers.named[given.layer]
    written = [SheetRecord("", "") for _sheet in [given, *theirs]]
    for one, held in zip(written, [marks, *theirs], strict=True):
        layer.plugin.records.write_sheet(layers.definitions[layer.pk], one, held)
    if written[0] not in written[1:]:
        raise _other_sheet(given)


def _other_sheet(given: SheetRecord) -> Conflict:
    message = _('{annotator} has another sheet in the layer "{layer}" and the round "{round}"')
    return Conflict(message.format(annotator=given.annotator, layer=given.layer, round=round_of(given)))


def check_namesakes(records: Iterable[Record]) -> None:
    """Refuses records of one name that contradict each other."""
    said: dict[tuple[str, ...], Any] = {}
    for one in records:
        with _naming(one):
            if said.setdefault((one.name,), digest := checksum(one.text)) != digest:
                raise Conflict(name_is_taken())
            for sheet in (*gold_sheets(one), *one.sheets):
                key = one.name, sheet.layer, sheet.annotator, round_of(sheet)
                if said.setdefault(key, sheet) == sheet:
                    continue
                message = _('it has other gold in the layer "{layer}" already; import it under another name')
                raise _other_sheet(sheet) if sheet.annotator else Conflict(message.format(layer=sheet.layer))
