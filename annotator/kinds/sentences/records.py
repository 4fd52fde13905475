from collections.abc import Sequence
from itertools import chain, repeat

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.marks import BOUNDARY, GoldMark, Marked
from segmenters.text.record import Record, SheetRecord
from segmenters.text.words import Words


def read_gold(layer: LayerDefinition, words: Words, record: Record, name: str) -> list[GoldMark]:
    provenance = chain(record.provenance.get(name, []), repeat("imported"))
    return [
        GoldMark(at, at, BOUNDARY, how) for at, how in zip(record.boundaries or [], provenance, strict=False)
    ]


def read_sheet(layer: LayerDefinition, words: Words, sheet: SheetRecord) -> list[Marked]:
    return [Marked(at, at, BOUNDARY) for at in sheet.boundaries]


def write_gold(layer: LayerDefinition, record: Record, marks: Sequence[GoldMark]) -> None:
    record.boundaries = [mark.end for mark in marks]
    record.provenance[layer.name] = [mark.provenance for mark in marks]


def write_sheet(layer: LayerDefinition, sheet: SheetRecord, marks: Sequence[Marked]) -> None:
    sheet.boundaries = [mark.end for mark in marks]
