"""Everything that adjudication knows about one document in one layer."""

from dataclasses import dataclass

from annotator.annotation.models import Sheet
from annotator.annotation.queries import finished_sheets, latest_of_each, marks_of
from annotator.annotation.spans import Marked
from annotator.annotation.units import Units
from annotator.curation.comparison import Comparison, Dispute, compare_boundaries, compare_labels, touching
from annotator.curation.models import Decision, Gold
from annotator.curation.queries import final_boundaries
from annotator.documents.texts import words_of


@dataclass
class Case:
    gold: Gold
    sheets: list[Sheet]  # each person's latest finished one
    marks: list[list[Marked]]
    decisions: list[Decision]  # those that stand
    comparison: Comparison
    units: Units | None  # in a label layer

    def in_discussion(self) -> list[Dispute]:
        still_open = [dispute for dispute in self.comparison.disputes if dispute.is_open]
        commented = (
            list(self.gold.comments.values_list("start", "end")) if still_open and self.gold.pk else []
        )
        discussed = touching([dispute.span for dispute in still_open], commented)
        return [dispute for dispute, yes in zip(still_open, discussed, strict=True) if yes]


def load_case(gold: Gold) -> Case:
    words = words_of(gold.document)
    finished = finished_sheets().filter(document=gold.document_id, layer=gold.layer_id)
    sheets = latest_of_each(finished.select_related("member", "pin"))
    by_sheet = marks_of(sheets)
    marks = [by_sheet[sheet.pk] for sheet in sheets]
    decisions = list(gold.decisions.filter(undone=False).select_related("member")) if gold.pk else []
    if not gold.layer.has_labels:
        return Case(
            gold, sheets, marks, decisions, compare_boundaries(words, marks, gold.imported, decisions), None
        )
    pins = [sheet.pin for sheet in sheets if sheet.pin]
    boundaries = max(pins, key=lambda pin: pin.pk).boundaries if pins else final_boundaries(gold.document)
    edges = [mark[:3] for some in (*marks, gold.imported or []) for mark in some]
    units = Units.of(words, boundaries, edges)
    comparison = compare_labels(units, marks, [pin.scope for pin in pins], gold.imported, decisions)
    return Case(gold, sheets, marks, decisions, comparison, units)
