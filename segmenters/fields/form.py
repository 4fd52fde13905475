"""The form that a field model fills in, and the gold answers that it learns from."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from segmenters.errors import SatzwerkError
from segmenters.method import Files, Training
from segmenters.text.record import Answers, Record
from segmenters.text.scheme import FieldSpec, LabelSpec
from segmenters.text.typed import BadValue
from segmenters.text.values import check_answer, only_asked
from segmenters.translation import gettext as _

QUANTITIES = ("number", "date")

_FILE = "form.json"
_NULL_COUNTS = ("choice", "yes_no")  # where "cannot tell" is a category; elsewhere it is missing data


def categories(spec: FieldSpec) -> list[Any]:
    """What a field's probabilities are of, in their order."""
    options = [True, False] if spec.type == "yes_no" else [option.name for option in spec.options]
    return [*options, None] if spec.type in _NULL_COUNTS else options


def as_quantity(spec: FieldSpec, answer: Any) -> float:
    """A number as it is, a date in days, and a scale's option as its place."""
    if spec.type == "scale":
        return categories(spec).index(answer)
    return date.fromisoformat(answer).toordinal() if spec.type == "date" else answer


def from_quantity(spec: FieldSpec, quantity: float) -> Any:
    return (
        date.fromordinal(round(quantity)).isoformat() if spec.type == "date" else check_answer(spec, quantity)
    )


@dataclass(frozen=True)
class Form:
    layer: str
    fields: list[FieldSpec]

    @classmethod
    def read(cls, files: Files) -> "Form":
        stored = json.loads(files[_FILE])
        fields = [
            FieldSpec(name, kind, options=[*map(LabelSpec, options)], when=when and tuple(when))
            for name, kind, options, when in stored["fields"]
        ]
        return cls(stored["layer"], fields)

    def files(self) -> Files:
        fields = [(one.name, one.type, [o.name for o in one.options], one.when) for one in self.fields]
        return {_FILE: json.dumps({"layer": self.layer, "fields": fields}).encode()}

    def gold(self, record: Record) -> Answers:
        """The record's answers that count: to fields that are asked, and not missing data."""
        given, checked = record.values[self.layer], {}
        for spec in self.fields:
            if spec.name in given and (given[spec.name] is not None or spec.type in _NULL_COUNTS):
                try:
                    checked[spec.name] = check_answer(spec, given[spec.name])
                except BadValue as error:
                    raise SatzwerkError(
                        _('In "{name}", the answer to "{field}" does not fit the form: {cause}.').format(
                            name=record.name, field=spec.name, cause=error
                        )
                    ) from None
        return only_asked(self.fields, checked)


@dataclass(frozen=True)
class Column:
    """One field's gold: the places of the training records that answer it, and their answers."""

    spec: FieldSpec
    rows: list[int]
    answers: list[Any]


def columns(training: Training) -> tuple[Form, list[Column]]:
    """The fields that can be learned. The others are named on the model's card."""
    assert training.layer
    form = Form(training.layer.name, training.layer.fields)
    golds = [*map(form.gold, training.records)]
    found, left_out = [], dict[str, list[str]]()
    for spec in form.fields:
        rows = [row for row, gold in enumerate(golds) if spec.name in gold]
        if spec.type == "text":
            left_out.setdefault("text", []).append(spec.name)
        elif not rows or not (spec.type in QUANTITIES or categories(spec)):
            left_out.setdefault("unanswered", []).append(spec.name)
        else:
            found.append(Column(spec, rows, [golds[row][spec.name] for row in rows]))
    if not found:
        raise SatzwerkError(
            _('The gold of the layer "{layer}" has no answers to learn from, other than free text.').format(
                layer=form.layer
            )
        )
    training.scores["left_out"] = left_out
    training.scores["answers"] = {column.spec.name: len(column.rows) for column in found}
    return form, found
