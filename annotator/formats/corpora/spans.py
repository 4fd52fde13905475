"""The one form of a sheet of spans: sorted, with no two that compare equal, and links that follow them."""

from collections.abc import Sequence
from dataclasses import replace

from segmenters.scoring.spans import span_keys
from segmenters.text.record import LabelSpan, Link, SheetRecord
from segmenters.text.words import Words


def survivors(words: Words, spans: Sequence[LabelSpan]) -> list[LabelSpan | None]:
    """For each span, the longest of those that compare equal to it. None for one without a character."""
    keys = span_keys(words, spans)
    longest = dict(sorted(zip(keys, spans, strict=True), key=lambda pair: (pair[1][1] - pair[1][0], pair[1])))
    return [longest[key] if span[0] < span[1] else None for key, span in zip(keys, spans, strict=True)]


def tidy(
    words: Words, spans: Sequence[LabelSpan], links: Sequence[Link]
) -> tuple[list[LabelSpan], list[Link]]:
    """A link needs two different ends. The caller tells the user how many marks fewer came back."""
    standing = survivors(words, spans)
    kept = sorted({span for span in standing if span})
    place = {span: at for at, span in enumerate(kept)}
    ends = ((standing[source], standing[target], label) for source, target, label in links)
    return kept, sorted({(place[a], place[b], label) for a, b, label in ends if a and b and a != b})


def in_order(sheet: SheetRecord) -> tuple[SheetRecord, list[int]]:
    """With its spans and links sorted, and for each span and then each link the place that it had."""
    if not sheet.spans:
        return sheet, []
    order = sorted(range(len(sheet.spans)), key=lambda at: sheet.spans[at])
    place = {old: new for new, old in enumerate(order)}
    links = sorted(((place[a], place[b], label), at) for at, (a, b, label) in enumerate(sheet.links))
    ordered = replace(sheet, spans=[sheet.spans[at] for at in order], links=[link for link, _ in links])
    return ordered, order + [len(order) + at for _, at in links]
