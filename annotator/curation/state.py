"""A case as the adjudication page sees it."""

from typing import Any

from annotator.annotation.models import Note
from annotator.annotation.state import describe_note
from annotator.curation.case import Case
from annotator.curation.comparison import Comparison, Dispute, Place, Value
from annotator.curation.models import Decision
from annotator.projects.models import Member


def _ids(value: Value | None) -> list[int] | None:
    return None if value is None else sorted(value)


def _dispute(dispute: Dispute, index: dict[int, int]) -> dict[str, Any]:
    return {
        "places": [index[place.start] for place in dispute.places],
        "open": dispute.is_open,
    }


def _place(place: Place) -> list[Any]:
    votes = [_ids(vote) for vote in place.votes]
    return [
        place.start,
        place.end,
        votes,
        _ids(place.value),
        place.provenance,
        place.decision and place.decision.pk,
    ]


def describe_comparison(
    comparison: Comparison, annotators: list[str], decisions: list[Decision]
) -> dict[str, Any]:
    """A place is [start, end, each sheet's labels, gold's labels or null if open, provenance, decision]."""
    index = {place.start: at for at, place in enumerate(comparison.places)}
    return {
        "annotators": annotators,
        "places": [_place(place) for place in comparison.places],
        "disputes": [_dispute(dispute, index) for dispute in comparison.disputes],
        "decisions": {one.pk: {"by": str(one.member or ""), "reason": one.reason} for one in decisions},
    }


def case_state(member: Member, case: Case) -> dict[str, Any]:
    gold = case.gold
    notes = Note.objects.filter(sheet__in=case.sheets)
    if not gold.layer.has_labels:  # a wrong split is flagged on a label sheet and corrected here
        notes |= Note.objects.filter(sheet__document=gold.document, wrong_split=True)
    comments = gold.comments.select_related("member") if gold.pk else []
    own = [decision for decision in case.decisions if decision.member_id == member.pk]
    return {
        **describe_comparison(case.comparison, [sheet.member.name for sheet in case.sheets], case.decisions),
        "revision": gold.revision,
        "ready": gold.ready,
        "final": gold.final,
        "can_decide": member.is_expert and gold.ready,
        "undoes": own[-1].places[0][0] if own else None,
        "comments": [
            {"start": c.start, "end": c.end, "by": str(c.member or ""), "text": c.text, "at": c.created_at}
            for c in comments
        ],
        "notes": [
            {**describe_note(note), "by": note.sheet.member.name}
            for note in notes.select_related("sheet__member")
        ],
    }
