"""An expert takes or rejects single spans and links."""

from collections.abc import Sequence
from typing import cast

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.definition import LINK
from annotator.kinds.marks import Marked, Ruled
from annotator.kinds.places import Dispute, Dossier
from annotator.kinds.spans import shapes
from annotator.kinds.spans.comparison import compare
from annotator.kinds.spans.places import MarkPlace, mark_at, meeting, verdict
from annotator.kinds.spans.shapes import Key
from segmenters.scoring.spans import LinkKey

__all__ = ["checked", "compare", "majority", "meeting"]


def checked(dossier: Dossier, places: Sequence[Ruled]) -> list[Ruled]:
    """A link that is taken brings those of its ends that gold lacks."""
    known = {place.key: place for place in cast(list[MarkPlace], compare(dossier).places)}
    wanted = sorted((one for place in places for one in _verdicts(dossier, known, place)), key=lambda v: v[1])
    marks = [mark for mark, _taken in wanted]
    shapes.require_possible(dossier.layer, dossier.words, marks)
    found = dict(zip(shapes.keys_of(dossier.words, marks), wanted, strict=True))
    for key, (mark, taken) in list(found.items()):
        if not isinstance(key, LinkKey) or not taken:
            continue
        for end, given in zip((key.source, key.target), shapes.ends(mark), strict=True):
            if key.source == key.target or (end in found and not found[end][1]):
                raise Refused(_("A link needs two different spans that gold has."))
            if end not in known or not known[end].value:
                found.setdefault(end, (known[end].mark if end in known else given, True))
    if not found:
        raise Refused(_("Nobody has marked anything on these words."))
    return sorted(verdict(*one) for one in found.values())


def _verdicts(dossier: Dossier, known: dict[Key, MarkPlace], place: Ruled) -> list[tuple[Marked, bool]]:
    """With a place's detail it decides that mark. With a mark's, it gives all labels that gold has there."""
    shapes.require_numbers(place.detail, 0, 1, 4, 5)
    if len(place.detail) in (1, 5):
        if not set(place.labels) <= {place.detail[0]}:
            raise Refused(_("These labels are not possible in this layer."))
        return [(mark_at(place), bool(place.labels))]
    labels = dossier.layer.settable(LINK if place.detail else "")
    others = [Marked(place.start, place.end, one, place.detail) for one in labels if one not in place.labels]
    shapes.require_possible(dossier.layer, dossier.words, others)
    return [
        *((Marked(place.start, place.end, label, place.detail), True) for label in place.labels),
        *((known[key].mark, False) for key in shapes.keys_of(dossier.words, others) if key in known),
    ]


def majority(dispute: Dispute) -> list[Ruled]:
    places = cast(list[MarkPlace], dispute.places)
    # Where an expert has taken one version, the majority's could double it.
    if any(place.value or place.waits for place in places) or not (version := dispute.majority()):
        return []
    return [
        verdict(place.mark, bool(value))
        for place, value in zip(places, version, strict=True)
        if place.value is None
    ]
