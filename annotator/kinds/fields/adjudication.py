"""A place is a field, and each dispute has one.

The detail of a place is its field's id. A decision's is that id and then the answer, and it has the field as
its label unless it leaves the field unanswered.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.fields.form import NO_WORDS, Field, Form, supporting
from annotator.kinds.marks import AnyMark, Detail, GoldMark, Ruled
from annotator.kinds.places import NOTHING, Ballot, Comparison, Dispute, Dossier, Place, Ruling, Spot, Value
from segmenters.text.values import folded


class Answer(tuple[int, int, Detail]):
    """Start, end and detail. Two are equal whatever words support them, and however a text is spelled."""

    def _meaning(self) -> Detail:
        return tuple(folded(part) if isinstance(part, str) else part for part in self[2])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self._meaning() == other._meaning()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._meaning())


def _value(mark: AnyMark | None) -> Value:
    return frozenset([Answer((mark.start, mark.end, mark.detail))]) if mark else NOTHING


def _votes(form: Form, sheet: Ballot) -> dict[int, Value]:
    """For the fields that the sheet was asked. One that it left blank is a vote for no answer."""
    answers = form.counted(sheet.marks)
    return {
        field.id: _value(answers.get(field.id))
        for field in form.asked(sheet.marks)
        if field.id in answers or sheet.knew(field.id)
    }


def _chosen(place: Place, value: Value) -> Value:
    """With the supporting words and the spelling that most of its voters chose, the longest at a tie."""
    answers = [answer for vote in place.votes if vote == value for answer in vote or ()]
    if not answers:
        return value
    spans = Counter(answer[:2] for answer in answers if answer[:2] != NO_WORDS)
    span = max(spans, key=lambda one: (spans[one], one[1] - one[0], -one[0]), default=NO_WORDS)
    [(detail, _count)] = Counter(answer[2] for answer in answers).most_common(1)
    return frozenset([Answer((*span, detail))])


def _ruled(place: Place, value: Value) -> Ruled:
    for start, end, detail in _chosen(place, value):
        return Ruled(start, end, [place.detail[0]], (*place.detail, *detail))  # type: ignore[list-item]
    return Ruled(*NO_WORDS, [], place.detail)


def compare(dossier: Dossier) -> Comparison:
    form = Form(dossier.layer)
    columns = [_votes(form, sheet) for sheet in dossier.sheets]
    places = {
        pk: Place(*NO_WORDS, tuple(column.get(pk) for column in columns), dossier.rounds, (pk,))
        for pk in form.fields
    }
    standing = {mark.label: mark for mark in dossier.standing or ()}
    for pk, place in places.items():
        if dossier.standing is None:
            place.merge_votes()
            place.value = place.value and _chosen(place, place.value)
        else:
            place.stand(_value(standing.get(pk)), standing[pk].provenance if pk in standing else "")
    for ruling in dossier.rulings:
        for start, end, labels, (pk, *answer) in ruling.places:  # type: ignore[assignment]
            if pk in places:
                places[pk].rule([Answer((start, end, tuple(answer)))] if labels else [], ruling)

    gold: dict[int, GoldMark] = {}
    for pk, field in form.fields.items():
        if field.when:
            _follow(dossier, field, places[pk], places[field.when[0]])
        for start, end, detail in places[pk].value or ():
            gold[pk] = GoldMark(start, end, pk, places[pk].provenance, detail)
    disputes = [Dispute([place]) for place in places.values() if place.disputed]
    return Comparison(list(places.values()), disputes, sorted(gold.values()))


def _is_asked(field: Field, above: Place) -> bool:
    return any(field.is_asked({above.detail[0]: answer[2]}) for answer in above.value or ())  # type: ignore[dict-item]


def _follow(dossier: Dossier, field: Field, place: Place, above: Place) -> None:
    """A field that gold does not ask is in no dispute. It waits while the one above it is undecided."""
    if not _is_asked(field, above):
        place.value = None if above.value is None else NOTHING
        place.provenance, place.disputed, place.is_open = "", False, False
    elif above.decision and field.spec.required and not place.value and not place.decision:
        # An expert's own answer above can call for one that nobody was asked for.
        is_old = any(sheet.knew(field.id) for sheet in dossier.sheets)
        if is_old and set(place.votes) == {None}:
            place.disputed = place.is_open = True


@dataclass
class _Trial:
    """A decision that is not stored yet."""

    places: list[Ruled]
    rounds: list[int]
    provenance: Any = ""
    revision: Any = 0


def checked(dossier: Dossier, places: Sequence[Ruled]) -> list[Ruled]:
    """With what it settles in the fields that hang on these, so that no later sheet can change that."""
    form = Form(dossier.layer)
    wanted = {one.detail[0]: one for one in (_checked(form, place) for place in places)}
    before = after = _places(dossier)
    for pk, field in form.fields.items():
        if field.when and (above := field.when[0]):
            asked, cast = _is_asked(field, after[above]), set(after[pk].votes) - {None}
            if not asked and pk in wanted and wanted[pk].labels:
                message = _('"{field}" is not asked with this answer to "{other}".')
                raise Refused(message.format(field=field.title, other=form.fields[above].title))
            if asked != _is_asked(field, before[above]) and pk not in wanted:
                if asked and len(cast) == 1 and not (after[pk].value and _is_fixed(dossier, after[pk])):
                    wanted[pk] = _ruled(after[pk], cast.pop() or NOTHING)
                elif not asked and any(meeting(dossier.remarks, [after[pk]])):
                    wanted[pk] = _ruled(after[pk], NOTHING)  # or its discussion could never end
        if pk in wanted:
            after = _places(dossier, _Trial(list(wanted.values()), []))
    return list(wanted.values())


def _is_fixed(dossier: Dossier, place: Place) -> bool:
    return bool(place.decision) or dossier.standing is not None


def _places(dossier: Dossier, *more: Ruling) -> dict[Any, Place]:
    found = compare(replace(dossier, rulings=[*dossier.rulings, *more]))
    return {place.detail[0]: place for place in found.places}


def _checked(form: Form, place: Ruled) -> Ruled:
    field = form.field(place.detail[0] if place.detail else None)
    if not place.labels:
        return Ruled(*NO_WORDS, [], (field.id,))
    if place.labels != [field.id]:
        raise Refused(_("These labels are not possible in this layer."))
    return Ruled(*supporting(place[:2]), [field.id], (field.id, *field.checked(place.detail[1:])))


def majority(dispute: Dispute) -> list[Ruled]:
    """Also where final gold has no answer yet, as to a field that was added since."""
    [place], version = dispute.places, dispute.majority()
    if version is None or place.value or place.decision:
        return []
    return [_ruled(place, version[0] or NOTHING)]


def meeting(these: Sequence[Spot], those: Iterable[Spot]) -> list[bool]:
    fields = {one.detail[:1] for one in those}
    return [one.detail[:1] in fields for one in these]
