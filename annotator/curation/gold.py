"""Keeping gold in step with sheets and imports. Call each of these with the document locked."""

from django.utils.translation import gettext as _

from annotator.annotation.history import lock_finished
from annotator.annotation.models import Sheet
from annotator.core.errors import Conflict
from annotator.core.phrases import phrase
from annotator.curation.case import Case, load_case, turnout_of
from annotator.curation.models import Gold, Recall
from annotator.curation.queries import gold_of
from annotator.curation.sentence_counts import count_sentences
from annotator.documents.models import Document
from annotator.kinds.marks import GoldMark
from annotator.projects.models import Layer


def hold(gold: Gold) -> None:
    """Before its sheets change: from here on, what they say against final gold is a dispute."""
    if gold.final and gold.standing is None:
        gold.standing, gold.standing_since = gold.marks, gold.revision
        gold.standing_on = gold.sheets


def refresh(gold: Gold, marks_changed: bool = False) -> Case:
    """Work out gold and its state again, and save it."""
    turnout = turnout_of(gold)
    if turnout.ids != gold.sheets:
        hold(gold)
    case = load_case(gold, turnout)
    work_out(case, marks_changed)
    gold.save()
    count_sentences(gold.document)
    return case


def work_out(case: Case, marks_changed: bool = False) -> None:
    """Without a query. Nothing else writes `marks` or `final`."""
    gold, turnout = case.gold, case.turnout
    other_sheets = turnout.ids != gold.sheets
    places, disputes = case.comparison.places, case.comparison.disputes
    still_open = [dispute for dispute in disputes if dispute.is_open]
    gold.ready = gold.standing is not None or bool(turnout.rounds)
    gold.awaits_confirmation = case.awaits_confirmation
    complete = gold.ready and not gold.awaits_confirmation and all(one.value is not None for one in places)
    gold.final = complete and (gold.final or gold.standing is not None or not still_open)
    gold.disputes, gold.open_disputes = len(disputes), len(still_open)
    gold.discussions = sum(dispute.discussed for dispute in still_open)
    gold.marks, gold.sheets = case.comparison.gold, turnout.ids
    gold.revision += 1
    if marks_changed and gold.recall:
        gold.recall = Recall(gold.recall.revision, gold.recall.sheets, gold.recall.majorities)
    if other_sheets or marks_changed:
        gold.sheets_revision = gold.revision


def sheets_changed(document: Document, layer: Layer) -> None:
    """After sheets were imported or withdrawn."""
    refresh(gold_of(document, layer))


def sheet_finished(sheet: Sheet) -> None:
    """A late sheet joins an adjudication that has begun, and is locked like the others."""
    if not sheet.counts:
        return
    case = refresh(gold_of(sheet.document, sheet.layer))
    if any(sheet.round_id in decision.rounds for decision in case.decisions):
        lock_finished(
            Sheet.objects.filter(pk=sheet.pk), None, phrase("locked the sheet, as adjudication began")
        )


def sheet_reopened(sheet: Sheet) -> None:
    """Its round is waited for again, or the other sheets alone would become gold."""
    if not sheet.counts:
        return
    gold = gold_of(sheet.document, sheet.layer)
    gold.closed_rounds = [round_ for round_ in gold.closed_rounds if round_ != sheet.round_id]
    refresh(gold)


def is_news(gold: Gold, marks: list[GoldMark]) -> bool:
    """Whether imported marks would change gold. Refuses those that contradict it."""
    known = [gold.standing] + ([gold.marks] if gold.final else [])
    wanted = sorted(one.mark for one in marks)
    if any(old is not None and sorted(one.mark for one in old) == wanted for old in known):
        return False
    if gold.final or (gold.pk and gold.decisions.filter(undone=False).exists()):
        message = _('it has other gold in the layer "{layer}" already; import it under another name')
        raise Conflict(message.format(layer=gold.layer.name))
    return True


def import_gold(document: Document, layer: Layer, marks: list[GoldMark]) -> None:
    gold = gold_of(document, layer)
    if is_news(gold, marks):
        gold.standing, gold.is_imported, gold.recall = marks, True, None
        refresh(gold, marks_changed=True)
