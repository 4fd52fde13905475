"""The documents that fit a filter. One on which the asker is blind fits no condition on what is hidden."""

import unicodedata

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight
from annotator.annotation.models import Sheet, Vacancy
from annotator.core.errors import Refused
from annotator.core.id_sets import among
from annotator.curation.models import Gold
from annotator.documents.filters import Condition, Filter, State
from annotator.documents.fulltext.queries import fold
from annotator.documents.metadata import DATE, NUMBER, TEXT, typed
from annotator.documents.models import Document, MetaValue
from annotator.documents.search import ids_with

_FOR_AN_EXPERT = Q(ready=True) & (Q(open_disputes__gt=0) | Q(awaits_confirmation=True))


def matching(sight: Sight, wanted: Filter) -> QuerySet[Document]:
    project = sight.member.project
    found = project.documents.all()
    if wanted.documents is not None:
        found = found.filter(pk__in=among(wanted.documents))
    if wanted.sample is not None:
        drawn = project.samples.filter(pk=wanted.sample).values_list("documents", flat=True).first()
        found = found.filter(pk__in=among(drawn or ()))
    if wanted.name:  # in Python, since SQLite folds the case of ASCII letters only
        part, names = _folded(wanted.name), found.order_by().values_list("pk", "name")
        found = found.filter(pk__in=among(pk for pk, name in names if part in fold(name)))
    if wanted.words:
        found = found.filter(pk__in=among(ids_with(project, wanted.words)))
    for condition in wanted.meta:
        found = found.filter(_meeting(sight, condition))
    for state in wanted.states:
        options = [in_state(state.layer, one) for one in state.any_of]
        found = found.filter(Q(*options, _connector=Q.OR))
    return found.exclude(pk__in=among(sight.hidden)) if leaves_out_hidden(sight, wanted) else found


def leaves_out_hidden(sight: Sight, wanted: Filter) -> bool:
    shown = sight.member.project.visible_meta
    return bool(sight.hidden and (wanted.states or any(one.key not in shown for one in wanted.meta)))


def keys_of(sight: Sight) -> list[str]:
    """Those of which this person may see a value, in the order in which they came to the project."""
    project = sight.member.project
    values, shown = MetaValue.objects.filter(key=OuterRef("pk")), Q(name__in=project.visible_meta)
    found = shown & Q(Exists(values))
    if sight.member.oversees:
        found |= Q(Exists(values.exclude(document__in=among(sight.hidden)) if sight.hidden else values))
    return list(project.meta_keys.filter(found).values_list("name", flat=True))


def values_of(sight: Sight, key: str) -> QuerySet[MetaValue]:
    """Those that this person may see."""
    project = sight.member.project
    known = project.meta_keys.filter(name=key).values_list("pk", flat=True).first()
    values = MetaValue.objects.filter(key=known or 0)
    if key in project.visible_meta:
        return values
    if not sight.member.oversees:
        return values.none()
    return values.exclude(document__in=among(sight.hidden)) if sight.hidden else values


def _folded(typed_text: str) -> str:
    return fold(unicodedata.normalize("NFC", typed_text))


def _meeting(sight: Sight, condition: Condition) -> Q:
    values, asked = values_of(sight, condition.key), Q()
    if condition.any_of:
        asked &= Q(text__in=condition.any_of)
    if part := _folded(condition.contains):
        asked &= Q(folded__contains=part) | (Q(text__contains=part) & ~Q(type=TEXT))
    for end, lookup in ((condition.low, "number__gte"), (condition.high, "number__lte")):
        if end is not None:
            kind, number, *_texts = typed(end)
            if kind not in (NUMBER, DATE):
                raise Refused(_("A range needs numbers, or dates like 2019-03-01."))
            asked &= Q(type=kind, **{lookup: number})
    has = Q(pk__in=values.filter(asked).values("document"))
    if not condition.missing:
        return has
    lacks = ~Q(pk__in=values.values("document"))
    return has | lacks if asked else lacks


def in_state(layer_id: int, state: State) -> Q:
    """Final gold with a later dispute is both final and waiting for an expert."""
    golds = Gold.objects.filter(layer=layer_id)
    if state in ("final", "disputed"):
        return Q(
            pk__in=golds.filter(Q(final=True) if state == "final" else _FOR_AN_EXPERT).values("document")
        )
    sheets = Sheet.objects.filter(layer=layer_id).exclude(state=Sheet.State.WITHDRAWN)
    in_pool = Vacancy.objects.filter(layer=layer_id)
    dealt = Q(pk__in=sheets.values("document")) | Q(pk__in=in_pool.values("document"))
    further = Q(pk__in=golds.filter(Q(final=True) | _FOR_AN_EXPERT).values("document"))
    return (dealt if state == "annotating" else ~dealt) & ~further
