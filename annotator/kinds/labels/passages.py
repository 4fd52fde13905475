"""A sheet's passages, with the punctuation that their first and last sentence have."""

from collections.abc import Sequence

from annotator.kinds.definition import LabelDefinition
from annotator.kinds.marks import AnyMark, Passage
from annotator.kinds.units import Units
from segmenters.text.passages import merged
from segmenters.text.words import Words


def passages_of(words: Words, marks: Sequence[AnyMark], labels: Sequence[LabelDefinition]) -> list[Passage]:
    found = []
    for label in labels:
        if runs := merged(words.inside(mark[:2] for mark in marks if mark.label in label.stands_for)):
            units = Units(words, sorted({edge for run in runs for edge in run} - {0, len(words)}))
            extents = dict(zip(units.ranges, units.spans(), strict=True))
            found += [Passage(*extents[run], label.id) for run in runs]
    return sorted(found)
