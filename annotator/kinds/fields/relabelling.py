"""Merging or removing an option, and removing a field."""

from collections.abc import Callable, Sequence
from typing import Any

from annotator.kinds.fields.form import CANNOT_TELL, NO_WORDS
from annotator.kinds.marks import Detail, GoldMark, Ruled
from annotator.kinds.relabelling import Merge
from segmenters.text.words import Words


def _answer(merge: Merge, field: Any, given: Any) -> Detail | None:
    """None where nothing is left: "none of these" is an answer that nobody gave."""
    if field == merge.label:
        return None
    if field != merge.parent or given == CANNOT_TELL or merge.label not in given:
        return given
    return tuple(merge.labels(given)) or None


def marks(merge: Merge, words: Callable[[], Words], rows: Sequence[Any]) -> list[Any]:
    answers = ((row, _answer(merge, row.label, row.detail)) for row in rows)
    return [row._replace(detail=answer) for row, answer in answers if answer is not None]


def places(
    merge: Merge, words: Callable[[], Words], ruled: Sequence[Ruled], gold: Sequence[GoldMark]
) -> list[Ruled]:
    def rewritten(place: Ruled) -> Ruled:
        field = place.detail[0]
        answer = _answer(merge, field, place.detail[1:])
        return Ruled(*NO_WORDS, [], (field,)) if answer is None else place._replace(detail=(field, *answer))

    return [rewritten(place) for place in ruled]


def detail(merge: Merge, given: Detail) -> Detail:
    return given
