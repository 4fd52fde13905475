"""Removing a label, or merging it into another, wherever it is used."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.annotation.history import record
from annotator.annotation.marks import add_marks, marks_of
from annotator.annotation.models import Sheet
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation.gold import hold, refresh
from annotator.curation.queries import gold_of
from annotator.documents.deletions import require_none_in_bin
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.kinds.marks import AnyMark
from annotator.kinds.relabelling import Merge
from annotator.learning.applying.runs import follow_labels
from annotator.learning.catalogue.services import follow_merge
from annotator.projects.coding_forms import hand_over_conditions, hanging_on
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import log, manage


@dataclass
class Impact:
    marks: int
    sheets: int
    golds: int
    derived: list[Label]
    layers: list[Layer]  # those limited by the label
    hanging: list[Label]  # the fields that are asked only with it

    @property
    def in_use(self) -> bool:
        return bool(self.marks or self.golds)


def _names(label: Label, mark: AnyMark) -> bool:
    """An option stands in the detail of its field's mark."""
    return mark.label == label.pk or (mark.label == label.parent_id and label.pk in mark.detail)


def _sheets_with(label: Label) -> list[int]:
    """One id for each mark."""
    rows = (label.parent or label).marks.values_list("sheet", "detail")
    return [sheet for sheet, detail in rows if not label.parent_id or label.pk in (detail or ())]


def impact_of(label: Label) -> Impact:
    sheets = _sheets_with(label)
    golds = label.layer.golds.values_list("marks", flat=True).iterator()
    return Impact(
        marks=len(sheets),
        sheets=len(set(sheets)),
        golds=sum(any(_names(label, mark) for mark in marks) for marks in golds),
        derived=list(label.part_of.all()),
        layers=list(label.scoped_layers.all()),
        hanging=hanging_on(label),
    )


@transaction.atomic
def remove_label(manager: Member, label: Label, into: Label | None) -> None:
    """With `into`, every mark of the label becomes one of that label. Without, its marks go."""
    manage(manager)
    current = label.layer.labels.in_bulk()
    if label.pk not in current or (into and into.pk not in current and into.layer == label.layer):
        raise Conflict(_("This layer has no such label. The manager may have removed it."))
    label, into = current[label.pk], into and current.get(into.pk, into)
    if into and (
        into == label or (into.layer, into.role) != (label.layer, label.role) or into.derived or label.derived
    ):
        raise Refused(_("A label can only be merged into another plain label of its layer."))
    if into is None:
        if layer := label.scoped_layers.first():
            raise Conflict(
                _('The layer "{layer}" is limited by this label. Change that first, or merge.').format(
                    layer=layer
                )
            )
        if derived := next((one for one in label.part_of.all() if one.any_of.count() == 1), None):
            raise Conflict(
                _('The derived label "{derived}" has no other part. Remove that first, or merge.').format(
                    derived=derived
                )
            )
    asks_otherwise = hand_over_conditions(label, into)
    documents = lock_layer(label.layer)
    names = {"label": label, "other": into, "layer": label.layer}
    if into:
        text = phrase("merged the label {label} into {other}", **names)
        event = phrase("merged the label {label} into {other} in {layer}", **names)
    else:
        text = phrase("removed the label {label}", **names)
        event = phrase("removed the label {label} in {layer}", **names)
    sheets, touched = defaultdict(list), set(_sheets_with(label))
    for sheet in (sheet for sheet in label.layer.sheets.all() if sheet.pk in touched):
        sheets[sheet.document_id].append(sheet)
        record(sheet, manager, text)
    if into:
        label.scoped_layers.update(scope=into)
        follow_merge(label, into)
        into.part_of.add(*label.part_of.all())
        into.former_names = sorted({*into.former_names, *label.former_names, label.name} - {into.name})
        into.save(update_fields=["former_names"])
    layer, refreshed = label.layer, [] if label.derived else documents
    merge = Merge(label.pk, into.pk if into else None, label.parent_id)
    follow_labels(layer, merge)
    for document in refreshed:
        _rewrite(layer, document, merge, sheets[document.pk])
    label.delete()
    for gold in (gold_of(document, layer) for document in refreshed):
        if gold.pk:
            if asks_otherwise:
                hold(gold)
            refresh(gold, marks_changed=True)
    log(manager, event)


def lock_layer(layer: Layer) -> list[Document]:
    """Wait for every save, finish and suggestion that is under way in it, and keep out new ones."""
    require_none_in_bin(layer)
    used = Q(pk__in=layer.sheets.values("document")) | Q(pk__in=layer.golds.values("document"))
    documents = list(Document.objects.filter(used).order_by("pk").select_for_update(no_key=True))
    list(layer.sheets.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    return documents


def _rewrite(layer: Layer, document: Document, merge: Merge, sheets: list[Sheet]) -> None:
    """Wherever one document's marks are stored."""
    relabelling, words = layer.plugin.relabelling, partial(words_of, document)
    marks, stored = partial(relabelling.marks, merge, words), marks_of(sheets)
    for sheet in sheets:
        sheet.marks.all().delete()
        add_marks(sheet, marks(stored[sheet.pk]))
    for suggestions in document.suggestions.filter(layer=layer):
        suggestions.marks, suggestions.doubts = marks(suggestions.marks), marks(suggestions.doubts)
        suggestions.save(update_fields=["marks", "doubts"])
    if not (gold := gold_of(document, layer)).pk:
        return
    for decision in gold.decisions.all():
        decision.places = relabelling.places(merge, words, decision.places, gold.marks)
        decision.save(update_fields=["places"])
    for comment in gold.comments.all():
        comment.detail = relabelling.detail(merge, comment.detail)
        comment.save(update_fields=["detail"])
    gold.marks, gold.standing = marks(gold.marks), gold.standing and marks(gold.standing)
    gold.save(update_fields=["marks", "standing"])
