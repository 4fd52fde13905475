"""What a kind of layer provides. Each part is a module of plain functions in the kind's package."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from django.utils.functional import Promise

from annotator.kinds import moving as plain_moving
from annotator.kinds import relabelling as plain_relabelling
from annotator.kinds.definition import LabelDefinition, LayerDefinition
from annotator.kinds.marks import AnyMark, Detail, GoldMark, Marked, Passage, Pinned, Ruled, Suggestion
from annotator.kinds.outputs import Judgement, Objection, Offer, Output, Predictor
from annotator.kinds.places import Comparison, Dispute, Dossier, Spot
from annotator.kinds.relabelling import Merge
from annotator.kinds.summaries import Quantity, Summary
from annotator.kinds.tallies import ConfusionTable, Counting, Holding, Subject
from segmenters.method import Progress
from segmenters.store.folders import Card, Model
from segmenters.text.moves import Moves
from segmenters.text.record import Record, SheetRecord
from segmenters.text.words import Span, Words


class Change(NamedTuple):
    """One step of an annotator, as the editor sends it."""

    kind: str
    start: int
    end: int
    on: bool = True
    label: int = 0
    detail: Detail = ()


class Edit(NamedTuple):
    """What a change does to a sheet, and its line in the history."""

    removed: Sequence[Marked]
    added: Sequence[Marked]
    text: str
    span: Span


class SheetMarks(Protocol):
    """A sheet, of which a change reads no more than it needs."""

    def ending_at(self, offset: int) -> list[Marked]: ...

    def overlapping(self, span: Span) -> list[Marked]: ...

    def everything(self) -> list[Marked]: ...

    def scope(self) -> list[Span] | None: ...


class Editing(Protocol):
    CHANGES: tuple[str, ...]  # the kinds of change that it takes

    def apply(self, layer: LayerDefinition, words: Words, sheet: SheetMarks, change: Change) -> Edit: ...

    def check_finished(self, layer: LayerDefinition, sheet: SheetMarks) -> None:
        """Refuses a sheet that cannot be finished as it is."""

    def checked_suggestions(
        self, layer: LayerDefinition, words: Words, pinned: Pinned, marks: Sequence[Suggestion]
    ) -> list[Suggestion]:
        """As they can stand on a sheet, sorted. Refuses what no person could have marked."""


class Adjudication(Protocol):
    def compare(self, dossier: Dossier) -> Comparison: ...

    def checked(self, dossier: Dossier, places: Sequence[Ruled]) -> list[Ruled]:
        """An expert's decision as it is to be stored. Refuses what gold cannot hold."""

    def majority(self, dispute: Dispute) -> list[Ruled]:
        """What most annotators chose, where gold has nothing yet. Empty at a tie."""

    def meeting(self, these: Sequence[Spot], those: Sequence[Spot]) -> list[bool]:
        """For each of these, whether it concerns the same place as any of those."""


class Agreement(Protocol):
    TAKES_TOLERANCE: bool
    NO_ITEMS: str  # why κ is undefined where there is nothing to count: in English, marked for translation

    def subjects(self, layer: LayerDefinition) -> list[Subject]:
        """The whole layer comes first."""

    def confusion_tables(self, layer: LayerDefinition) -> list[ConfusionTable]: ...

    def counting(self, layer: LayerDefinition, words: Words, tolerance: int) -> Counting: ...


class Contents(Protocol):
    """For the statistics of gold, where those do not count sentences."""

    def holdings(self, layer: LayerDefinition) -> list[Holding]: ...

    def held(self, layer: LayerDefinition, golds: Iterable[Sequence[Marked]]) -> Iterator[dict[str, float]]:
        """For each document's gold, its amount of each holding that it has, by name."""


class Passages(Protocol):
    def passages_of(
        self, words: Words, marks: Sequence[AnyMark], labels: Sequence[LabelDefinition]
    ) -> list[Passage]:
        """What a sheet has under these labels, which may be derived ones. Sorted."""


class Records(Protocol):
    def read_gold(self, layer: LayerDefinition, words: Words, record: Record, name: str) -> list[GoldMark]:
        """The record's gold in the layer that it calls `name`, sorted."""

    def read_sheet(self, layer: LayerDefinition, words: Words, sheet: SheetRecord) -> list[Marked]: ...

    def write_gold(self, layer: LayerDefinition, record: Record, marks: Sequence[GoldMark]) -> None: ...

    def write_sheet(self, layer: LayerDefinition, sheet: SheetRecord, marks: Sequence[Marked]) -> None: ...


class Relabelling(Protocol):
    """What is stored, once a label is merged or removed. `words` reads the text, so only on demand."""

    def marks(self, merge: Merge, words: Callable[[], Words], rows: Sequence[Any]) -> list[Any]:
        """Of a sheet, of gold or of a model."""

    def places(
        self, merge: Merge, words: Callable[[], Words], ruled: Sequence[Ruled], gold: Sequence[GoldMark]
    ) -> list[Ruled]:
        """Of one decision, and never none. `gold` is as it was before."""

    def detail(self, merge: Merge, given: Detail) -> Detail:
        """Of a comment."""


class LabelRole(NamedTuple):
    """How the manager's pages offer labels that are not plain ones."""

    tag: str | Promise
    add: str | Promise


class Learning(Protocol):
    OFFER: Offer

    def built_in_models(self, layer: LayerDefinition) -> list[str]:
        """Those that need no training and fit this layer."""

    def open_built_in(self, name: str) -> Model: ...

    def load(self, layer: LayerDefinition, model: Model) -> Predictor:
        """`layer` has its labels under the names that the model knows. Other marks are dropped."""

    def doubts(self, output: Output) -> list[Suggestion]:
        """The places that the editor asks a person to look at."""

    def judge(
        self,
        layer: LayerDefinition,
        words: Words,
        output: Output,
        gold: Sequence[Marked],
        labels: Collection[int] | None = None,
    ) -> Judgement | None:
        """In these labels, or in all that can be set. None if the document has nothing in scope."""

    def objections(
        self, layer: LayerDefinition, words: Words, output: Output, gold: Sequence[Marked], least: float
    ) -> list[Objection]:
        """Where the model is at least this sure that gold is wrong."""

    def held_out_scores(self, model: Model, records: Sequence[Record], progress: Progress) -> Any:
        """For a model's card, as the library's `evaluate` gives them. Empty if there is nothing to score."""

    def caveats(self, card: Card) -> list[str]:
        """What a model could not learn, a sentence each."""


class Summaries(Protocol):
    """A run's sheets and gold are boiled down alike, for findings and rankings."""

    def quantities(self, layer: LayerDefinition) -> list[Quantity]: ...

    def summarise(self, layer: LayerDefinition, words: Words, output: Output) -> Summary: ...

    def likeliest(self, words: Words, places: Sequence[Suggestion]) -> Suggestion:
        """Of one label's places, the one that a ranking shows."""


class Moving(Protocol):
    """Following a correction of the text. `words` are those of the corrected one."""

    def mark(self, moves: Moves, words: Words, row: Any) -> Any:
        """A mark of any shape, a change, a comment or a decision's place. None if its words are gone."""

    def tidied(self, words: Words, rows: Sequence[Any]) -> list[Any]:
        """A sheet's moved marks, sorted. Those that have become equal are one."""


@dataclass(frozen=True)
class Kind:
    name: str  # also that of its folders in static/js/kinds and templates/kinds
    stored_as: Mapping[str, str | Promise]  # each value of `Layer.kind`, and how the layer form offers it
    editing: Editing
    adjudication: Adjudication
    agreement: Agreement
    records: Records
    learning: Learning
    summaries: Summaries
    contents: Contents | None = None
    passages: Passages | None = None
    relabelling: Relabelling = plain_relabelling
    moving: Moving = plain_moving
    label_roles: Mapping[str, LabelRole] = field(default_factory=dict)
    # Every project has one such layer from the start. It has no labels, and a manager cannot change it.
    built_in: bool = False
    has_form: bool = False  # its labels are fields and options, which the form builder edits
    needs_sentences: bool = False  # a round pins sentences, on which it is annotated and counted
    widens: tuple[str, str] | None = None  # the one change of `Layer.kind` that a layer in use survives
