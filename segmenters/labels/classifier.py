"""What every label method implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segmenters.labels.target import Flags, Floats, Sentences, Target
from segmenters.text.record import LabelSpan, Record
from segmenters.text.words import Span

Judgement = tuple[Floats, Flags]  # probabilities and decisions: a row a sentence, a column a label


@dataclass(frozen=True)
class LabelledSentence:
    start: int
    end: int
    probabilities: dict[str, float]  # of every label, derived ones too
    labels: list[str]  # the predicted ones; derived labels follow from them


class Classifier(ABC):
    def __init__(self, target: Target) -> None:
        self.target = target

    @abstractmethod
    def judge(self, texts: list[str]) -> Judgement:
        """One or more sentences of a document, in their order, against `target.labels`."""

    def judge_all(self, texts: list[str]) -> Judgement:
        """Any number of sentences against `target.names`, which has the derived labels too."""
        target = self.target
        if not texts:
            return np.zeros((0, len(target.names))), np.zeros((0, len(target.names)), dtype=np.bool_)
        probabilities, chosen = self.judge(texts)
        members = [np.isin([*target.labels], group) for group in target.derived.values()]
        # Labels that exclude each other add up. Of others, the likeliest is a lower bound.
        combine = np.sum if target.single else np.max
        derived = [combine(probabilities[:, columns], axis=1) for columns in members]
        return (
            np.column_stack([probabilities, *derived]).astype(float).clip(0, 1),
            np.column_stack([chosen, *(chosen[:, columns].any(axis=1) for columns in members)]),
        )

    def predict(self, record: Record, scope: Sequence[Span] | None = None) -> list[LabelledSentence]:
        """The sentences in scope: that of these offsets, else that of the record's gold, else all."""
        target = self.target
        sentences = Sentences(record, target.scope_in(record) if scope is None else scope)
        probabilities, chosen = self.judge_all(sentences.texts)
        return [
            LabelledSentence(
                *span,
                dict(zip(target.names, row, strict=True)),
                [name for name, flag in zip(target.labels, flags, strict=False) if flag],
            )
            for span, row, flags in zip(sentences.spans, probabilities.tolist(), chosen, strict=True)
        ]

    def marks(self, record: Record, scope: Sequence[Span] | None = None) -> list[LabelSpan]:
        """The prediction as a record's labels: a span for each sentence and label."""
        return [(one.start, one.end, name) for one in self.predict(record, scope) for name in one.labels]
