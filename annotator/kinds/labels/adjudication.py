"""A place is a sentence. Consecutive ones with the same disagreement are one dispute."""

from collections.abc import Sequence
from itertools import groupby

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.marks import GoldMark, Ruled
from annotator.kinds.places import Comparison, Dispute, Dossier, Place, meeting_by_offsets
from annotator.kinds.stretches import joined, remainders
from annotator.kinds.units import Units
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Span, Words

meeting = meeting_by_offsets


def compare(dossier: Dossier) -> Comparison:
    edges = [*(mark for sheet in dossier.sheets for mark in sheet.marks), *(dossier.standing or [])]
    units = Units.of(dossier.words, dossier.boundaries, edges)  # type: ignore[arg-type]
    spans, columns = units.spans(), []
    for sheet in dossier.sheets:
        asked = set(units.within(sheet.pinned.scope))
        columns.append([value if at in asked else None for at, value in enumerate(units.labels(sheet.marks))])
    places = [
        Place(*span, tuple([column[at] for column in columns]), dossier.rounds)
        for at, span in enumerate(spans)
    ]
    gold = (
        _from_votes(places, spans)
        if dossier.standing is None
        else _from_standing(places, units, dossier.standing)
    )
    before = {place: place.value if place.is_open else None for place in places}

    # Decisions keep their own offsets, so they hold even if a later round pins other sentences.
    for ruling in dossier.rulings:
        for start, end, labels, _detail in ruling.places:
            for at in units.within([(start, end)]):
                places[at].rule(labels, ruling)
            gold = _cut_out(dossier.words, gold, (start, end))
            gold += [GoldMark(start, end, label, ruling.provenance) for label in labels]

    runs = groupby(places, key=lambda place: (place.votes, before[place]) if place.disputed else None)
    return Comparison(places, [Dispute(list(run)) for same, run in runs if same], sorted(gold))


def _from_votes(places: list[Place], spans: list[Span]) -> list[GoldMark]:
    carrying: dict[tuple[int, str], list[int]] = {}
    for at, place in enumerate(places):
        place.merge_votes()
        for label in place.value or ():
            carrying.setdefault((label, place.provenance), []).append(at)
    return [
        GoldMark(*run, label, how)
        for (label, how), indices in carrying.items()
        for run in joined(spans, indices)
    ]


def _from_standing(places: list[Place], units: Units, standing: Sequence[GoldMark]) -> list[GoldMark]:
    provenance = {at: mark.provenance for mark in standing for at in units.within([mark[:2]])}
    for at, value in enumerate(units.labels(standing)):
        places[at].stand(value, provenance.get(at, ""))
    return list(standing)


def _cut_out(words: Words, gold: list[GoldMark], span: Span) -> list[GoldMark]:
    kept: list[GoldMark] = []
    for mark in gold:
        if mark.end <= span[0] or span[1] <= mark.start:
            kept.append(mark)
        else:
            kept += [
                GoldMark(*rest, mark.label, mark.provenance) for rest in remainders(words, mark[:2], span)
            ]
    return kept


def checked(dossier: Dossier, places: Sequence[Ruled]) -> list[Ruled]:
    allowed, single = dossier.layer.settable().keys(), dossier.layer.stored_kind == SINGLE
    if any(not set(one.labels) <= allowed or (single and len(set(one.labels)) > 1) for one in places):
        raise Refused(_("These labels are not possible in this layer."))
    if any(first == last for first, last in dossier.words.inside(one[:2] for one in places)):
        raise Refused(_("The span holds no word."))
    return [Ruled(one.start, one.end, sorted(set(one.labels))) for one in places]


def majority(dispute: Dispute) -> list[Ruled]:
    if (version := dispute.majority()) is None:
        return []
    runs = [list(run) for empty, run in groupby(dispute.places, lambda place: place.value is None) if empty]
    return [Ruled(run[0].start, run[-1].end, sorted(version[0] or ())) for run in runs]
