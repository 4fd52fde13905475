"""What experts and managers do to gold. All take the document's lock, as finishing a sheet does."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import reveal, reveal_document
from annotator.annotation.checks import checks_following
from annotator.annotation.history import lock_finished
from annotator.annotation.notices import notify
from annotator.annotation.queries import counted_sheets
from annotator.core.database import locked
from annotator.core.errors import Conflict
from annotator.core.phrases import nphrase, phrase
from annotator.curation import weighing, worklist
from annotator.curation.case import Case, load_case
from annotator.curation.gold import import_gold, refresh
from annotator.curation.models import Gold, Provenance
from annotator.curation.queries import gold_of, last_pinned
from annotator.documents.models import Document
from annotator.documents.texts import corrected_meanwhile, require_inside
from annotator.kinds.marks import BOUNDARY, Detail, GoldMark, Ruled
from annotator.kinds.places import Spot
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log, require_still


@transaction.atomic
def declare_ready(manager: Member, document: Document, layer: Layer) -> None:
    gold = gold_of(locked(document), layer)
    require_still(manager, Role.MANAGER)
    rounds = counted_sheets().filter(document=document, layer=layer).values_list("round", flat=True)
    if not rounds:
        raise Conflict(_("Nobody has finished a sheet on this document yet."))
    gold.closed_rounds = sorted({*gold.closed_rounds, *rounds})
    refresh(gold)
    log(
        manager,
        phrase("declared {document} ready for adjudication in {layer}", document=document, layer=layer),
    )


def pinned_boundaries(document: Document, layer: Layer) -> list[int] | None:
    """A label round's sentences, where the document has nothing in the sentence layer to correct instead."""
    if layer != sentence_layer(layer.project) or document.sheets.filter(layer=layer).exists():
        return None
    return None if gold_of(document, layer).ready else last_pinned(document)


def _as_expert(expert: Member, document: Document, layer: Layer) -> Gold:
    gold = gold_of(locked(document), layer)
    if gold.document.checksum != document.checksum:
        raise corrected_meanwhile()
    require_still(expert, Role.EXPERT)
    reveal_document(expert, document)
    return gold


@transaction.atomic
def adopt_pinned(expert: Member, document: Document, layer: Layer) -> None:
    """Make a segmenter's pinned sentences gold in the expert's name, so that they can be corrected."""
    _as_expert(expert, document, layer)
    if (boundaries := pinned_boundaries(document, layer)) is None:
        raise Conflict(_("This document has sentences of its own already, or no pinned ones."))
    import_gold(document, layer, [GoldMark(at, at, BOUNDARY, Provenance.EXPERT.value) for at in boundaries])
    log(expert, phrase("took the pinned sentences of {document} as gold", document=document))


def _begin(expert: Member, document: Document, layer: Layer) -> Case:
    if not (gold := _as_expert(expert, document, layer)).ready:
        raise Conflict(
            _("This document is not ready: some sheets are unfinished. The manager can declare it ready.")
        )
    return load_case(gold)


def _refuse_unseen(expert: Member, case: Case, places: Sequence[Spot], revision: int) -> None:
    """Nobody overrules what they have not seen."""
    gold, meeting = case.gold, case.gold.layer.plugin.adjudication.meeting
    if gold.sheets_revision > revision:
        raise Conflict(_("A sheet was finished or reopened meanwhile. Look at the place again."), "stale")
    for other in gold.decisions.filter(revision__gt=revision).select_related("member"):
        if any(meeting(places, other.places)):
            message = _("{expert} decided this place meanwhile. That decision stands: look at it first.")
            if other.member == expert:
                message = _(
                    "You, in another tab, decided this place meanwhile. That decision stands: look at it "
                    "first."
                )
            raise Conflict(message.format(expert=other.member or _("Another expert")), "stale")
    for one in case.comments:
        if one.revision > revision and one.member != expert and any(meeting(places, [one])):
            message = _("{expert} commented on this place meanwhile. Read that first.")
            raise Conflict(message.format(expert=one.member or _("Another expert")), "stale")


def _record(expert: Member, case: Case, places: list[Ruled], **fields: Any) -> Case:
    gold, rounds = case.gold, case.turnout.rounds
    gold.decisions.create(
        member_id=expert.pk, places=places, rounds=rounds, revision=gold.revision + 1, **fields
    )
    compared = gold.document.sheets.filter(layer=gold.layer, round__in=rounds, is_check=False)
    for sheets in (compared, checks_following(compared)):
        lock_finished(sheets, expert, phrase("locked the sheet, as adjudication began"))
    return refresh(gold)


@transaction.atomic
def decide(
    expert: Member, document: Document, layer: Layer, places: Sequence[Any], revision: int, reason: str = ""
) -> Case:
    """Set gold at these places, each a `Ruled`. `revision` is that of the gold which the expert saw."""
    case, wanted = _begin(expert, document, layer), [Ruled(*place) for place in places]
    for place in wanted:
        require_inside(document, place.start, place.end)
    checked = layer.plugin.adjudication.checked(case.dossier, wanted)
    _refuse_unseen(expert, case, checked, revision)
    return _record(expert, case, checked, reason=reason)


@transaction.atomic
def accept_majority(
    expert: Member, document: Document, layer: Layer, revision: int, reason: str = "", weighted: bool = False
) -> Case:
    """Settle every open dispute that has a majority, is not under discussion, and has no gold yet.

    The `weighted` majority counts only where it is sure.
    """
    case, adjudication = _begin(expert, document, layer), layer.plugin.adjudication
    disputes = case.comparison.disputes
    if weighted:
        proposals = weighing.proposals_for(expert, case)
        disputes = [one for one in proposals if one and one.is_sure]
        reason = reason or _("Votes weighted by competence.")
    waiting = [one for one in disputes if one.is_open and not one.discussed]
    if not (places := [place for dispute in waiting for place in adjudication.majority(dispute)]):
        raise Conflict(
            _("No open dispute has a majority. Ties and disputes under discussion need a decision.")
        )
    places = adjudication.checked(case.dossier, places)
    _refuse_unseen(expert, case, places, revision)
    return _record(expert, case, places, provenance=Provenance.MAJORITY, reason=reason)


def _confirm(expert: Member, case: Case, reason: str = "") -> Case:
    doubted = [one for one in case.comparison.disputes if one.is_open and not one.discussed]
    if not case.awaits_confirmation and not any(
        place.value is not None for one in doubted for place in one.places
    ):
        raise Conflict(_("Nothing here waits to be confirmed."))
    return _record(expert, case, [], reason=reason)


@transaction.atomic
def confirm(expert: Member, document: Document, layer: Layer, revision: int, reason: str = "") -> Case:
    """Keep gold as it stands: take a lone sheet, or turn down all that later sheets say against it."""
    case = _begin(expert, document, layer)
    _refuse_unseen(expert, case, case.comparison.disputes, revision)
    return _confirm(expert, case, reason)


@transaction.atomic
def confirm_lone_sheets(expert: Member, layer: Layer, count: int) -> None:
    """All in a layer at once, as after importing one person's work. `count` is how many the expert saw."""
    expert.require(Role.EXPERT)
    golds = list(worklist.lone_sheets(reveal(expert)).filter(layer=layer).order_by("document_id"))
    if len(golds) != count:
        raise Conflict(_("The list has changed meanwhile. Look at it again."), "stale")
    for gold in golds:
        case = _begin(expert, gold.document, layer)
        _refuse_unseen(expert, case, [], gold.revision)
        _confirm(expert, case)
    text = nphrase(
        "took {count} lone sheet in {layer} as gold",
        "took {count} lone sheets in {layer} as gold",
        count,
        layer=layer,
    )
    log(expert, text)


@transaction.atomic
def undo(expert: Member, document: Document, layer: Layer, revision: int | None = None) -> Case:
    """Take back this expert's last decision that stands."""
    case = _begin(expert, document, layer)
    gold, own = case.gold, case.gold.decisions.filter(member=expert.pk)
    if revision is not None and own.filter(revision__gt=revision).exists():
        raise Conflict(_("You decided or undid something meanwhile. Look at it first."), "stale")
    if (last := own.filter(undone=False).last()) is None:
        raise Conflict(_("You have no decision to undo here."))
    if last.revision <= gold.standing_since:
        raise Conflict(_("Other sheets have come in since this decision. Decide the place anew instead."))
    if revision is not None:
        _refuse_unseen(expert, case, last.places, revision)
    last.undone, last.revision = True, gold.revision + 1
    last.save()
    return refresh(gold)


@transaction.atomic
def comment(
    expert: Member, document: Document, layer: Layer, start: int, end: int, text: str, detail: Detail = ()
) -> Case:
    gold = _begin(expert, document, layer).gold
    require_inside(document, start, end)
    place = {"start": start, "end": end, "detail": detail}
    gold.comments.create(member_id=expert.pk, text=text, revision=gold.revision + 1, **place)
    notice = phrase("There is a new comment on {document} in {layer}.", document=document, layer=layer)
    address = f"{reverse('adjudicate', args=[document.pk, layer.pk])}#at={start}"
    notify(
        expert.project.members.filter(is_expert=True).exclude(pk=expert.pk), notice, address, about=document
    )
    return refresh(gold)
