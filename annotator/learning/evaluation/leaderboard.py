"""Every model of a layer against today's gold, on the documents that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from annotator.annotation.models import Sheet
from annotator.annotation.queries import counted_sheets
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import batches, words_of
from annotator.learning.applying import predictions
from annotator.learning.catalogue.entries import Entry, models_of
from annotator.learning.training.corpus import gold_documents
from annotator.projects.models import Label, Layer, Member
from segmenters.scoring.boundaries import NO_TYPE, Counts
from segmenters.scoring.resampling import Estimate, estimate


@dataclass
class Line:
    entry: Entry
    counts: dict[Document, dict[str, Counts]] = field(default_factory=dict)  # by the kind's measures
    seen: int = 0
    waiting: int = 0  # documents that the model has yet to be run on
    missing: int = 0  # documents that the runs of an uploaded or prompted model lack
    # Of the scored ones, those whose annotators started from its suggestions, so that gold leans its way.
    suggested: set[Document] = field(default_factory=set)

    @property
    def has_seen_all(self) -> bool:
        return bool(self.seen) and not self.counts and not self.waiting

    def headline(self, document: Document) -> Counts | None:
        return next(iter(self.counts.get(document, {}).values()), None)

    def figure(self, documents: Iterable[Document], measure: str = "") -> dict[str, Any]:
        """F1 with its interval, on those of the documents that count for this model."""
        measure = measure or next(iter(self.entry.layer.plugin.learning.OFFER.measures))
        found = [self.counts[one].get(measure, Counts()) for one in documents if one in self.counts]
        sums: list[Any] = [
            {"strict": one.right, "marks": 2 * one.right + one.extra + one.missed} for one in found
        ]
        result = estimate(sums, ["strict_f1"])["strict_f1"] if found else Estimate(None)
        return {**result._asdict(), "documents": len(found)}


@dataclass
class Board:
    documents: list[Document]
    lines: list[Line]

    @cached_property
    def shared(self) -> list[Document]:
        """Where a ranking is fair: every model has a score there and, if any such remain, none suggested."""
        scored = [line for line in self.lines if line.counts]
        common = [one for one in self.documents if scored and all(one in line.counts for line in scored)]
        return [one for one in common if not any(one in line.suggested for line in scored)] or common

    @property
    def types(self) -> dict[str, list[Document]]:
        """Empty if all documents are of one type."""
        found: dict[str, list[Document]] = {}
        for document in self.documents:
            found.setdefault(str(document.meta.get("type") or NO_TYPE), []).append(document)
        return dict(sorted(found.items())) if len(found) > 1 else {}

    @cached_property
    def ranked(self) -> list[Line]:
        basis = self.shared or self.documents
        values = [line.figure(basis)["value"] for line in self.lines]
        order = sorted(range(len(values)), key=lambda at: 1 if values[at] is None else -values[at])
        return [self.lines[at] for at in order]

    def best(self) -> Entry | None:
        """None while one is unscored, if they share no document, or if the first leads on its own marks."""
        if not self.shared or any(line.waiting for line in self.lines):
            return None
        able = (line for line in self.ranked if line.entry.suggests and line.figure(self.shared)["value"])
        first = next(able, None)
        return first.entry if first and first.suggested.isdisjoint(self.shared) else None


def aided_by(entry: Entry, sheets: QuerySet[Sheet]) -> dict[int, int]:
    """The documents of the sheets that started from this model's suggestions, by sheet id."""
    by_round = {one.pk: one.suggesters.get(str(entry.layer.pk)) for one in entry.layer.project.rounds.all()}
    aided = sheets.exclude(suggested_by="").values_list("pk", "document", "round", "suggested_by")
    return {
        pk: document
        for pk, document, round_, title in aided
        # An imported sheet knows its model only by name.
        if (by_round[round_] == entry.reference if by_round[round_] else title == entry.title)
    }


def board(member: Member, layer: Layer, label: Label | None = None, only: Entry | None = None) -> Board:
    """For one label, or pooled over all that can be set. A model of one label stands only in its table."""
    entries = [only] if only else list(models_of(layer).values())
    lines = [Line(entry) for entry in entries if entry.only_label in (None, label and label.pk)]
    documents, definition = list(gold_documents(member, layer)), layer.definition()
    sheets, asked = counted_sheets().filter(layer=layer), [label.pk] if label else None
    suggested = {(one.reference, pk) for one in entries for pk in aided_by(one, sheets).values()}
    for batch in batches(documents):
        golds = final_marks(layer, batch)
        outputs = predictions.current(layer, batch, *(line.entry for line in lines))
        for document in batch:
            for line in lines:
                key = (line.entry.reference, document.pk)
                if line.entry.has_seen(document):
                    line.seen += 1
                elif line.entry.has_only_runs and key not in outputs:
                    line.missing += 1
                elif key not in outputs or document.pk not in golds:
                    line.waiting += 1
                elif judged := layer.plugin.learning.judge(
                    definition, words_of(document), outputs[key], golds[document.pk], asked
                ):
                    line.counts[document] = judged.counts
                    if key in suggested:
                        line.suggested.add(document)
    return Board(documents, lines)
