"""A place is a gap that someone marked. Versions of one cut, a few words apart, are one dispute."""

from collections.abc import Sequence
from itertools import combinations

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.marks import BOUNDARY, GoldMark, Ruled
from annotator.kinds.places import NOTHING, Comparison, Dispute, Dossier, Place, Ruling, meeting_by_offsets
from annotator.kinds.sentences.editing import gap_at
from segmenters.scoring.alignment import DEFAULT_TOLERANCE, match_gaps
from segmenters.text.words import Words

CUT = frozenset([BOUNDARY])

meeting = meeting_by_offsets


def compare(dossier: Dossier) -> Comparison:
    words = dossier.words
    marked = [{mark.end for mark in sheet.marks} for sheet in dossier.sheets]
    standing = {mark.end: mark.provenance for mark in dossier.standing or []}
    decided = {place.end for ruling in dossier.rulings for place in ruling.places}
    remarked = words.boundaries(remark.end for remark in dossier.remarks if remark.start == remark.end)
    places = {
        at: Place(at, at, tuple([CUT if at in marks else NOTHING for marks in marked]), dossier.rounds)
        for at in sorted(decided.union(standing, remarked, *marked))
    }
    for at, place in places.items():
        if dossier.standing is None:
            place.merge_votes()
        else:
            place.stand(CUT if at in standing else NOTHING, standing.get(at, ""))
    for ruling in dossier.rulings:
        for ruled in ruling.places:
            places[ruled.end].rule(ruled.labels, ruling)

    near_misses = [
        pair
        for left, right in combinations([*marked, set(standing)] if standing else marked, 2)
        for pair in match_gaps(words.gaps(left - right), words.gaps(right - left), DEFAULT_TOLERANCE)
    ]
    if dossier.standing is None:
        near_misses += _hold_back_doubled_cuts(words, places)
    disputes = _group(words, [place for place in places.values() if place.disputed], near_misses)
    _join_cuts_made_elsewhere(disputes, places, dossier.rulings)
    gold = [GoldMark(at, at, BOUNDARY, place.provenance) for at, place in places.items() if place.value]
    return Comparison(list(places.values()), disputes, gold)


def _hold_back_doubled_cuts(words: Words, places: dict[int, Place]) -> list[tuple[int, int]]:
    """A later round may agree on a cut beside a decided one. Taking both would double it."""
    cuts = [place for place in places.values() if place.value]
    decided = words.gaps(place.end for place in cuts if place.is_open and not any(place.votes))
    agreed = words.gaps(place.end for place in cuts if place.decision is None) if decided else []
    pairs = match_gaps(decided, agreed, DEFAULT_TOLERANCE)
    for at in words.offsets(gap for _decided, gap in pairs):
        places[at].value = None
        places[at].hear(())
    return pairs


def _group(words: Words, disputed: list[Place], near_misses: list[tuple[int, int]]) -> list[Dispute]:
    index = {gap: at for at, gap in enumerate(words.gaps(place.end for place in disputed))}
    pairs = [sorted(pair) for pair in near_misses if pair[0] in index and pair[1] in index]
    with_next = {at for left, right in pairs for at in range(index[left], index[right])}
    disputes: list[Dispute] = []
    for at, place in enumerate(disputed):
        if at - 1 in with_next:
            disputes[-1].places.append(place)
        else:
            disputes.append(Dispute([place]))
    return disputes


def _made_elsewhere(place: Place) -> bool:
    return place.value == CUT and place.decision is not None and not any(place.votes)


def _join_cuts_made_elsewhere(
    disputes: list[Dispute], places: dict[int, Place], rulings: Sequence[Ruling]
) -> None:
    """An expert who rejects every version and cuts where nobody did has made one more version."""
    dispute_of = {place: dispute for dispute in disputes for place in dispute.places}
    for ruling in rulings:
        cuts = [places[ruled.end] for ruled in ruling.places if ruled.labels]
        rejected = [places[ruled.end] for ruled in ruling.places if not ruled.labels]
        versions = [place for place in rejected if any(place.votes)] or rejected
        concerned = {dispute_of[place] for place in versions if place in dispute_of}
        if len(cuts) == len(concerned) == 1 and cuts[0].decision is ruling and _made_elsewhere(cuts[0]):
            [cut], [dispute] = cuts, concerned
            if (own := dispute_of.get(cut)) is dispute or (own and len(own.places) > 1):
                continue
            if own:
                disputes.remove(own)
            cut.disputed, dispute_of[cut] = True, dispute
            dispute.places = sorted([*dispute.places, cut], key=lambda place: place.end)


def checked(dossier: Dossier, places: Sequence[Ruled]) -> list[Ruled]:
    words, found = dossier.words, {}
    for place in places:
        if not set(place.labels) <= CUT:
            raise Refused(_("These labels are not possible in this layer."))
        [at] = words.offsets([gap_at(words, place.end)])
        found[at] = Ruled(at, at, sorted(set(place.labels)))
    if dossier.rulings and any(place.labels for place in places):
        found |= {at: Ruled(at, at, []) for at in _replaced_cuts(dossier, set(found))}
    return list(found.values())


def _replaced_cuts(dossier: Dossier, decided: set[int]) -> list[int]:
    """Choosing another version of a cut takes back the one that an earlier decision made elsewhere."""
    return [
        place.end
        for dispute in compare(dossier).disputes
        if (others := {place.end for place in dispute.places if not _made_elsewhere(place)})
        and others <= decided
        for place in dispute.places
        if _made_elsewhere(place) and place.end not in decided
    ]


def majority(dispute: Dispute) -> list[Ruled]:
    # Where an expert has decided part of a near miss, the majority's part could double or drop the cut.
    if any(place.value is not None for place in dispute.places) or not (version := dispute.majority()):
        return []
    return [
        Ruled(place.start, place.end, sorted(value or ()))
        for place, value in zip(dispute.places, version, strict=True)
    ]
