"""A kind's comparison, completed by what holds for all: confirmations and the experts' comments."""

from itertools import compress

from annotator.kinds import kind_of
from annotator.kinds.places import Comparison, Dispute, Dossier, Remark
from annotator.kinds.protocol import Adjudication


def compare(dossier: Dossier) -> Comparison:
    adjudication = kind_of(dossier.layer.stored_kind).adjudication
    found = adjudication.compare(dossier)
    if confirmed := {one for ruling in dossier.rulings if not ruling.places for one in ruling.rounds}:
        for place in found.places:
            place.hear(confirmed)
    for remark in dossier.remarks:
        _discuss(adjudication, found, remark)
    return found


def _discuss(adjudication: Adjudication, found: Comparison, remark: Remark) -> None:
    """A comment keeps its place open until the next decision there, so that it reaches an expert."""
    disputes = list(compress(found.disputes, adjudication.meeting(found.disputes, [remark])))
    if not disputes and (
        places := list(compress(found.places, adjudication.meeting(found.places, [remark])))
    ):
        disputes = [Dispute(places)]
        found.disputes = sorted([*found.disputes, *disputes], key=lambda dispute: dispute.start)
    for dispute in disputes:
        dispute.discussed = True
        decided = max((place.decision.revision for place in dispute.places if place.decision), default=-1)
        for place in dispute.places:
            place.disputed = True
            place.is_open |= remark.revision > decided
