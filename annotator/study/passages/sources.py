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
from annotator.learning.applying.sheets import outputs_of
from annotator.learning.models import Run
from annotator.projects.models import Layer

GOLD = "gold"


class MarkSource(NamedTuple):
    key: str  # as it stands in the address
    title: str
    documents: Q  # those that it has a sheet for
    marks: Callable[[list[Document]], Mapping[int, Sequence[AnyMark]]]  # by document id
    link: Callable[[Document], str]  # to the text with these marks


def _of_run(run: Run) -> MarkSource:
    return MarkSource(
        run.key,
        _("The model {run} (not gold)").format(run=run),
        Q(pk__in=run.sheets.values("document")),
        lambda batch: {pk: output.marks for pk, output in outputs_of(run, batch).items()},
        lambda document: f"{reverse('document', args=[document.pk])}?run={run.pk}",
    )


def sources_of_marks(sight: Sight, layer: Layer) -> list[MarkSource]:
    """Gold comes first."""
    gold = MarkSource(
        GOLD,
        _("Final gold"),
        Q(pk__in=layer.golds.filter(final=True).values("document")),
        partial(final_marks, layer),
        lambda document: f"{reverse('document', args=[document.pk])}?layer={layer.pk}",
    )
    return [gold, *map(_of_run, layer.runs.all())]
