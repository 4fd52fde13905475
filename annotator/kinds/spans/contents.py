"""Gold's spans and links, counted by label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LINK, LayerDefinition
from annotator.kinds.marks import Marked
from annotator.kinds.tallies import Holding


def holdings(layer: LayerDefinition) -> list[Holding]:
    labels = [label for label in layer.labels.values() if not label.role]
    return [Holding(gettext_lazy("Spans"), one.name, one.title, one.id) for one in labels] + [
        Holding(gettext_lazy("Links"), f"link:{one.name}", one.title, pk)
        for pk, one in layer.settable(LINK).items()
    ]


def held(layer: LayerDefinition, golds: Iterable[Sequence[Marked]]) -> Iterator[dict[str, float]]:
    parts = {one.name: layer.labels[one.label].stands_for for one in holdings(layer)}
    for marks in golds:
        counts = Counter(mark.label for mark in marks)
        yield {name: total for name, stored in parts.items() if (total := sum(counts[pk] for pk in stored))}
