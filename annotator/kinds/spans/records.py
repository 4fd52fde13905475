from collections.abc import Sequence

from annotator.kinds.definition import LINK, LayerDefinition
from annotator.kinds.marks import AnyMark, GoldMark, Marked, as_gold
from annotator.kinds.spans.shapes import ends, link, tidied
from segmenters.text.record import LabelSpan, Link, Record, SheetRecord
from segmenters.text.scheme import SPANS
from segmenters.text.words import Words


def as_marks(layer: LayerDefinition, spans: Sequence[LabelSpan], links: Sequence[Link]) -> list[Marked]:
    """The spans and then the links, in their order."""
    labels, link_labels = layer.by_name(), layer.by_name(LINK)
    marks = [Marked(start, end, labels[name].id) for start, end, name in spans]
    return marks + [
        link(marks[source], marks[target], link_labels[name].id) for source, target, name in links
    ]


def read_gold(layer: LayerDefinition, words: Words, record: Record, name: str) -> list[GoldMark]:
    marks = as_marks(layer, record.spans[name], record.links.get(name, []))
    provenance = dict(zip(marks, record.provenance.get(name, []), strict=False))
    return tidied(words, [as_gold(mark, provenance.get(mark, "imported")) for mark in marks])


def read_sheet(layer: LayerDefinition, words: Words, sheet: SheetRecord) -> list[Marked]:
    return tidied(words, as_marks(layer, sheet.spans, sheet.links))


def _named(layer: LayerDefinition, marks: Sequence[AnyMark]) -> tuple[list[LabelSpan], list[Link], list[int]]:
    """The spans and the links, sorted, and the place that each of them has in `marks`."""
    names = {pk: label.name for pk, label in layer.labels.items()}
    spans = sorted(
        ((one.start, one.end, names[one.label]), at) for at, one in enumerate(marks) if not one.detail
    )
    place = {marks[at][:3]: new for new, (_, at) in enumerate(spans)}
    links = sorted(
        ((place[source[:3]], place[target[:3]], names[one.label]), at)
        for at, one in enumerate(marks)
        if one.detail
        for source, target in [ends(one)]
    )
    return [span for span, _ in spans], [one for one, _ in links], [at for _, at in (*spans, *links)]


def write_gold(layer: LayerDefinition, record: Record, marks: Sequence[GoldMark]) -> None:
    record.spans[layer.name], links, order = _named(layer, marks)
    if links:
        record.links[layer.name] = links
    record.provenance[layer.name] = [marks[at].provenance for at in order]


def write_sheet(layer: LayerDefinition, sheet: SheetRecord, marks: Sequence[Marked]) -> None:
    sheet.spans, sheet.links, _ = _named(layer, marks)
    sheet.kind = SPANS
