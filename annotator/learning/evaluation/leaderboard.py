"""Every model of a layer against today's gold, on the documents that it has not seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.agreement.measures import Estimate, estimate
from annotator.curation.queries import final_marks
from annotator.documents.models import Document
from annotator.documents.texts import batches, words_of
from annotator.kinds.marks import Marked
from annotator.learning.applying import predictions
from annotator.learning.applying.predictions import Output
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.entries import Entry
from annotator.learning.evaluation import verdicts
from annotator.learning.training.corpus import gold_documents
from annotator.projects.models import Label, Layer, Member
from segmenters.scoring.boundaries import NO_TYPE, Counts


@dataclass
class Line:
    entry: Entry
    counts: dict[Document, dict[str, Counts]] = field(default_factory=dict)  # "strict", maybe "lenient"
    seen: int = 0
    waiting: int = 0  # documents that the model has yet to be run on

    def figure(self, documents: Iterable[Document], way: str = "strict") -> dict[str, Any]:
        """F1 with its interval, on those of the documents that count for this model."""
        found = [self.counts[document][way] for document in documents if document in self.counts]
        sums: list[Any] = [
            {"strict": one.right, "marks": 2 * one.right + one.extra + one.missed} for one in found
        ]
        result = estimate(sums, ["strict_f1"])["strict_f1"] if found else Estimate(None)
        return {**result._asdict(), "documents": len(found)}


@dataclass
class Board:
    documents: list[Document]
    lines: list[Line]

    @property
    def shared(self) -> list[Document]:
        """The documents on which every model that has a score has one. Only there is a ranking fair."""
        scored = [line for line in self.lines if line.counts]
        return [one for one in self.documents if scored and all(one in line.counts for line in scored)]

    @property
    def types(self) -> dict[str, list[Document]]:
        """Empty if all documents are of one type."""
        found: dict[str, list[Document]] = {}
        for document in self.documents:
            found.setdefault(str(document.meta.get("type") or NO_TYPE), []).append(document)
        return dict(sorted(found.items())) if len(found) > 1 else {}

    def ranked(self) -> list[Line]:
        basis = self.shared or self.documents
        values = [line.figure(basis)["value"] for line in self.lines]
        order = sorted(range(len(values)), key=lambda at: 1 if values[at] is None else -values[at])
        return [self.lines[at] for at in order]

    def best(self) -> Entry | None:
        """None while a model is unscored, or if the models share no document."""
        shared = self.shared
        if not shared or any(line.waiting for line in self.lines):
            return None
        able = (line for line in self.ranked() if line.entry.suggests and line.figure(shared)["value"])
        return next((line.entry for line in able), None)


def _counts(
    document: Document, output: Output, marks: Sequence[Marked], labels: list[Label] | None
) -> dict[str, Counts]:
    words = words_of(document)
    if labels is None:
        return verdicts.boundary_counts(words, output, marks)
    return {"strict": verdicts.count(verdicts.label_verdicts(words, output, marks, labels))}


def _answers(entry: Entry, label: Label | None) -> bool:
    """A model of one label stands only in that label's table."""
    target = entry.card.settings.get("target") if entry.card.kind != "sentences" else None
    return not target or (label is not None and label.name == target)


def board(member: Member, layer: Layer, label: Label | None = None, only: Entry | None = None) -> Board:
    """In a label layer the counts are of sentences: for one label, or pooled over all that can be set."""
    entries = [entry for entry in catalogue.entries(layer).values() if only in (None, entry)]
    lines = [Line(entry) for entry in entries if _answers(entry, label)]
    documents = list(gold_documents(member, layer))
    asked = [
        one for one in verdicts.labels_by_name(layer).values() if (one == label if label else not one.derived)
    ]
    for batch in batches(documents):
        golds = final_marks(layer, batch)
        outputs = predictions.current(layer, batch, *(line.entry.reference for line in lines))
        for document in batch:
            for line in lines:
                output = outputs.get((line.entry.reference, document.pk))
                if line.entry.has_seen(document):
                    line.seen += 1
                elif output is None or document.pk not in golds:
                    line.waiting += 1
                elif not layer.has_labels:
                    line.counts[document] = _counts(document, output, golds[document.pk], None)
                elif output["sentences"]:
                    line.counts[document] = _counts(document, output, golds[document.pk], asked)
    return Board(documents, lines)
