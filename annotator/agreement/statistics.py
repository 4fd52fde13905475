"""What final gold holds in one layer, and which documents that leaves out."""

import datetime
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotator.agreement.coverage import Notice, changed_scope, exclusions, hidden_phrases, notice
from annotator.core.phrases import Phrase, nphrase
from annotator.curation.models import SentenceCounts
from annotator.curation.sentence_counts import documents_with_empty_scope, final_documents, out_of_scope
from annotator.kinds.tallies import Holding
from annotator.projects.models import Label, Layer


@dataclass
class Extent:
    """Every document of the project is counted, hidden, or in one of the `left_out`."""

    documents: int
    hidden: int
    left_out: dict[str, Notice]  # by its name in files
    changed_scope: list[Notice]
    excluded: list[Notice]

    @property
    def notices(self) -> list[Notice]:
        return [*self.left_out.values(), *self.changed_scope, *self.excluded]

    @property
    def phrases(self) -> list[Phrase]:
        basis = nphrase("Final gold of {count} document.", "Final gold of {count} documents.", self.documents)
        return [basis, *(one.text for one in self.notices), *hidden_phrases(self.hidden)]

    def counts(self) -> Iterator[tuple[str, int]]:
        yield from ((name, one.documents) for name, one in self.left_out.items())
        yield from (("changed scope", one.documents) for one in self.changed_scope)
        yield from (("with an excluded sheet", one.documents) for one in self.excluded)
        if self.hidden:
            yield "hidden", self.hidden


def _extent(layer: Layer, counted: set[int], hidden: Collection[int]) -> Extent:
    rest = set(layer.project.documents.values_list("pk", flat=True)).difference(counted, hidden)
    uncountable = rest & final_documents(layer)
    pending, left_out = rest - uncountable, {}
    if pending:
        text = nphrase(
            "{count} document has no final gold in this layer yet. It is left out, so these figures are not "
            "those of the whole corpus.",
            "{count} documents have no final gold in this layer yet. They are left out, so these figures are "
            "not those of the whole corpus.",
            len(pending),
        )
        left_out["pending"] = notice(layer, pending, text)
    if uncountable:
        text = nphrase(
            "{count} document is left out, as it has no sentences to count.",
            "{count} documents are left out, as they have no sentences to count.",
            len(uncountable),
        )
        left_out["without sentences"] = notice(layer, uncountable, text)
    return Extent(
        len(counted), len(hidden), left_out, changed_scope(layer, counted), exclusions(layer, hidden)
    )


def _settled(layer: Layer, hidden: Collection[int]) -> set[int]:
    """A document with nothing in scope needs no sheet in this layer, and still belongs to the corpus."""
    return (final_documents(layer) | documents_with_empty_scope(layer)).difference(hidden)


@dataclass
class DocumentCounts:
    name: str
    sentences: int
    in_scope: int
    labelled: dict[Label, int]  # among those in scope


@dataclass
class Statistics:
    """Of a layer whose labels lie on sentences."""

    layer: Layer
    labels: list[Label]
    documents: list[DocumentCounts]
    extent: Extent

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

    @property
    def plottable(self) -> list[Label]:
        """First the label that a study collapses its others into."""
        return sorted(self.labels, key=lambda label: not label.derived)

    def distributions(self, label: Label) -> dict[str, list[float]]:
        having = [one for one in self.documents if one.labelled[label]]
        return {
            _("Sentences in scope"): [one.in_scope for one in self.documents if one.in_scope],
            _("Sentences with {label}").format(label=label): [one.labelled[label] for one in having],
            _("Share of {label} in percent").format(label=label): [
                100 * one.labelled[label] / one.in_scope for one in having
            ],
        }

    def summary_rows(self) -> Iterator[list[Any]]:
        totals, name = self.totals(), self.layer.name
        yield ["layer", "of", "label", "documents", "sentences", "share_of_scope"]
        yield [name, "corpus", None, totals["documents"], totals["sentences"], None]
        yield [name, "scope", None, totals["documents_in_scope"], totals["in_scope"], None]
        for row in self.by_label():
            yield [name, "label", row["label"].name, row["documents"], row["sentences"], row["share"]]
        yield from ([name, why, None, count, None, None] for why, count in self.extent.counts())

    def document_rows(self) -> Iterator[list[Any]]:
        yield ["document", "sentences", "in_scope", *(label.name for label in self.labels)]
        for one in self.documents:
            yield [one.name, one.sentences, one.in_scope, *one.labelled.values()]


def statistics_of(layer: Layer, hidden: Collection[int]) -> Statistics:
    labels = {label: label.stands_for() for label in layer.labels.prefetch_related("any_of")}
    settled, empty = _settled(layer, hidden), documents_with_empty_scope(layer)
    final, scoped = final_documents(layer), final_documents(layer.scope.layer) if layer.scope else set()
    scope = layer.scope.stands_for() if layer.scope else frozenset()
    rows = SentenceCounts.objects.filter(document__project=layer.project).order_by("document__name")
    documents = {}
    for pk, name, counts, pinned in rows.values_list("document", "document__name", "counts", "pinned_layers"):
        if pk not in settled:
            continue
        # What annotators were asked about; for imported gold, the scope's gold; without either, everything.
        inside = counts
        if layer.pk in pinned:
            inside = [(ids, count) for ids, count in counts if out_of_scope(layer.pk) not in ids]
        elif pk in scoped or pk in empty:
            inside = [(ids, count) for ids, count in counts if scope.intersection(ids)]
        if pk in final or not inside:
            labelled = {
                label: sum(count for ids, count in inside if not stored.isdisjoint(ids))
                for label, stored in labels.items()
            }
            sentences = sum(count for _ids, count in counts), sum(count for _ids, count in inside)
            documents[pk] = DocumentCounts(name, *sentences, labelled)
    return Statistics(layer, list(labels), list(documents.values()), _extent(layer, set(documents), hidden))


def _in_files(holding: Holding, amount: float | None) -> Any:
    if amount is None:
        return 0 if holding.amount in ("count", "presence") else None
    return datetime.date.fromordinal(int(amount)).isoformat() if holding.amount == "date" else amount


@dataclass
class Inventory:
    """Of a layer whose kind says what its gold can hold."""

    layer: Layer
    holdings: list[Holding]
    documents: list[tuple[str, dict[str, float]]]
    extent: Extent

    def _amounts(self, holding: Holding) -> list[float]:
        return [held[holding.name] for _name, held in self.documents if holding.name in held]

    def lines(self) -> Iterator[dict[str, Any]]:
        for holding in self.holdings:
            amounts = self._amounts(holding)
            spread = []
            if amounts and holding.amount != "presence":
                spread = [_in_files(holding, one) for one in np.quantile(amounts, [0, 0.5, 1]).tolist()]
            yield {
                "holding": holding,
                "documents": len(amounts),
                "share": len(amounts) / len(self.documents) if self.documents else None,
                "total": sum(amounts) if holding.amount == "count" else None,
                "spread": spread,
                "shown": [
                    one if isinstance(one, str) else number_format(f"{one:.12g}", force_grouping=True)
                    for one in spread
                ],
            }

    @property
    def plottable(self) -> list[Label]:
        ids = [one.label for one in self.holdings if one.amount in ("count", "number")]
        return list(self.layer.labels.filter(pk__in=ids))

    def distributions(self, label: Label) -> dict[str, list[float]]:
        return {str(label): self._amounts(next(one for one in self.holdings if one.label == label.pk))}

    def summary_rows(self) -> Iterator[list[Any]]:
        name = self.layer.name
        yield ["layer", "of", "label", "documents", "share_of_documents", "total", "least", "median", "most"]
        yield [name, "corpus", None, len(self.documents), *[None] * 5]
        for line in self.lines():
            figures = [line["documents"], line["share"], line["total"], *(line["spread"] or [None] * 3)]
            yield [name, "label", line["holding"].name, *figures]
        yield from ([name, why, None, count, *[None] * 5] for why, count in self.extent.counts())

    def document_rows(self) -> Iterator[list[Any]]:
        yield ["document", *(holding.name for holding in self.holdings)]
        for name, held in self.documents:
            yield [name, *(_in_files(holding, held.get(holding.name)) for holding in self.holdings)]


def inventory_of(layer: Layer, hidden: Collection[int]) -> Inventory:
    contents, definition, settled = layer.plugin.contents, layer.definition(), _settled(layer, hidden)
    assert contents
    golds = layer.golds.filter(final=True).exclude(document__in=hidden).values_list("document", "marks")
    ids: list[int] = []

    def marks() -> Iterator[list[Any]]:
        for document, gold in golds.iterator(chunk_size=200):
            ids.append(document)
            yield [one.mark for one in gold]

    amounts = list(contents.held(definition, marks()))
    held = dict(zip(ids, amounts, strict=True))
    names = layer.project.documents.order_by("name").values_list("pk", "name")
    documents = [(name, held.get(pk, {})) for pk, name in names if pk in settled]
    return Inventory(layer, contents.holdings(definition), documents, _extent(layer, settled, hidden))
