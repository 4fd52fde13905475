"""Whose marks the passages are."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.kinds.marks import AnyMark
from annotator.projects.models import Layer

GOLD = "gold"


class MarkSource(NamedTuple):
    key: str  # as it stands in the address
    title: str
    documents: Q  # those that it has a sheet for
    marks: Callable[[list[Document]], Mapping[int, Sequence[AnyMark]]]  # by document id
    link: Callable[[Document], str]  # to the text with these marks


def sources_of_marks(sight: Sight, layer: Layer) -> list[MarkSource]:
    """Gold comes first."""
    gold = MarkSource(
        GOLD,
        _("Final gold"),
        Q(pk__in=layer.golds.filter(final=True).values("document")),
        partial(final_marks, layer),
        lambda document: f"{reverse('document', args=[document.pk])}?layer={layer.pk}",
    )
    return [gold]
