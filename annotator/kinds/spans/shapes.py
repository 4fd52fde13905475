"""Spans and links as marks, and the keys by which they are compared.

A span has no detail. A link lies where its source does and carries its own label. Its detail is the source's
label, and the target's start, end and label.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, cast

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.definition import LINK, LayerDefinition
from annotator.kinds.marks import AnyMark, GoldMark, Marked, Suggestion
from annotator.kinds.stretches import within
from segmenters.scoring.spans import LinkKey, SpanKey, span_keys
from segmenters.text.words import Span, Words

Key = SpanKey | LinkKey
Row = TypeVar("Row", Marked, GoldMark, Suggestion)


def link(source: Marked, target: Marked, label: int) -> Marked:
    return Marked(source.start, source.end, label, (source.label, *target[:3]))


def ends(mark: AnyMark) -> tuple[Marked, Marked]:
    """A link's source and target."""
    label, *target = cast(tuple[Any, ...], mark.detail)
    return Marked(mark.start, mark.end, label), Marked(*target)


def spans_in(mark: AnyMark) -> tuple[Marked, ...]:
    """A span itself, or a link's ends."""
    return ends(mark) if mark.detail else (Marked(*mark[:3]),)


def keys_of(words: Words, marks: Sequence[AnyMark]) -> list[Key]:
    """In the same order."""
    spans = iter(span_keys(words, (span[:3] for mark in marks for span in spans_in(mark))))
    return [LinkKey(next(spans), next(spans), mark.label) if mark.detail else next(spans) for mark in marks]


def keyed(words: Words, marks: Sequence[AnyMark]) -> tuple[list[SpanKey], list[LinkKey]]:
    """A sheet as the library scores it."""
    keys = keys_of(words, marks)
    return [key for key in keys if isinstance(key, SpanKey)], [
        key for key in keys if isinstance(key, LinkKey)
    ]


def longest(span: AnyMark) -> tuple[int, int]:
    """Of spans that compare equal, the one with the greatest such value is kept."""
    return span.end - span.start, span.start


def tidied(words: Words, rows: Sequence[Row]) -> list[Row]:
    """Sorted, with no two that compare equal, and only those links that have two different ends here."""
    kept: dict[Key, Row] = {}
    for key, row in sorted(zip(keys_of(words, rows), rows, strict=True), key=lambda pair: longest(pair[1])):
        kept[key] = row
    found = []
    for key, row in kept.items():
        if isinstance(key, SpanKey):
            found.append(row)
        elif key.source != key.target and key.source in kept and key.target in kept:
            moved = link(Marked(*kept[key.source][:3]), Marked(*kept[key.target][:3]), row.label)
            found.append(row._replace(start=moved.start, end=moved.end, detail=moved.detail))
    return sorted(found)


def whole_words(words: Words, span: Span) -> Span:
    """From the first to the last word that a span touches. One that touches none stays as it is."""
    [(first, last)] = words.touched([span])
    return (int(words.starts[first]), int(words.ends[last - 1])) if first < last else span


def in_scope(words: Words, mark: AnyMark, scope: Sequence[Span] | None) -> bool:
    """A span is never cut, so all its words must lie in one run of the scope."""
    if scope is None:
        return True
    stretches = (whole_words(words, span[:2]) for span in spans_in(mark))
    return all(within(stretch, scope) == [stretch] for stretch in stretches)


def require_numbers(detail: Sequence[Any], *lengths: int) -> None:
    if len(detail) not in lengths or any(type(one) is not int for one in detail):
        raise Refused(_("This detail does not describe a span or a link."))


def require_possible(layer: LayerDefinition, words: Words, marks: Iterable[AnyMark]) -> None:
    labels, link_labels = layer.settable(), layer.settable(LINK)
    for mark in marks:
        require_numbers(mark.detail, 0, 4)
        spans = spans_in(mark)
        if any(span.label not in labels for span in spans) or (mark.detail and mark.label not in link_labels):
            raise Refused(_("This layer has no such label. The manager may have removed it."))
        if not all(0 <= span.start < span.end <= len(words.text) for span in spans):
            raise Refused(_("A span must lie in the text and hold at least one character."))
