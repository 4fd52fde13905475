from collections.abc import Sequence
from itertools import chain, repeat

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.form import Form
from annotator.kinds.marks import GoldMark, Marked, as_gold
from segmenters.text.record import Answers, Evidence, Record, SheetRecord
from segmenters.text.scheme import FIELDS
from segmenters.text.words import Words


def _marks(layer: LayerDefinition, answers: Answers, evidence: Evidence) -> list[Marked]:
    """In the order of the answers."""
    form = Form(layer)
    marks = [form.mark(name, answer, evidence.get(name)) for name, answer in answers.items()]
    counted = form.counted(marks)
    for name, mark in zip(answers, marks, strict=True):
        if mark.label not in counted and (when := form.fields[mark.label].spec.when):
            message = _('"{field}" has an answer, but is asked only when "{other}" is "{answer}"')
            raise Refused(message.format(field=name, other=when[0], answer=when[1]))
        if counted[mark.label] is not mark:
            message = _('"{field}" is answered twice, once under a former name')
            raise Refused(message.format(field=form.fields[mark.label].spec.name))
    return marks


def read_gold(layer: LayerDefinition, words: Words, record: Record, name: str) -> list[GoldMark]:
    marks = _marks(layer, record.values[name], record.evidence.get(name, {}))
    return sorted(map(as_gold, marks, chain(record.provenance.get(name, []), repeat("imported"))))


def read_sheet(layer: LayerDefinition, words: Words, sheet: SheetRecord) -> list[Marked]:
    return sorted(_marks(layer, sheet.values, sheet.evidence))


def write_gold(layer: LayerDefinition, record: Record, marks: Sequence[GoldMark]) -> None:
    form = Form(layer)
    record.values[layer.name] = form.answers(marks)
    record.provenance[layer.name] = [mark.provenance for mark in form.counted(marks).values()]
    if evidence := form.evidence(marks):
        record.evidence[layer.name] = evidence


def write_sheet(layer: LayerDefinition, sheet: SheetRecord, marks: Sequence[Marked]) -> None:
    form = Form(layer)
    sheet.kind, sheet.values, sheet.evidence = FIELDS, form.answers(marks), form.evidence(marks)
