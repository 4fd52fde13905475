"""A change of the kind `span` sets or removes one. With a detail (start, end, label) it takes that span's
place and links, which moves an end or gives another label. A change of the kind `link` is that link's mark.
"""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.core.phrases import nphrase, phrase
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import Marked, Pinned, Suggestion
from annotator.kinds.protocol import Change, Edit, SheetMarks
from annotator.kinds.spans import shapes
from segmenters.text.words import Words

CHANGES: tuple[str, ...] = ("span", "link")


def apply(layer: LayerDefinition, words: Words, sheet: SheetMarks, change: Change) -> Edit:
    is_link = change.kind == "link"
    shapes.require_numbers(change.detail, *((4,) if is_link else (0, 3)))
    mark = Marked(change.start, change.end, change.label, change.detail if is_link else ())
    shapes.require_possible(layer, words, [mark])
    title = layer.labels[mark.label].title
    if is_link:
        return _set_link(words, sheet, mark, change.on, title)
    if not change.on:
        return _remove_span(words, sheet, mark, title)
    if not shapes.in_scope(words, mark, sheet.scope()):
        raise Refused(_("A span must lie wholly in the layer's scope."))
    if not change.detail:
        return _set_span(words, sheet, mark, [], phrase("marked a span as {label}", label=title))
    former = Marked(*change.detail)  # type: ignore[arg-type]
    shapes.require_possible(layer, words, [former])
    if former.label == mark.label:
        text = phrase("moved an end of a span of {label}", label=title)
    else:
        text = phrase(
            "changed a span from {label} to {other}", label=layer.labels[former.label].title, other=title
        )
    return _set_span(words, sheet, mark, _equal(words, sheet, former), text)


def _equal(words: Words, sheet: SheetMarks, mark: Marked) -> list[Marked]:
    """What the sheet has that compares equal to this mark: one, or none."""
    near = sheet.overlapping(shapes.whole_words(words, mark[:2]))
    wanted, *keys = shapes.keys_of(words, [mark, *near])
    return [one for one, key in zip(near, keys, strict=True) if key == wanted]


def _links_on(sheet: SheetMarks, spans: list[Marked]) -> list[Marked]:
    if not spans:
        return []
    return [mark for mark in sheet.everything() if mark.detail and set(shapes.ends(mark)) & set(spans)]


def _set_span(words: Words, sheet: SheetMarks, span: Marked, former: list[Marked], text: str) -> Edit:
    replaced = [*{*former, *_equal(words, sheet, span)}]
    links, moved = _links_on(sheet, replaced), set()
    for one in links:
        source, target = (span if end in replaced else end for end in shapes.ends(one))
        if source != target:
            moved.add(shapes.link(source, target, one.label))
    return Edit([*replaced, *links], [span, *sorted(moved)], text, span[:2])


def _remove_span(words: Words, sheet: SheetMarks, span: Marked, title: str) -> Edit:
    removed = _equal(words, sheet, span)
    text = phrase("removed a span of {label}", label=title)
    if links := _links_on(sheet, removed):
        text = nphrase(
            "removed a span of {label} with {count} link",
            "removed a span of {label} with {count} links",
            len(links),
            label=title,
        )
    return Edit([*removed, *links], [], text, span[:2])


def _set_link(words: Words, sheet: SheetMarks, mark: Marked, on: bool, title: str) -> Edit:
    removed = _equal(words, sheet, mark)
    if not on:
        return Edit(removed, [], phrase("removed the link {label}", label=title), mark[:2])
    sources, targets = (_equal(words, sheet, end) for end in shapes.ends(mark))
    if not sources or not targets or sources == targets:
        raise Refused(_("A link needs two different spans of this sheet."))
    added = [shapes.link(sources[0], targets[0], mark.label)]
    return Edit(removed, added, phrase("drew the link {label}", label=title), mark[:2])


def check_finished(layer: LayerDefinition, sheet: SheetMarks) -> None:
    """Any sheet can be finished."""


def checked_suggestions(
    layer: LayerDefinition, words: Words, pinned: Pinned, marks: Sequence[Suggestion]
) -> list[Suggestion]:
    """Without those that leave the round's scope."""
    shapes.require_possible(layer, words, marks)
    spans, links = shapes.keyed(words, marks)
    known = set(spans)
    if any(one.source == one.target or not {one.source, one.target} <= known for one in links):
        raise Refused(_("A link needs two different spans of this sheet."))
    return shapes.tidied(words, [mark for mark in marks if shapes.in_scope(words, mark, pinned.scope)])
