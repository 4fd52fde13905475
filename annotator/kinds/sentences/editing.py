from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import phrase
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import BOUNDARY, Marked, Pinned, Suggestion
from annotator.kinds.protocol import Change, Edit, SheetMarks
from segmenters.text.words import Words

CHANGES: tuple[str, ...] = ("boundary",)


def gap_at(words: Words, offset: int) -> int:
    if not (gaps := words.gaps([offset])):
        raise Refused(_("A boundary lies between two words, not at the start or the end of the text."))
    return gaps[0]


def apply(layer: LayerDefinition, words: Words, sheet: SheetMarks, change: Change) -> Edit:
    gap = gap_at(words, change.end)
    [offset] = words.offsets([gap])
    added = [Marked(offset, offset, BOUNDARY)] if change.on else []
    text = phrase("ended a sentence") if change.on else phrase("removed a sentence end")
    return Edit(sheet.ending_at(offset), added, text, (int(words.starts[gap - 1]), offset))


def check_finished(layer: LayerDefinition, sheet: SheetMarks) -> None:
    """Any sheet can be finished."""


def checked_suggestions(
    layer: LayerDefinition, words: Words, pinned: Pinned, marks: Sequence[Suggestion]
) -> list[Suggestion]:
    if any(mark.label != BOUNDARY for mark in marks):
        raise Refused(_("This sheet holds boundaries, not labels."))
    found = {at: mark.confidence for mark in marks for at in words.boundaries([mark.end])}
    return [Suggestion(at, at, BOUNDARY, sure) for at, sure in sorted(found.items())]
