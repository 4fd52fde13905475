"""A student's own sheets beside gold, once the manager has opened a round's feedback."""

from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from annotator.agreement.loading import annotated_documents
from annotator.agreement.report import GOLD_MEASURES, Row, estimates
from annotator.annotation.models import Round, Sheet
from annotator.annotation.queries import finished_sheets, hidden_documents, marks_of
from annotator.annotation.units import Units
from annotator.curation.comparison import compare_boundaries, compare_labels
from annotator.curation.models import Gold
from annotator.curation.queries import gold_of
from annotator.curation.state import describe_comparison
from annotator.documents.texts import words_of
from annotator.projects.models import Member
from segmenters.scoring.alignment import DEFAULT_TOLERANCE


def sheets_with_feedback(member: Member) -> QuerySet[Sheet]:
    final = Gold.objects.filter(document=OuterRef("document"), layer=OuterRef("layer"), final=True)
    sheets = finished_sheets().filter(Exists(final), member=member, round__feedback_open=True)
    return sheets.exclude(document__in=hidden_documents(member))


def scores(member: Member, round_: Round) -> list[dict[str, Any]]:
    """For each layer, the person's agreement with gold overall and on each document, worst first."""
    found = []
    for layer in round_.layers.all():
        sheets = sheets_with_feedback(member).filter(round=round_, layer=layer)
        counts = {
            (sheet, item.document): item.tallies.tally([reading, item.gold])[None]
            for item in annotated_documents(layer, sheets, DEFAULT_TOLERANCE)
            for sheet, reading in item.readings.items()
            if item.gold
        }
        lines: list[tuple[Sheet, Any, list[Row]]] = [
            (sheet, document, list(estimates(layer, [one], GOLD_MEASURES)))
            for (sheet, document), one in counts.items()
        ]
        lines.sort(key=lambda line: 2 if line[2][0]["value"] is None else line[2][0]["value"])
        if lines:
            found.append(
                {
                    "layer": layer,
                    "overall": list(estimates(layer, [*counts.values()], GOLD_MEASURES)),
                    "lines": lines,
                }
            )
    return found


def differences(sheet: Sheet) -> dict[str, Any]:
    """The sheet against gold, with the experts' reasons and nothing of anyone else's sheet."""
    gold, words = gold_of(sheet.document, sheet.layer), words_of(sheet.document)
    both = [marks_of([sheet])[sheet.pk], [(start, end, label) for start, end, label, _ in gold.marks]]
    decisions = list(gold.decisions.filter(undone=False).select_related("member"))
    if sheet.pin:
        units = Units.of(words, sheet.pin.boundaries, [*both[0], *both[1]])
        comparison = compare_labels(units, both, [sheet.pin.scope] * 2, gold.marks, decisions)
    else:
        comparison = compare_boundaries(words, both, gold.marks, decisions)
        comparison = replace(comparison, places=[place for place in comparison.places if any(place.votes)])
    shown = {place.decision for dispute in comparison.disputes for place in dispute.places}
    return describe_comparison(comparison, [_("You"), _("Gold")], [one for one in decisions if one in shown])
