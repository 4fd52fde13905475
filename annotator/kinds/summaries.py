"""A sheet boiled down to numbers, so that a question about a whole corpus reads no text and no mark."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from annotator.kinds.definition import LabelDefinition
from annotator.kinds.marks import Suggestion
from annotator.kinds.outputs import Output
from segmenters.text.words import Words

Summary = dict[str, float]  # sparse: what it does not name is zero. The names are short, as they are stored

IN_SCOPE = "all"  # the number of sentences in scope
DOUBT = "doubt"  # from 0 to 1


def count_of(label: int) -> str:
    return f"n{label}"


def likeliest_of(label: int) -> str:
    return f"p{label}"


def expected_of(label: int) -> str:
    return f"e{label}"


class Quantity(NamedTuple):
    """A number that each document has."""

    key: str  # unique in its layer, and the same after a renaming
    type: Literal["any", "share", "count", "number", "date"]  # "any" is 0 or 1; a date counts in days
    title: str  # of the label, or of the field and its answer
    label: int
    entry: str  # its name in a summary
    among: str = ""  # the entry without which it is undefined. A share is a share of this one
    option: int | bool | None = None  # of a field

    def value(self, amount: float, among: float) -> float | None:
        if self.among and not among:
            return None
        return amount / among if self.type == "share" else float(amount > 0) if self.type == "any" else amount

    def of(self, summary: Summary) -> float | None:
        return self.value(summary.get(self.entry, 0.0), summary.get(self.among, 0.0))

    def in_words(self, summary: Summary) -> str:
        """Of a summary that has it."""
        amount = summary[self.entry]
        if self.type == "any":
            return self.title
        shown = date.fromordinal(int(amount)) if self.type == "date" else f"{amount:.15g}"
        return f"{self.title}: {shown}"


def presence_and_count(label: LabelDefinition) -> list[Quantity]:
    return [
        Quantity(f"any:{label.id}", "any", label.title, label.id, count_of(label.id)),
        Quantity(f"count:{label.id}", "count", label.title, label.id, count_of(label.id)),
    ]


def mean_doubt(output: Output) -> Summary:
    """Over the places that the model weighed: 1 if each was a toss-up, 0 if it was sure of all."""
    doubts = [2 * min(one.confidence, 1 - one.confidence) for one in (*output.marks, *output.rejected)]
    return {DOUBT: round(sum(doubts) / len(doubts), 3)} if any(doubts) else {}


def likeliest(words: Words, places: Sequence[Suggestion]) -> Suggestion:
    return max(places, key=lambda one: one.confidence)


def chances(label: int, places: Sequence[Suggestion], best: Suggestion) -> Summary:
    """For a ranking: the probability of the likeliest place, and the sum over all places."""
    expected = round(sum(one.confidence for one in places), 3)
    return {likeliest_of(label): best.confidence, expected_of(label): expected}
