"""What every field method implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from segmenters.fields.form import Form, categories
from segmenters.method import Files
from segmenters.store import loading
from segmenters.store.folders import Card, Model
from segmenters.text.record import Answers, Evidence, Record
from segmenters.text.scheme import FIELDS, FieldSpec
from segmenters.text.values import asked
from segmenters.text.words import Span
from segmenters.translation import gettext_lazy

_LEFT_OUT = {
    "text": gettext_lazy("Fields not learned, as they take free text: {fields}."),
    "unanswered": gettext_lazy("Fields not learned, as the gold has no answer to them: {fields}."),
}


@dataclass(frozen=True)
class Answer:
    value: Any  # as it is stored; None is "cannot tell"
    confidence: float  # that it is exactly right
    probabilities: dict[Any, float] = field(default_factory=dict)  # by option, True, False or None
    evidence: Span | None = None


def decide(spec: FieldSpec, chances: Sequence[float] | np.ndarray) -> Answer:
    """The answer that follows from a probability for each of the field's `categories`."""
    options, chances = categories(spec), np.asarray(chances, float)
    probabilities = dict(zip(options, chances.tolist(), strict=True))
    if spec.type == "choices":
        chosen = [option for option in options if probabilities[option] > 0.5]
        return Answer(chosen, float(np.maximum(chances, 1 - chances).prod()), probabilities)
    # On a scale, the median is off by the fewest steps.
    best = options[(chances.cumsum() >= 0.5).argmax() if spec.type == "scale" else chances.argmax()]
    return Answer(best, probabilities[best], probabilities)


class Answerer(ABC):
    def __init__(self, files: Files) -> None:
        self.form = Form.read(files)

    @abstractmethod
    def judge(self, record: Record) -> dict[str, Answer]:
        """The answer to each field that it can answer, supposing that the field is asked."""

    def predict(self, record: Record) -> dict[str, Answer]:
        """The answers that its own answers call for. A confidence counts in the chance of being asked."""
        return self.called_for(self.judge(record))

    def called_for(self, judged: dict[str, Answer]) -> dict[str, Answer]:
        chances, found = dict[str, float](), {}
        for spec in asked(self.form.fields, {name: answer.value for name, answer in judged.items()}):
            chances[spec.name] = 1.0
            if spec.when:
                parent, wanted = spec.when
                answer = judged[parent]
                chances[spec.name] = chances[parent] * answer.probabilities.get(wanted, answer.confidence)
            if spec.name in judged:
                answer = judged[spec.name]
                found[spec.name] = replace(answer, confidence=answer.confidence * chances[spec.name])
        return found

    def marks(self, record: Record) -> tuple[Answers, Evidence]:
        """The prediction as a record's values and evidence."""
        found = self.predict(record)
        evidence = {name: answer.evidence for name, answer in found.items() if answer.evidence}
        return {name: answer.value for name, answer in found.items()}, evidence


def load(model: str | Path | Model) -> Answerer:
    """An answerer: a folder that `train` wrote, or its result."""
    return loading.build(loading.open_kind(model, FIELDS))


def caveats(card: Card) -> list[str]:
    """Which fields could not be learned, a sentence for each cause."""
    names = card.scores.get("left_out", {})
    return [str(text).format(fields=", ".join(names[key])) for key, text in _LEFT_OUT.items() if key in names]
