"""The one gate to other people's marks, and to whatever follows from them: gold, pins, counts, figures.

A person sees none of it on a document while they can still change a sheet there. `reveal` closes their
finished sheets, so that they may look; `glance` closes nothing, and hides those documents instead.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotator.annotation import history
from annotator.annotation.models import OPEN, Sheet, Vacancy
from annotator.core.phrases import phrase
from annotator.documents.models import Document
from annotator.projects.layers import layers_beneath
from annotator.projects.models import OVERSEERS, Layer, Member

Rows = TypeVar("Rows", bound=QuerySet[Any, Any])

_OPEN, _REOPENABLE = Q(state__in=OPEN), Q(state=Sheet.State.FINISHED, locked=False)


@dataclass(frozen=True)
class Sight:
    """The documents on which a person may see what others marked, as far as their roles allow."""

    member: Member
    hidden: frozenset[int]

    @property
    def documents(self) -> QuerySet[Document]:
        return self.of(self.member.project.documents.all(), "pk")

    def of(self, rows: Rows, document: str = "document") -> Rows:
        return rows.exclude(**{f"{document}__in": self.hidden})

    def meta(self, document: Document) -> dict[str, Any]:
        """Metadata can hold the answer, so an annotator gets only the keys that the manager chose."""
        if self.member.oversees and document.pk not in self.hidden:
            return document.meta
        return {key: value for key, value in document.meta.items() if key in self.member.project.visible_meta}


def _sheets_of(member: Member) -> QuerySet[Sheet]:
    return Sheet.objects.filter(member=member.pk or 0)  # the command line has none


def _documents(sheets: QuerySet[Sheet]) -> frozenset[int]:
    return frozenset(sheets.order_by().values_list("document", flat=True))


def vacancies_for(member: Member) -> QuerySet[Vacancy]:
    """The places in pools that this person could still take. A sheet of theirs that went back is no bar."""
    own = _sheets_of(member).filter(
        document=OuterRef("document"), layer=OuterRef("layer"), round__gte=OuterRef("round")
    )
    went_back = Q(round=OuterRef("round"), state=Sheet.State.WITHDRAWN, exclusion=None, is_check=False)
    pools = member.project.rounds.filter(is_pool=True, shares__has_key=str(member.pk))
    return Vacancy.objects.filter(round__in=pools).exclude(Exists(own.filter(~went_back)))


def _still_to_take(member: Member) -> frozenset[int]:
    """They are as good as dealt. Only experts and managers could see anything there."""
    if not (member.pk and member.is_annotator and member.oversees):
        return frozenset()
    return frozenset(vacancies_for(member).values_list("document", flat=True))


def unfinished_documents(member: Member) -> frozenset[int]:
    """Those that stay hidden even from `reveal`. For a check before the showing, never in its place."""
    return _documents(_sheets_of(member).filter(_OPEN)) | _still_to_take(member)


def glance(member: Member) -> Sight:
    """For lists and counts that a person passes on the way, and that must not cost them their sheets."""
    return Sight(member, _documents(_sheets_of(member).filter(_OPEN | _REOPENABLE)) | _still_to_take(member))


def _close(member: Member, sheets: QuerySet[Sheet]) -> None:
    history.lock_finished(sheets, member, phrase("saw other people's marks, which locked the sheet"))


def reveal(member: Member, documents: Iterable[int] | None = None) -> Sight:
    """Call before reading what is to be shown of these documents, or of all."""
    if reopenable := _documents(_sheets_of(member).filter(_REOPENABLE)):
        if documents is not None:
            reopenable = reopenable.intersection(documents)
        if shown := reopenable - unfinished_documents(member):
            _close(member, _sheets_of(member).filter(document__in=shown))
    # Asked last: a sheet that was reopened meanwhile is not closed, and its document stays hidden.
    return glance(member)


def reveal_all(member: Member, documents: Iterable[int]) -> bool:
    """For what rests on all of these documents at once. If one of them stays hidden, nothing is closed."""
    wanted = set(documents)
    return wanted.isdisjoint(unfinished_documents(member)) and wanted.isdisjoint(
        reveal(member, wanted).hidden
    )


def reveal_document(member: Member, document: Document) -> None:
    """For an expert or manager who is about to see gold or others' sheets on one document."""
    member.require(*OVERSEERS)
    if not reveal_all(member, [document.pk]):
        raise PermissionDenied(
            _("You are still annotating this document, so others' marks stay hidden. Finish first.")
        )


def held_back(member: Member) -> Q:
    """Of this person's sheets, those whose pin would show them gold that they are still working on."""
    found, unfinished = Q(pk__in=[]), _sheets_of(member).filter(_OPEN)
    for layer in member.project.layers.select_related("scope__layer"):
        if beneath := layers_beneath(layer):
            found |= Q(layer=layer, document__in=unfinished.filter(layer__in=beneath).values("document"))
    return found


def reveal_pin(member: Member, document_id: int, layer: Layer) -> None:
    """A pin shows the sentences and the scope, which are gold of the layers beneath."""
    beneath = _sheets_of(member).filter(document=document_id, layer__in=layers_beneath(layer))
    if not beneath.filter(_OPEN | _REOPENABLE).exists():
        return
    with transaction.atomic():
        _close(member, beneath)
        if unfinished := beneath.filter(_OPEN | _REOPENABLE).select_related("layer").first():
            message = _("Finish “{layer}” on this document first. This sheet would show you its gold.")
            raise PermissionDenied(message.format(layer=unfinished.layer))
