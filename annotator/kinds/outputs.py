"""What a model says about a document, and how that compares with gold, in the same shapes for every kind."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from annotator.kinds.marks import Detail, Pinned, Ruled, Suggestion
from segmenters.scoring.boundaries import Counts
from segmenters.text.record import SENTENCES, Record

RULES = "rules"  # the method whose models people write
RIGHT, EXTRA, MISSED = "right", "extra", "missed"
NEGLIGIBLE = 0.001  # a rejected mark that is less likely is not kept

_LABEL, _ALL_LABELS = gettext_lazy("Label"), gettext_lazy("All labels")


class Output(NamedTuple):
    marks: list[Suggestion]  # sorted, as they can stand on a sheet
    rejected: list[Suggestion]  # what it weighed and did not mark, with the probability of being there
    labels: list[int]  # all that the model decides on
    pinned: Pinned  # the sentences and the scope that it read
    exhaustive: bool = True  # False for rules: that none of their phrases occurs says nothing against gold


Predictor = Callable[[Record, Pinned], Output]


class Verdict(NamedTuple):
    """A mark of the model, of gold, or of both."""

    start: int
    end: int
    label: int
    kind: str
    probability: float  # the model's, of the mark being there
    detail: Detail = ()

    @property
    def confidence(self) -> float:
        """How sure the model is of its side."""
        return round(1 - self.probability, 4) if self.kind == MISSED else self.probability


class Judgement(NamedTuple):
    verdicts: list[Verdict]  # by their start
    counts: dict[str, Counts]  # by measure, the first always. One that has nothing to count may be absent


class Objection(NamedTuple):
    """A place where a model contradicts gold, and the two decisions that an expert can make there."""

    verdict: Verdict  # the surest one at this place
    text: str
    keep: list[Ruled]
    correct: list[Ruled]


@dataclass(frozen=True)
class Crossvalidating:
    run: Callable[..., dict[str, Any]]  # the library's `crossvalidate`
    compared: Collection[str]  # ticked in the form, beside the best method
    columns: Mapping[str, str | Promise]  # of the table, by the keys of the library's rows


@dataclass(frozen=True)
class Offer:
    """What the pages about models offer for a kind."""

    methods: str  # the kind of its methods in the library's registry
    measures: Mapping[str, str | Promise]  # the ways to count, each with its title; the first one ranks
    default_model: str = ""  # suggests until a manager chooses another
    quick_methods: Collection[str] = ()  # these need neither torch nor a program, so a page may run them
    # Prefixes that combine another method with the one being trained, as the form offers them.
    prefixes: Mapping[str, str | Promise] = field(default_factory=dict)
    audit_from: int = 90  # the confidence in percent at which the audit starts
    finds_passages: bool = False  # its marks are labelled stretches, as in a file's markup or in a ranking
    # What is scored apart: the layer's labels of this role, as the pages call one and all of them.
    part_role: str = ""
    part: str | Promise = _LABEL
    all_parts: str | Promise = _ALL_LABELS
    crossvalidating: Crossvalidating | None = None

    @property
    def takes_prompts(self) -> bool:
        return self.methods != SENTENCES


PRECISION_AND_RECALL: dict[str, str | Promise] = {
    "precision": gettext_lazy("Precision"),
    "recall": gettext_lazy("Recall"),
    "f1": "F1",
}


def verdict_kind(found: bool, wanted: bool) -> str:
    return RIGHT if found and wanted else EXTRA if found else MISSED


def count(verdicts: Iterable[Verdict]) -> Counts:
    kinds = [verdict.kind for verdict in verdicts]
    return Counts(*map(kinds.count, (RIGHT, EXTRA, MISSED)))
