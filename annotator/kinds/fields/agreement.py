"""A document is one item of each field. The layer's own figure is the share of all answers that are alike."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any

from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.contents import MEASURED, as_number
from annotator.kinds.fields.form import CANNOT_TELL, NO_WORDS, Field, Form
from annotator.kinds.label_sets import NO_LABEL, cells_of
from annotator.kinds.marks import Marked
from annotator.kinds.tallies import (
    ALPHA,
    WHOLE_LAYER,
    Cell,
    ConfusionTable,
    Occurrence,
    Rated,
    Subject,
    Tally,
)
from segmenters.scoring import counting as count
from segmenters.text.values import folded
from segmenters.text.words import Words

TAKES_TOLERANCE = False
NO_ITEMS = gettext_noop("No document has two answers to compare here.")

_CATEGORICAL = ("choice", "yes_no")  # "cannot tell" is one more category of these, and missing data elsewhere
UNSURE, NO, YES, ANSWER, OTHER_ANSWER = -1, -2, -3, -4, -5  # in confusion tables

_OBSERVED = gettext_lazy("The share of documents answered alike, before allowing for chance.")
_KAPPA = gettext_lazy("Agreement on the very same answer, beyond chance. 1 is perfect, 0 is chance.")
_AC1 = gettext_lazy("Like κ, but it stays high where one answer is far more common than the others.")
_ALPHAS = {
    "scale": gettext_lazy(
        "Agreement beyond chance, ordinal: neighbouring steps differ less than distant ones. Above 0.8 is "
        "commonly called reliable."
    ),
    **dict.fromkeys(
        MEASURED,
        gettext_lazy(
            "Agreement beyond chance, on an interval scale: close values differ less than distant ones. "
            "Above 0.8 is commonly called reliable."
        ),
    ),
}


def _subject(field: Field) -> Subject:
    type_, readings = field.spec.type, {"observed_agreement": _OBSERVED}
    if type_ == "text":
        return Subject(field.id, field.spec.name, field.title, readings, "observed_agreement")
    beyond_chance = {"fleiss_kappa": _KAPPA, **({"gwet_ac1": _AC1} if type_ in _CATEGORICAL else {})}
    readings = {**beyond_chance, "krippendorff_alpha": _ALPHAS.get(type_, ALPHA), **readings}
    return Subject(field.id, field.spec.name, field.title, readings, "krippendorff_alpha")


def subjects(layer: LayerDefinition) -> list[Subject]:
    reading = gettext_lazy(
        "The share of all answers that the other annotator gave too, before allowing for chance. In a paper, "
        "quote each field's own figure."
    )
    whole = Subject(
        WHOLE_LAYER,
        None,
        gettext_lazy("The whole layer"),
        {"observed_agreement": reading},
        "observed_agreement",
    )
    return [whole, *map(_subject, Form(layer).fields.values())]


def _confusion_table(field: Field) -> ConfusionTable:
    reading = gettext_lazy(
        "How often one annotator of a pair gave the row's answer and the other the column's. The diagonal is "
        "agreement. A number leads to its documents."
    )
    categories: dict[int, str | Promise] = {pk: option.title for pk, option in field.options.items()}
    besides = {}
    if field.spec.type == "yes_no":
        categories = {YES: gettext_lazy("Yes"), NO: gettext_lazy("No")}
    elif field.spec.type == "choices":
        categories[NO_LABEL] = gettext_lazy("Not chosen")
    elif not field.options:
        categories, besides = (
            {ANSWER: gettext_lazy("An answer")},
            {OTHER_ANSWER: gettext_lazy("Another answer")},
        )
    return ConfusionTable(field.id, reading, categories | {UNSURE: gettext_lazy("Cannot tell")}, besides)


def confusion_tables(layer: LayerDefinition) -> list[ConfusionTable]:
    return [_confusion_table(field) for field in Form(layer).fields.values()]


def _rating(field: Field, mark: Marked | None) -> Hashable:
    """None is missing data."""
    if mark is None or (mark.detail == CANNOT_TELL and field.spec.type not in _CATEGORICAL):
        return None
    return "".join(folded(str(mark.detail[0])).split()) if field.spec.type == "text" else mark.detail


def _counts(field: Field, marks: Sequence[Marked | None]) -> count.Counts:
    ratings: tuple[Any, ...] = tuple(_rating(field, mark) for mark in marks)
    given = [rating for rating in ratings if rating is not None]
    if len(given) < 2:
        return {}
    counts = count.of_ratings({ratings: 1})
    if field.spec.type in _CATEGORICAL:
        counts |= {"options": len(field.options) or 2, "unsure": given.count(CANNOT_TELL)}
    elif field.spec.type == "scale":
        counts |= count.of_ranks([list(field.options).index(option) for (option,) in given])
    elif field.spec.type in MEASURED:
        counts |= count.of_numbers([as_number(field, answer) for (answer,) in given])
    return counts


def _categories(field: Field, mark: Marked) -> frozenset[Any]:
    if mark.detail == CANNOT_TELL:
        return frozenset([UNSURE])
    if field.spec.type == "yes_no":
        return frozenset([YES if mark.detail[0] else NO])
    return frozenset(mark.detail if field.options else [ANSWER])


def _cells(field: Field, marks: Sequence[Marked | None]) -> Counter[Cell]:
    given = [mark for mark in marks if mark]
    cells = cells_of([_categories(field, mark) for mark in given], field.id)
    if (alike := Cell(field.id, ANSWER, ANSWER)) in cells:
        answers = [_rating(field, mark) for mark in given if mark.detail != CANNOT_TELL]
        differing = sum(one != other for one, other in combinations(answers, 2))
        cells.update({alike: -differing, Cell(field.id, OTHER_ANSWER, ANSWER): differing})
    return +cells


def _worded(field: Field, mark: Marked | None) -> str:
    if mark is None:
        return ""
    if mark.detail == CANNOT_TELL:
        return _("Cannot tell")
    if field.spec.type == "yes_no":
        return _("Yes") if mark.detail[0] else _("No")
    if field.options:
        return ", ".join(option.title for pk, option in field.options.items() if pk in mark.detail)
    return ", ".join(map(str, mark.detail))


class _Answers:
    def __init__(self, layer: LayerDefinition) -> None:
        self.form = Form(layer)
        self._counted: dict[Rated, dict[int, Marked]] = {}

    def _marks(self, sheets: Sequence[Rated], field: int) -> list[Marked | None]:
        for sheet in sheets:
            if sheet not in self._counted:
                self._counted[sheet] = self.form.counted(sheet.marks)
        return [self._counted[sheet].get(field) for sheet in sheets]

    def tally(self, sheets: Sequence[Rated]) -> Tally:
        tally = {pk: _counts(field, self._marks(sheets, pk)) for pk, field in self.form.fields.items()}
        whole: count.Counts = {}
        for counts in filter(None, tally.values()):
            count.add(whole, {"items": 1, "agreement": counts["agreement"]})
        return {WHOLE_LAYER: whole, **tally}

    def units(self, sheets: Sequence[Rated]) -> Tally:
        return {}

    def confusions(self, sheets: Sequence[Rated]) -> Counter[Cell]:
        cells: Counter[Cell] = Counter()
        for pk, field in self.form.fields.items():
            cells.update(_cells(field, self._marks(sheets, pk)))
        return cells

    def behind(self, sheets: Sequence[Rated], cell: Cell) -> list[Occurrence]:
        field, marks = self.form.fields[cell.table], self._marks(sheets, cell.table)
        words = next((mark[:2] for mark in marks if mark and mark.start < mark.end), NO_WORDS)
        versions = [_worded(field, mark) for mark in marks]
        return [Occurrence(*words, versions)] if cell in _cells(field, marks) else []


def counting(layer: LayerDefinition, words: Words, tolerance: int) -> _Answers:
    return _Answers(layer)
