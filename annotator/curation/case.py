"""Everything that adjudication knows about one document in one layer."""

from dataclasses import dataclass

from annotator.annotation.models import Sheet
from annotator.annotation.queries import latest_of_each, marks_of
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
    ready: bool  # whether the sheets are all that adjudication waits for

    def in_discussion(self) -> list[Dispute]:
        still_open = [dispute for dispute in self.comparison.disputes if dispute.is_open]
        commented = (
            list(self.gold.comments.values_list("start", "end")) if still_open and self.gold.pk else []
        )
        discussed = touching([dispute.span for dispute in still_open], commented)
        return [dispute for dispute, yes in zip(still_open, discussed, strict=True) if yes]


def _sheets_to_compare(gold: Gold) -> tuple[list[Sheet], bool]:
    """And whether they are ready. While a later round runs, gold rests on the closed rounds alone."""
    sheets = Sheet.objects.filter(document=gold.document_id, layer=gold.layer_id)
    found = list(sheets.select_related("member", "pin", "round"))
    finished = [sheet for sheet in found if sheet.state == Sheet.State.FINISHED]
    if all(sheet.round_id in gold.closed_rounds for sheet in found if sheet.is_open):
        return latest_of_each(finished), bool(finished)
    closed = [sheet for sheet in finished if sheet.round_id in gold.closed_rounds]
    return latest_of_each(closed or finished), bool(closed)


def load_case(gold: Gold) -> Case:
    words = words_of(gold.document)
    sheets, ready = _sheets_to_compare(gold)
    by_sheet = marks_of(sheets)
    marks = [by_sheet[sheet.pk] for sheet in sheets]
    decisions = list(gold.decisions.filter(undone=False).select_related("member")) if gold.pk else []
    if gold.layer.has_labels:
        pins = [sheet.pin for sheet in sheets if sheet.pin]
        boundaries = max(pins, key=lambda pin: pin.pk).boundaries if pins else final_boundaries(gold.document)
        edges = [mark[:3] for some in (*marks, gold.imported or []) for mark in some]
        units = Units.of(words, boundaries, edges)
        comparison = compare_labels(units, marks, [pin.scope for pin in pins], gold.imported, decisions)
    else:
        earlier = [one for one in decisions if all(one.created_at < s.round.created_at for s in sheets)]
        comparison = compare_boundaries(words, marks, gold.imported, decisions, earlier)
    return Case(gold, sheets, marks, decisions, comparison, ready)
