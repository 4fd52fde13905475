"""A student's own sheets beside gold, once the manager has opened a round's feedback."""

from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotator.agreement.scores import against_gold
from annotator.annotation.blindness import reveal
from annotator.annotation.checks import leaders
from annotator.annotation.marks import marks_of
from annotator.annotation.models import COUNTING, Round, Sheet
from annotator.curation.models import Gold
from annotator.curation.queries import gold_of
from annotator.curation.state import describe_comparison
from annotator.documents.texts import words_of
from annotator.kinds.comparing import compare
from annotator.kinds.places import Ballot, Dossier
from annotator.projects.models import Member


def sheets_with_feedback(member: Member) -> QuerySet[Sheet]:
    final = Gold.objects.filter(document=OuterRef("document"), layer=OuterRef("layer"), final=True)
    own = member.sheets.filter(round__feedback_open=True)
    settled = own.filter(Exists(final), exclusion=None)
    real = set(settled.filter(is_check=False).values_list("pk", flat=True))
    due = [check for check, leader in leaders(own).items() if leader in real]
    shown = COUNTING | Q(round__is_practice=True) | Q(pk__in=due)
    return settled.filter(shown, state=Sheet.State.FINISHED)


def revealed(member: Member, sheets: QuerySet[Sheet]) -> QuerySet[Sheet]:
    """Those of the person's sheets whose gold they may now see."""
    return reveal(member, sheets.values_list("document", flat=True)).of(sheets)


def scores(member: Member, round_: Round) -> list[dict[str, Any]]:
    """For each layer, the person's agreement with gold overall and on each document, worst first."""
    found = []
    for layer in round_.layers.all():
        sheets = revealed(member, sheets_with_feedback(member).filter(round=round_, layer=layer))
        if one := against_gold(layer, sheets):
            found.append(one)
    return found


def differences(sheet: Sheet) -> dict[str, Any]:
    """The sheet against gold, with the experts' reasons and nothing of anyone else's sheet."""
    gold = gold_of(sheet.document, sheet.layer)
    both = [marks_of([sheet])[sheet.pk], [one.mark for one in gold.marks]]
    dossier = Dossier(
        layer=sheet.layer.definition(),
        words=words_of(sheet.document),
        sheets=[Ballot(marks, None, sheet.pinned, sheet.newest_label) for marks in both],
        standing=gold.marks,
        boundaries=sheet.pinned.boundaries,
    )
    # The places come from these two alone: a decision can name one that only someone else marked.
    comparison = compare(dossier)
    decisions = list(gold.decisions.filter(undone=False).select_related("member"))
    decided = {
        (one.start, one.end, one.detail): one for one in compare(replace(dossier, rulings=decisions)).places
    }
    for place in comparison.places:
        if same := decided.get((place.start, place.end, place.detail)):
            place.decision, place.provenance = same.decision, same.provenance
        if sheet.round.checks_each:  # how gold came about would tell a check, so only reasons are given
            place.provenance = ""
            place.decision = place.decision if place.decision and place.decision.reason else None
    shown = {place.decision for dispute in comparison.disputes for place in dispute.places}
    return describe_comparison(comparison, [_("You"), _("Gold")], [one for one in decisions if one in shown])
