"""The plain form of a document, which every file format reads into and every method learns from."""

from dataclasses import dataclass, field
from typing import Any

from segmenters.text.words import Span

SENTENCES = "sentences"  # the name of the boundary layer
IMPORTED_ROUND = "Imported"  # the round of sheets that name none

PROVENANCES = ("unanimous", "single", "majority", "expert", "imported")

LabelSpan = tuple[int, int, str]
Link = tuple[int, int, str]  # from, to, label. The ends are places in the same sheet's list of spans
Answers = dict[str, Any]  # by field. None is "cannot tell"; a field that was not answered is absent
Evidence = dict[str, Span]  # by field, the words that support its answer
Heading = tuple[int, int, int]  # start, end, level (1 is the top)


@dataclass
class SheetRecord:
    """One person's finished marks in one layer."""

    annotator: str
    layer: str
    boundaries: list[int] = field(default_factory=list)
    labels: list[LabelSpan] = field(default_factory=list)
    round: str | None = None
    guidelines: int | None = None
    suggestions: str | None = None  # the model whose marks the person started from
    round_number: int | None = None  # the round's place among the study's rounds
    spans: list[LabelSpan] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    values: Answers = field(default_factory=dict)
    evidence: Evidence = field(default_factory=dict)
    kind: str = ""  # SPANS or FIELDS for such a layer, which an empty sheet would not show


@dataclass
class PinRecord:
    """The sentences and the scope that a round fixed for one label layer. None: no sentences, or no limit."""

    round: str
    layer: str
    boundaries: list[int] | None
    scope: list[Span] | None


@dataclass
class Record:
    """A normalised text with its marks. Boundaries are stored offsets, as `Words.boundaries` gives them."""

    name: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    boundaries: list[int] | None = None  # gold; None is "no gold", [] is "one sentence"
    labels: dict[str, list[LabelSpan]] = field(default_factory=dict)  # gold, by layer
    sheets: list[SheetRecord] = field(default_factory=list)  # earlier rounds first
    pins: list[PinRecord] = field(default_factory=list)
    # What the source's markup says. None of it is gold.
    outline: list[Heading] = field(default_factory=list)
    settled: dict[int, bool] = field(default_factory=dict)  # is there a boundary here? Overrules a model
    suggested: dict[str, list[LabelSpan]] = field(default_factory=dict)  # by layer
    # By layer, one of PROVENANCES for each of the sorted gold boundaries or label spans; for each span and
    # then each link; or for each answer, in their order. Optional.
    provenance: dict[str, list[str]] = field(default_factory=dict)
    # Gold of the other kinds, by layer.
    spans: dict[str, list[LabelSpan]] = field(default_factory=dict)
    links: dict[str, list[Link]] = field(default_factory=dict)
    values: dict[str, Answers] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
