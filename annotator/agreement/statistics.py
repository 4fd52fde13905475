"""What final gold holds in one label layer: counts of labels, and their spread over documents."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotator.curation.models import SentenceCounts
from annotator.curation.sentence_counts import out_of_scope
from annotator.projects.models import Label, Layer


@dataclass
class DocumentCounts:
    name: str
    sentences: int
    in_scope: int
    labelled: dict[Label, int]  # among those in scope


@dataclass
class Statistics:
    layer: Layer
    labels: list[Label]
    documents: list[DocumentCounts]
    without_sentences: int  # documents with final gold that cannot be counted
    waiting: int  # documents with sentences in scope and no final gold yet

    def totals(self) -> dict[str, int]:
        return {
            "documents": len(self.documents),
            "documents_in_scope": sum(bool(one.in_scope) for one in self.documents),
            "sentences": sum(one.sentences for one in self.documents),
            "in_scope": sum(one.in_scope for one in self.documents),
        }

    def by_label(self) -> Iterator[dict[str, Any]]:
        in_scope = self.totals()["in_scope"]
        for label in self.labels:
            counts = [one.labelled[label] for one in self.documents]
            share = sum(counts) / in_scope if in_scope else None
            yield {
                "label": label,
                "sentences": sum(counts),
                "documents": sum(map(bool, counts)),
                "share": share,
            }

    def distributions(self, label: Label) -> dict[str, list[float]]:
        having = [one for one in self.documents if one.labelled[label]]
        return {
            _("Sentences in scope"): [one.in_scope for one in self.documents if one.in_scope],
            _("Sentences with {label}").format(label=label): [one.labelled[label] for one in having],
            _("Share of {label} in percent").format(label=label): [
                100 * one.labelled[label] / one.in_scope for one in having
            ],
        }


def statistics_of(layer: Layer, hidden: Collection[int]) -> Statistics:
    labels = {label: label.stands_for() for label in layer.labels.prefetch_related("any_of")}
    golds = layer.golds.filter(final=True).exclude(document__in=hidden)
    counted = set(golds.values_list("document", flat=True))
    scope, scoped = None, set()
    if layer.scope:
        scope = layer.scope.stands_for()
        scoped = set(layer.scope.layer.golds.filter(final=True).values_list("document", flat=True))
    rows = SentenceCounts.objects.filter(document__project=layer.project).exclude(document__in=hidden)
    documents, waiting = [], 0
    fields = ("document", "document__name", "counts", "pinned_layers")
    for pk, name, counts, pinned in rows.order_by("document__name").values_list(*fields):
        # What annotators were asked about; for imported gold, the scope's gold; without either, everything.
        inside = counts
        if layer.pk in pinned:
            inside = [(ids, count) for ids, count in counts if out_of_scope(layer.pk) not in ids]
        elif scope and pk in scoped:
            inside = [(ids, count) for ids, count in counts if scope.intersection(ids)]
        # A document with nothing in scope needs no sheet in this layer, and still belongs to the corpus.
        if pk in counted or (pk in scoped and not inside):
            labelled = {
                label: sum(count for ids, count in inside if not stored.isdisjoint(ids))
                for label, stored in labels.items()
            }
            documents.append(
                DocumentCounts(name, sum(c for _, c in counts), sum(c for _, c in inside), labelled)
            )
        elif pk in scoped:
            waiting += 1
    return Statistics(
        layer, list(labels), documents, golds.filter(document__sentence_counts=None).count(), waiting
    )


def box(values: list[float]) -> dict[str, Any]:
    """Tukey's box plot: interpolated quartiles, and whiskers to the last value within 1.5 box lengths."""
    first, median, third = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    reach = 1.5 * (third - first)
    usual = [value for value in values if first - reach <= value <= third + reach]
    outliers = sorted(set(values) - set(usual))
    low, high = min(*usual, first), max(*usual, third)
    return {"low": low, "first": first, "median": median, "third": third, "high": high, "outliers": outliers}
