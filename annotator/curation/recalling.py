"""What excluding a sheet, and taking that back, does to gold. Call with the document locked."""

from collections.abc import Collection

from annotator.annotation.models import Sheet
from annotator.curation.case import turnout_of
from annotator.curation.gold import refresh
from annotator.curation.models import Gold, Provenance, Recall
from annotator.curation.queries import gold_of


def _stands_on(gold: Gold, sheets: Collection[int]) -> bool:
    """Whether the gold that only a decision can change came from any of these. In doubt, it did."""
    if gold.standing is None or gold.is_imported:
        return False
    return gold.standing_on is None or not set(gold.standing_on).isdisjoint(sheets)


def _majorities(gold: Gold, sheets: Collection[int]) -> list[int]:
    """The decisions that counted these sheets' votes. An expert's own choice does not rest on votes."""
    rounds = set(gold.document.sheets.filter(pk__in=sheets).values_list("round", flat=True))
    accepted = gold.decisions.filter(undone=False, provenance=Provenance.MAJORITY)
    return [one.pk for one in accepted if not rounds.isdisjoint(one.rounds)]


def sheets_excluded(gold: Gold, sheets: Collection[int]) -> bool:
    """Whether gold went back to the experts. It then follows from the other sheets and their own choices."""
    if not gold.pk:
        return False
    stands_on, majorities = _stands_on(gold, sheets), _majorities(gold, sheets)
    followed = gold.standing is None and not set(gold.sheets).isdisjoint(sheets)
    acted = gold.decisions.filter(undone=False)
    goes_back = bool(stands_on or majorities or (followed and (gold.final or acted.exists())))
    if goes_back:
        before = gold.recall
        if before is None or acted.filter(revision__gt=before.revision).exists():
            held = (gold.standing, gold.standing_since, gold.standing_on)
            before = Recall(gold.revision, [], [], gold.sheets, gold.final, *held)
        gold.recall = before._replace(
            revision=gold.revision,
            sheets=[*before.sheets, *sheets],
            majorities=before.majorities + majorities,
        )
        gold.decisions.filter(pk__in=majorities).update(undone=True)
        gold.final = False
        if stands_on:
            gold.standing, gold.standing_since, gold.standing_on = None, 0, None
    refresh(gold)
    return goes_back


def sheets_reinstated(gold: Gold) -> None:
    """Gold is as it was, unless an expert has acted or other sheets have come in since."""
    recall = gold.recall
    if (
        recall
        and recall.compared is not None
        and turnout_of(gold).ids == recall.compared
        and not gold.document.sheets.filter(pk__in=recall.sheets, exclusion__isnull=False).exists()
        and not gold.decisions.filter(revision__gt=recall.revision).exists()
    ):
        gold.decisions.filter(pk__in=recall.majorities).update(undone=False)
        gold.standing, gold.standing_since = recall.standing, recall.standing_since
        gold.standing_on, gold.sheets, gold.final = recall.standing_on, recall.compared, recall.was_final
        gold.recall = None
    refresh(gold, marks_changed=gold.recall is None)


def sheet_sent_back(sheet: Sheet) -> bool:
    """Its round is waited for again. The sheet will change, so there is no way back to the gold of before."""
    gold = gold_of(sheet.document, sheet.layer)
    gold.closed_rounds = [round_ for round_ in gold.closed_rounds if round_ != sheet.round_id]
    goes_back = sheets_excluded(gold, [sheet.pk])
    refresh(gold, marks_changed=True)
    return goes_back
