"""A case as the adjudication page sees it."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from annotator.annotation.blindness import reveal_document
from annotator.annotation.models import Note, Sheet
from annotator.annotation.state import describe_note, describe_units
from annotator.curation.case import Case, load_case
from annotator.curation.models import Comment, Decision
from annotator.curation.queries import gold_of, scope_changed
from annotator.curation.weighing import proposals_for
from annotator.documents.models import Document
from annotator.kinds.marks import sent
from annotator.kinds.places import Comparison, Place, Value
from annotator.kinds.units import Units
from annotator.projects.layers import describe_labels, sentence_layer
from annotator.projects.models import Layer, Member


def _sorted(value: Value | None) -> list[Any] | None:
    return None if value is None else sorted(value)


def _place(place: Place) -> list[Any]:
    votes = [_sorted(vote) for vote in place.votes]
    gold = [_sorted(place.value), place.provenance, place.decision and place.decision.pk]
    return [place.start, place.end, votes, *gold, place.is_open, *([place.detail] if place.detail else [])]


def describe_comparison(
    comparison: Comparison, annotators: list[str], decisions: Iterable[Decision]
) -> dict[str, Any]:
    """`api.CaseState` says what a place is."""
    index = {place: at for at, place in enumerate(comparison.places)}
    return {
        "annotators": annotators,
        "places": [_place(place) for place in comparison.places],
        "disputes": [
            {"places": [index[place] for place in dispute.places], "open": dispute.is_open}
            for dispute in comparison.disputes
        ],
        "decisions": {one.pk: {"by": str(one.member or ""), "reason": one.reason} for one in decisions},
    }


def _notes(case: Case) -> list[dict[str, Any]]:
    """Of every round, and of finished sheets only."""
    layer = case.gold.layer
    wanted = Q(sheet__layer=layer)
    if layer == sentence_layer(layer.project):  # a wrong split is flagged on a label sheet and corrected here
        wanted |= Q(wrong_split=True)
    notes = Note.objects.filter(wanted, sheet__document=case.gold.document, sheet__state=Sheet.State.FINISHED)
    return [
        {**describe_note(note), "by": note.sheet.member.name, "round": note.sheet.round.name}
        for note in notes.select_related("sheet__member", "sheet__round")
    ]


def _comment(one: Comment) -> dict[str, Any]:
    place = {"start": one.start, "end": one.end, **({"detail": one.detail} if one.detail else {})}
    return {**place, "by": str(one.member or ""), "text": one.text, "at": one.created_at}


def case_state(member: Member, case: Case) -> dict[str, Any]:
    gold = case.gold
    own = [one for one in case.decisions if one.member_id == member.pk and one.revision > gold.standing_since]
    described = describe_comparison(case.comparison, [one.member.name for one in case.sheets], case.decisions)
    for dispute, proposal in zip(described["disputes"], proposals_for(member, case), strict=True):
        if proposal:
            values, chance = [_sorted(value) for value in proposal.version], proposal.sureness
            dispute["proposal"] = {"values": values, "chance": chance, "is_sure": proposal.is_sure}
    return {
        **described,
        "recalled": case.is_recalled,
        "revision": gold.revision,
        "text_version": gold.document.text_version,
        "ready": gold.ready,
        "final": gold.final,
        "awaits_confirmation": gold.awaits_confirmation,
        "scope_changed": any(scope_changed(pin) for pin in {sheet.pin for sheet in case.sheets} if pin),
        "can_decide": member.is_expert and gold.ready,
        "undoes": next((place.start for place in own[-1].places), 0) if own else None,
        "comments": [_comment(one) for one in case.comments],
        "notes": _notes(case),
    }


def gold_to_read(member: Member, document: Document, layer: Layer) -> dict[str, Any]:
    """What the reader needs to draw a layer's gold."""
    reveal_document(member, document)
    case = load_case(gold_of(document, layer))
    marks, boundaries = [one.mark for one in case.gold.marks], case.dossier.boundaries
    units = None if boundaries is None else Units.of(case.dossier.words, boundaries, marks)
    return {
        "kind": layer.kind,
        "labels": describe_labels(layer),
        "marks": sent(marks),
        "sentences": units and describe_units(units, None),
    }
