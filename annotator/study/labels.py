"""Removing a label, or merging it into another, wherever it is used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Sheet
from annotator.annotation.sheets import record
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation.models import Decision
from annotator.curation.services import sheets_changed
from annotator.documents.models import Document
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import log, manage


@dataclass
class Impact:
    marks: int
    sheets: int
    golds: int
    derived: list[Label]
    layers: list[Layer]  # those limited by the label

    @property
    def in_use(self) -> bool:
        return bool(self.marks or self.golds)


def impact_of(label: Label) -> Impact:
    golds = label.layer.golds.values_list("marks", flat=True).iterator()
    return Impact(
        marks=label.marks.count(),
        sheets=label.marks.values("sheet").distinct().count(),
        golds=sum(any(mark[2] == label.pk for mark in marks) for marks in golds),
        derived=list(label.part_of.all()),
        layers=list(label.scoped_layers.all()),
    )


@transaction.atomic
def remove_label(manager: Member, label: Label, into: Label | None) -> None:
    """With `into`, every mark of the label becomes one of that label. Without, its marks go."""
    manage(manager)
    if into and (into == label or into.layer != label.layer or into.derived or label.derived):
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
    documents = Document.objects.filter(pk__in=label.layer.golds.values("document")).order_by("pk")
    changed = [] if label.derived else [locked(document) for document in documents]
    names = {"label": label, "other": into, "layer": label.layer}
    if into:
        text = phrase("merged the label {label} into {other}", **names)
        event = phrase("merged the label {label} into {other} in {layer}", **names)
    else:
        text = phrase("removed the label {label}", **names)
        event = phrase("removed the label {label} in {layer}", **names)
    for sheet in Sheet.objects.filter(pk__in=label.marks.values("sheet")):
        record(locked(sheet), manager, text)
    if into:
        label.marks.update(label=into)
        label.scoped_layers.update(scope=into)
        into.part_of.add(*label.part_of.all())
    else:
        label.marks.all().delete()
    _rewrite_stored(label, into)
    layer = label.layer
    label.delete()
    for document in changed:
        sheets_changed(document, layer)
    log(manager, event)


def _rewrite_stored(label: Label, into: Label | None) -> None:
    def ids(labels: Iterable[int]) -> list[int]:
        return sorted({into.pk if into and one == label.pk else one for one in labels} - {label.pk})

    def marks(rows: Iterable[Sequence[Any]]) -> list[Any]:
        return [[start, end, new, *rest] for start, end, old, *rest in rows for new in ids([old])]

    for gold in label.layer.golds.filter(imported__isnull=False).iterator():
        gold.imported = marks(gold.imported or [])
        gold.save(update_fields=["imported"])
    for decision in Decision.objects.filter(gold__layer=label.layer).iterator():
        decision.places = [[start, end, ids(labels)] for start, end, labels in decision.places]
        decision.save(update_fields=["places"])
    for suggestions in label.layer.suggestions.iterator():
        suggestions.marks, suggestions.doubts = marks(suggestions.marks), marks(suggestions.doubts)
        suggestions.save(update_fields=["marks", "doubts"])
