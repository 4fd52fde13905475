"""Correcting a document's text after annotation has begun. Everything on it stays on its words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal_document
from annotator.annotation.history import record
from annotator.annotation.marks import add_marks, marks_of
from annotator.annotation.models import Change, Mark, Note, Sheet
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import nphrase, phrase
from annotator.curation.gold import hold, refresh
from annotator.curation.models import Gold
from annotator.documents.models import Document, Source
from annotator.documents.texts import excerpt, replace_text, words_of
from annotator.formats.checks import check_length, storable
from annotator.kinds.marks import GoldMark, Ruled
from annotator.kinds.places import Remark
from annotator.kinds.stretches import words_within
from annotator.learning.applying.runs import follow_correction
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log, manage
from segmenters.text.moves import Moves, moves_between
from segmenters.text.normalise import normalise
from segmenters.text.words import Words


@dataclass
class Draft:
    """A correction that is worked out and not yet made."""

    document: Document
    old: Words
    new: Words
    moves: Moves

    def one(self, layer: Layer, row: Any) -> Any:
        return layer.plugin.moving.mark(self.moves, self.new, row)

    def marks(self, layer: Layer, rows: Iterable[Any]) -> list[Any]:
        return layer.plugin.moving.tidied(
            self.new, [moved for row in rows if (moved := self.one(layer, row))]
        )

    @property
    def looks_like_another_text(self) -> bool:
        gone = sum(one.end - one.start for one in self.moves.differences if one.letters is None)
        return len(self.old) >= 50 and gone > len(self.old.text) / 2


class Loss(NamedTuple):
    """A mark whose words are gone, and who has it."""

    layer: Layer
    label: str
    excerpt: dict[str, Any]
    holders: list[str]
    stays: bool  # only its place goes, as with an answer's supporting words


def draft(manager: Member, document: Document, text: str) -> Draft:
    manager.require(Role.MANAGER)
    reveal_document(manager, document)
    check_length(len(text))
    old, new = words_of(document), Words(normalise(storable(text, _("The text")))[0])
    if not len(new):
        raise Refused(_("The corrected text has no words."))
    return Draft(document, old, new, moves_between(old, new))


def _held_marks(document: Document) -> Iterator[tuple[Layer, str, Sequence[Any]]]:
    for gold in document.golds.select_related("layer"):
        yield gold.layer, _("Gold"), [one.mark for one in gold.marks] if gold.ready else []
    sheets = list(document.sheets.select_related("layer", "member", "round"))
    marks = marks_of(sheets)
    for sheet in sheets:
        yield sheet.layer, f"{sheet.member} ({sheet.round})", marks[sheet.pk]


def losses(made: Draft) -> list[Loss]:
    found: dict[tuple[Layer, Any], Loss] = {}
    for layer, holder, marks in _held_marks(made.document):
        labels = layer.definition().labels
        for mark in marks:
            moved = made.one(layer, mark)
            if moved is None or (mark.start < mark.end and moved.start == moved.end):
                title = labels[mark.label].title if mark.label in labels else _("Sentence end")
                place = excerpt(made.old.text, mark.start, min(mark.end, mark.start + 300), 40)
                found.setdefault(
                    (layer, mark), Loss(layer, title, place, [], moved is not None)
                ).holders.append(holder)
    return sorted(found.values(), key=lambda loss: loss.excerpt["start"])


@transaction.atomic
def correct(manager: Member, made: Draft, accepted: int | None = None) -> list[Loss]:
    """`accepted` is how many losses the manager was shown. With more or fewer, nothing is changed."""
    manage(manager)
    document = locked(made.document)
    sheets = list(document.sheets.select_related("layer").select_for_update(no_key=True, of=["self"]))
    reveal_document(manager, document)
    if document.checksum != made.document.checksum:
        raise Conflict(_("Someone corrected this text meanwhile. Start again from theirs."), "stale")
    lost = losses(made)
    if accepted not in (None, len(lost)):
        raise Conflict(_("Marks on these words changed meanwhile. Look at the list again."), "stale")
    if not made.moves.differences:
        return []
    _move_markup(made, document.source)
    follow_correction(document, made.moves, made.new, made.marks)
    replace_text(document, made.new, made.moves)
    _move_sheets(made, manager, sheets)
    _move_rounds(made, document)
    golds = list(document.golds.select_related("layer"))
    for gold in golds:
        _move_gold(made, gold)
    for gold in golds:  # only now, as one layer's gold can rest on another's
        refresh(gold, marks_changed=True)
    text = nphrase(
        "corrected the text of {document}, which took the words of {count} mark",
        "corrected the text of {document}, which took the words of {count} marks",
        len(lost),
        document=document,
    )
    log(manager, text if lost else phrase("corrected the text of {document}", document=document))
    return lost


def _move_markup(made: Draft, source: Source) -> None:
    def spans(rows: Iterable[Any]) -> list[Any]:
        return [(*moved, rest) for start, end, rest in rows if (moved := made.moves.span((start, end)))]

    settled = {
        made.moves.boundary(offset): cut for offset, cut in sorted(source.settled, key=lambda one: one[1])
    }
    source.settled = sorted((offset, cut) for offset, cut in settled.items() if offset is not None)
    source.outline = spans(source.outline)
    source.suggested = {layer: spans(rows) for layer, rows in source.suggested.items()}
    source.save(update_fields=["settled", "outline", "suggested"])


def _move_sheets(made: Draft, manager: Member, sheets: list[Sheet]) -> None:
    marks = marks_of(sheets)
    Mark.objects.filter(sheet__in=sheets).delete()
    for sheet in sheets:
        add_marks(sheet, made.marks(sheet.layer, marks[sheet.pk]))
        sheet.position = made.moves.start(sheet.position)
        if sheet.revision:  # an untouched sheet stays one, and will take its suggestions
            record(sheet, manager, phrase("corrected the text"))
    made.document.sheets.update(corrections=F("corrections") + 1)
    for model in (Note, Change):
        rows: list[Any] = list(
            model.objects.filter(sheet__in=sheets, start__isnull=False).only("start", "end")
        )
        for row in rows:
            row.start, row.end = made.moves.near((row.start, row.end))
        model.objects.bulk_update(rows, ["start", "end"], batch_size=200)


def _move_rounds(made: Draft, document: Document) -> None:
    for pin in document.pins.all():
        pin.boundaries = pin.boundaries and made.moves.all_boundaries(pin.boundaries)
        pin.scope = pin.scope and [moved for span in pin.scope if (moved := made.moves.span(span))]
        pin.words_in_scope = words_within(made.new, pin.scope)
        pin.save()
    for one in document.suggestions.select_related("layer"):
        one.marks = made.marks(one.layer, one.marks)
        one.doubts = [moved for doubt in one.doubts if (moved := made.one(one.layer, doubt))]
        one.save()


def _move_gold(made: Draft, gold: Gold) -> None:
    hold(gold)
    for decision in gold.decisions.all():
        if places := _moved_places(made, gold.layer, decision.places, gold.marks):
            decision.places = places
        elif decision.places:  # without any it would confirm all of gold
            decision.places = [Ruled(*made.moves.near(decision.places[0][:2]), [])]
            decision.undone = True
        decision.save()
    for comment in gold.comments.all():
        moved = made.one(gold.layer, Remark(comment.start, comment.end, 0, comment.detail))
        comment.start, comment.end = made.moves.near((comment.start, comment.end))
        comment.detail = moved.detail if moved else ()
        comment.save()
    gold.marks = made.marks(gold.layer, gold.marks)
    gold.standing = gold.standing and made.marks(gold.layer, gold.standing)
    gold.save()


def _moved_places(made: Draft, layer: Layer, places: list[Ruled], gold: list[GoldMark]) -> list[Ruled]:
    """A rejected place that becomes one with a mark of gold must not take that mark away."""
    origins = {moved[:2]: mark[:2] for mark in gold if (moved := made.one(layer, mark)) and moved.end}
    moved_places = ((place, made.one(layer, place)) for place in places)
    return [
        moved
        for place, moved in moved_places
        if moved and (place.labels or origins.get(moved[:2], place[:2]) == place[:2])
    ]
