"""Suggestions from a model that runs outside Satzwerk."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Round, Sheet, Suggestions
from annotator.annotation.spans import BOUNDARY, intersection
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.formats.checks import clean_name
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log
from segmenters.sentences.doubt import is_doubtful
from segmenters.text.passages import overlapping
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Words

Scored = tuple[int, int, int, float]  # start, end, label id, confidence


def _boundaries(words: Words, marks: Sequence[Scored]) -> list[Scored]:
    if any(label != BOUNDARY for _start, _end, label, _sure in marks):
        raise Refused(_("This sheet holds boundaries, not labels."))
    found = {at: sure for _start, end, _label, sure in marks for at in words.boundaries([end])}
    return [(at, at, BOUNDARY, sure) for at, sure in sorted(found.items())]


def _labels(round_: Round, document: Document, layer: Layer, marks: Sequence[Scored]) -> list[Scored]:
    """Cut to the round's scope, as a person's marks are."""
    if not {mark[2] for mark in marks} <= set(
        layer.labels.filter(derived=False).values_list("pk", flat=True)
    ):
        raise Refused(_("These labels are not possible in this layer."))
    words, scope = words_of(document), document.pins.get(round=round_, layer=layer).scope
    found = {
        (*part, label): sure
        for start, end, label, sure in marks
        for part in ([(start, end)] if scope is None else intersection([(start, end)], scope))
        if any(first < last for first, last in words.inside([part]))
    }
    if layer.kind == SINGLE and overlapping(words, sorted(found)):
        raise Refused(_("These labels are not possible in this layer."))
    return [(*mark, sure) for mark, sure in sorted(found.items())]


def store_suggestions(
    manager: Member, round_: Round, document: Document, layer: Layer, model: str, marks: Sequence[Scored]
) -> int:
    """Returns how many sheets will start from them: those that nobody has touched."""
    manager.require(Role.MANAGER)
    model = clean_name(model, _("A model's name"))
    sheets = round_.sheets.filter(document=document, layer=layer)
    if not sheets.exists():
        raise Refused(_("The round does not have this document in this layer."))
    if str(layer.pk) in round_.suggesters:
        # Its sheets without suggestions are a control group, and must stay one.
        raise Conflict(_("The round has a model of its own for this layer."))
    if not all(0 <= start <= end <= document.length for start, end, _label, _sure in marks):
        raise Refused(
            _("The place must lie within the text's {length} characters.").format(length=document.length)
        )
    kept = (
        _labels(round_, document, layer, marks)
        if layer.has_labels
        else _boundaries(words_of(document), marks)
    )
    rows = [list(mark) for mark in kept]
    with transaction.atomic():
        locked(document)
        given = {"model": model, "marks": rows, "doubts": [row for row in rows if is_doubtful(row[3])]}
        stored, is_new = Suggestions.objects.get_or_create(
            round=round_, document=document, layer=layer, defaults=given
        )
        if (stored.model, stored.marks) != (model, rows):
            raise Conflict(_("The round has other suggestions for this document, and they never change."))
        if is_new:
            log(
                manager, phrase("added suggestions of {model} for {document}", model=model, document=document)
            )
        return sheets.filter(state=Sheet.State.WAITING, revision=0).update(with_suggestions=True)
