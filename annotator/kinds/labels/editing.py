from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Marked, Pinned, Suggestion, labelled
from annotator.kinds.protocol import Change, Edit, SheetMarks
from annotator.kinds.stretches import remainders, within
from segmenters.text.passages import overlapping
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Words

CHANGES: tuple[str, ...] = ("label",)


def apply(layer: LayerDefinition, words: Words, sheet: SheetMarks, change: Change) -> Edit:
    if (label := layer.settable().get(change.label)) is None:
        raise Refused(_("This layer has no such label. The manager may have removed it."))
    span = (change.start, change.end)
    parts = within(span, sheet.scope())
    if not any(first < last for first, last in words.inside(parts)):
        raise Refused(_("No word of this span is in the layer's scope."))
    replaces_others = change.on and layer.stored_kind == SINGLE
    removed = [mark for mark in sheet.overlapping(span) if replaces_others or mark.label == label.id]
    kept = removed
    for part in parts:
        kept = [Marked(*rest, mark.label) for mark in kept for rest in remainders(words, mark[:2], part)]
    if change.on:
        added = [*kept, *(Marked(*part, label.id) for part in parts)]
        return Edit(removed, added, phrase("set the label {label}", label=label.title), span)
    return Edit(removed, kept, phrase("removed the label {label}", label=label.title), span)


def check_finished(layer: LayerDefinition, sheet: SheetMarks) -> None:
    """Any sheet can be finished."""


def checked_suggestions(
    layer: LayerDefinition, words: Words, pinned: Pinned, marks: Sequence[Suggestion]
) -> list[Suggestion]:
    """Cut to the round's scope, as a person's marks are."""
    found = {
        Marked(*part, mark.label): mark.confidence
        for mark in marks
        for part in within(mark[:2], pinned.scope)
        if any(first < last for first, last in words.inside([part]))
    }
    if not {mark.label for mark in marks} <= layer.settable().keys() or (
        layer.stored_kind == SINGLE and overlapping(words, labelled(found))
    ):
        raise Refused(_("These labels are not possible in this layer."))
    return [Suggestion(*mark[:3], sure) for mark, sure in sorted(found.items())]
