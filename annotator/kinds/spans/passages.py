"""A sheet's spans, each with the links that leave it."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.kinds.definition import LabelDefinition
from annotator.kinds.marks import AnyMark, Passage
from annotator.kinds.spans.shapes import ends
from segmenters.text.words import Words


def passages_of(words: Words, marks: Sequence[AnyMark], labels: Sequence[LabelDefinition]) -> list[Passage]:
    """A derived label stands for the spans of its parts, which keep their own labels."""
    wanted = {pk for label in labels for pk in label.stands_for}
    links = defaultdict(list)
    for mark in marks:
        if mark.detail:
            source, target = ends(mark)
            links[source[:3]].append((mark.label, target[:2]))
    spans = (mark[:3] for mark in marks if not mark.detail and mark.label in wanted)
    return sorted(Passage(*span, tuple(links.get(span, ()))) for span in spans)
