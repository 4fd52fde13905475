"""Writes to gold. All take the document's lock, as finishing and reopening a sheet do."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import OPEN, Round, Sheet
from annotator.annotation.queries import require_oversight
from annotator.annotation.sheets import lock_finished
from annotator.annotation.spans import BOUNDARY
from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.curation.case import Case, load_case
from annotator.curation.census import take_census
from annotator.curation.comparison import Dispute, GoldMark, touching
from annotator.curation.models import Gold, Provenance
from annotator.curation.queries import gold_of, last_pinned
from annotator.documents.models import Document
from annotator.documents.texts import words_of
from annotator.projects.models import Layer, Member, Role
from annotator.projects.services import log
from segmenters.text.scheme import SINGLE

Places = list[tuple[int, int, list[int]]]


def refresh(gold: Gold, sheets_changed: bool = False) -> Case:
    """Work out gold and its state again, and save it. Call with the document locked."""
    case = load_case(gold)
    disputes = case.comparison.disputes
    gold.ready = gold.imported is not None or case.ready
    gold.disputes, gold.open_disputes = len(disputes), sum(dispute.is_open for dispute in disputes)
    gold.discussions = len(case.in_discussion())
    gold.final = gold.ready and not gold.open_disputes
    gold.marks = case.comparison.gold
    gold.revision += 1
    if sheets_changed:
        gold.sheets_revision = gold.revision
    gold.save()
    take_census(gold.document)
    return case


def sheets_changed(document: Document, layer: Layer) -> None:
    """Call with the document locked, after a sheet was finished, reopened or imported."""
    refresh(gold_of(document, layer), sheets_changed=True)


def set_imported(document: Document, layer: Layer, marks: list[GoldMark]) -> bool:
    """Call with the document locked, then `sheets_changed`. False if gold says this already."""
    gold = gold_of(document, layer)
    known = [gold.imported] + ([gold.marks] if gold.final else [])
    if any(
        old is not None and sorted(tuple(m[:3]) for m in old) == sorted(m[:3] for m in marks) for old in known
    ):
        return False
    if gold.final or (gold.pk and gold.decisions.filter(undone=False).exists()):
        raise Conflict(
            _('it has other gold in the layer "{layer}" already; import it under another name').format(
                layer=layer.name
            )
        )
    gold.imported = marks
    gold.save()
    return True


def _close(gold: Gold, rounds: Iterable[int]) -> None:
    gold.closed_rounds = sorted({*gold.closed_rounds, *rounds})


def sheet_finished(sheet: Sheet) -> None:
    """Call with the document locked. A late sheet joins an adjudication that has begun, and is locked too."""
    gold = gold_of(sheet.document, sheet.layer)
    refresh(gold, sheets_changed=True)
    decided = gold.decisions.filter(created_at__gte=sheet.round.created_at)
    if sheet.round_id in gold.closed_rounds and decided.exists():
        lock_finished(sheet.document, pk=sheet.pk)


def sheet_reopened(sheet: Sheet) -> None:
    """Call with the document locked. Gold waits for it again, or the other sheets alone would become gold."""
    gold = gold_of(sheet.document, sheet.layer)
    gold.closed_rounds = [round_ for round_ in gold.closed_rounds if round_ != sheet.round_id]
    refresh(gold, sheets_changed=True)


def round_opened(new: Round) -> None:
    """Until the new round is done on a document, its gold stays what the earlier rounds reached."""
    for layer in new.layers.all():
        golds = layer.golds.filter(ready=True, document__in=new.sheets.filter(layer=layer).values("document"))
        for pk in list(golds.order_by("document_id").values_list("document", flat=True)):
            gold = gold_of(locked(Document(pk=pk)), layer)
            earlier = gold.document.sheets.filter(layer=layer).exclude(round=new)
            if not earlier.filter(state__in=OPEN).exclude(round__in=gold.closed_rounds).exists():
                _close(gold, earlier.values_list("round", flat=True))
                gold.save(update_fields=["closed_rounds"])
                lock_finished(gold.document, layer=layer)


@transaction.atomic
def declare_ready(manager: Member, document: Document, layer: Layer) -> None:
    manager.require(Role.MANAGER)
    gold = gold_of(locked(document), layer)
    _close(gold, document.sheets.filter(layer=layer).values_list("round", flat=True))
    if not refresh(gold, sheets_changed=True).sheets:
        raise Conflict(_("Nobody has finished a sheet on this document yet."))
    log(
        manager,
        phrase("declared {document} ready for adjudication in {layer}", document=document, layer=layer),
    )


def pinned_boundaries(document: Document, layer: Layer) -> list[int] | None:
    """A label round's sentences, where the document has nothing in the sentence layer to correct instead."""
    if layer.has_labels or gold_of(document, layer).ready or document.sheets.filter(layer=layer).exists():
        return None
    return last_pinned(document)


@transaction.atomic
def adopt_pinned(expert: Member, document: Document, layer: Layer) -> None:
    """Make a segmenter's pinned sentences gold in the expert's name, so that they can be corrected."""
    require_oversight(expert, locked(document))
    expert.require(Role.EXPERT)
    if (boundaries := pinned_boundaries(document, layer)) is None:
        raise Conflict(_("This document has sentences of its own already, or no pinned ones."))
    set_imported(document, layer, [(end, end, BOUNDARY, Provenance.EXPERT.value) for end in boundaries])
    sheets_changed(document, layer)
    log(expert, phrase("took the pinned sentences of {document} as gold", document=document))


def _begin(expert: Member, document: Document, layer: Layer) -> Gold:
    expert.require(Role.EXPERT)
    gold = gold_of(locked(document), layer)
    require_oversight(expert, document)
    if not gold.ready:
        raise Conflict(
            _("This document is not ready: some sheets are unfinished. The manager can declare it ready.")
        )
    return gold


def _refuse_unseen(expert: Member, gold: Gold, places: Sequence[Any], revision: int) -> None:
    """Nobody overrules what they have not seen."""
    if gold.sheets_revision > revision:
        raise Conflict(_("A sheet was finished or reopened meanwhile. Look at the place again."), "stale")
    spans = [(place[0], place[1]) for place in places]
    for other in gold.decisions.filter(revision__gt=revision).select_related("member"):
        if any(touching(spans, [(place[0], place[1]) for place in other.places])):
            message = _("{expert} decided this place meanwhile. That decision stands: look at it first.")
            if other.member == expert:
                message = _(
                    "You, in another tab, decided this place meanwhile. That decision stands: look at it "
                    "first."
                )
            raise Conflict(message.format(expert=other.member or _("Another expert")), "stale")


def _checked(gold: Gold, places: Places) -> Places:
    words = words_of(gold.document)
    allowed = {BOUNDARY}
    if gold.layer.has_labels:
        allowed = set(gold.layer.labels.filter(derived=False).values_list("pk", flat=True))
    checked: Places = []
    for start, end, labels in places:
        if not 0 <= start <= end <= len(words.text):
            raise Refused(
                _("The place must lie within the text's {length} characters.").format(length=len(words.text))
            )
        if not set(labels) <= allowed or (gold.layer.kind == SINGLE and len(set(labels)) > 1):
            raise Refused(_("These labels are not possible in this layer."))
        if gold.layer.has_labels:
            [(first, last)] = words.inside([(start, end)])
            if first == last:
                raise Refused(_("The span holds no word."))
        elif offsets := words.boundaries([end]):
            start = end = offsets[0]
        else:
            raise Refused(_("A boundary lies between two words, not at the start or the end of the text."))
        checked.append((start, end, sorted(set(labels))))
    return checked


def _record(expert: Member, gold: Gold, places: Places, **fields: Any) -> Case:
    gold.decisions.create(member_id=expert.pk, places=places, revision=gold.revision + 1, **fields)
    case = refresh(gold)
    rounds = {sheet.round_id for sheet in case.sheets}
    lock_finished(gold.document, layer=gold.layer, round__lte=max(rounds, default=0))
    if case.ready:
        _close(gold, rounds)
        gold.save(update_fields=["closed_rounds"])
    return case


@transaction.atomic
def decide(
    expert: Member, document: Document, layer: Layer, places: Places, revision: int, reason: str = ""
) -> Case:
    """Set gold at these places. `revision` is that of the gold which the expert was looking at."""
    gold = _begin(expert, document, layer)
    places = _checked(gold, places)
    _refuse_unseen(expert, gold, places, revision)
    return _record(expert, gold, places, reason=reason)


def _majority_places(dispute: Dispute, has_labels: bool) -> Places:
    if (version := dispute.majority()) is None:
        return []
    pairs = list(zip(dispute.places, version, strict=True))
    if not has_labels:
        # Where an expert has decided part of a near miss, the majority's part could double or drop the cut.
        untouched = all(place.value is None for place in dispute.places)
        return [(place.start, place.end, sorted(value or ())) for place, value in pairs] if untouched else []
    runs = [
        list(run) for is_open, run in groupby(dispute.places, lambda place: place.value is None) if is_open
    ]
    return [(run[0].start, run[-1].end, sorted(version[0] or ())) for run in runs]


@transaction.atomic
def accept_majority(expert: Member, document: Document, layer: Layer, revision: int) -> Case:
    """Settle every open dispute that has a majority and is not under discussion."""
    case = load_case(_begin(expert, document, layer))
    discussed = {dispute.span for dispute in case.in_discussion()}
    places = [
        place
        for dispute in case.comparison.disputes
        if dispute.is_open and dispute.span not in discussed
        for place in _majority_places(dispute, layer.has_labels)
    ]
    if not places:
        raise Conflict(
            _("No open dispute has a majority. Ties and disputes under discussion need a decision.")
        )
    _refuse_unseen(expert, case.gold, places, revision)
    return _record(expert, case.gold, places, provenance=Provenance.MAJORITY)


@transaction.atomic
def undo(expert: Member, document: Document, layer: Layer) -> Case:
    """Take back this expert's last decision that stands."""
    gold = _begin(expert, document, layer)
    if (last := gold.decisions.filter(member=expert.pk, undone=False).last()) is None:
        raise Conflict(_("You have no decision to undo here."))
    last.undone, last.revision = True, gold.revision + 1
    last.save()
    return refresh(gold)


@transaction.atomic
def comment(expert: Member, document: Document, layer: Layer, start: int, end: int, text: str) -> Case:
    gold = _begin(expert, document, layer)
    if not 0 <= start <= end <= document.length:
        raise Refused(
            _("The place must lie within the text's {length} characters.").format(length=document.length)
        )
    gold.comments.create(member_id=expert.pk, start=start, end=end, text=text)
    return refresh(gold)
