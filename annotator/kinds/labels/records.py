from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import GoldMark, Marked, as_gold, labelled
from annotator.kinds.stretches import intersection
from segmenters.text.passages import merged, overlapping
from segmenters.text.record import LabelSpan, Record, SheetRecord
from segmenters.text.scheme import SINGLE
from segmenters.text.words import Span, Words


def _marks(layer: LayerDefinition, words: Words, spans: Sequence[LabelSpan]) -> list[Marked]:
    """Without the derived labels, which follow from the others."""
    labels = layer.by_name()
    marks = sorted(
        {Marked(start, end, labels[name].id) for start, end, name in spans if not labels[name].parts}
    )
    for label in (label for label in layer.labels.values() if label.parts):
        given = merged(words.inside((start, end) for start, end, name in spans if labels[name] is label))
        implied = merged(words.inside(mark[:2] for mark in marks if mark.label in label.parts))
        if intersection(given, implied) != given:
            message = _('"{label}" is a derived label, so it cannot stand without one of its parts')
            raise Refused(message.format(label=label.name))
    if layer.stored_kind == SINGLE and overlapping(words, labelled(marks)):
        message = _('a word carries two labels of "{layer}", which is a single-choice layer')
        raise Refused(message.format(layer=layer.name))
    return marks


def read_gold(layer: LayerDefinition, words: Words, record: Record, name: str) -> list[GoldMark]:
    labels = layer.by_name()
    given = [Marked(start, end, labels[label].id) for start, end, label in sorted(record.labels[name])]
    provenance = dict(zip(given, record.provenance.get(name, []), strict=False))
    return [
        as_gold(mark, provenance.get(mark, "imported")) for mark in _marks(layer, words, record.labels[name])
    ]


def read_sheet(layer: LayerDefinition, words: Words, sheet: SheetRecord) -> list[Marked]:
    return _marks(layer, words, sheet.labels)


def _named(layer: LayerDefinition, marks: Iterable[GoldMark]) -> dict[LabelSpan, str]:
    """Each span with its provenance, sorted. The derived labels are added."""
    derived = [label for label in layer.labels.values() if label.parts]
    named: dict[LabelSpan, str] = {}
    parts: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for mark in marks:
        named[mark.start, mark.end, layer.labels[mark.label].name] = mark.provenance
        for label in derived:
            if mark.label in label.parts:
                parts[label.name, mark.provenance].append(mark[:2])
    for (name, provenance), spans in parts.items():
        named |= {(*span, name): provenance for span in merged(spans)}
    return dict(sorted(named.items()))


def write_gold(layer: LayerDefinition, record: Record, marks: Sequence[GoldMark]) -> None:
    named = _named(layer, marks)
    record.labels[layer.name], record.provenance[layer.name] = list(named), list(named.values())


def write_sheet(layer: LayerDefinition, sheet: SheetRecord, marks: Sequence[Marked]) -> None:
    sheet.labels = list(_named(layer, (as_gold(mark, "") for mark in marks)))
