"""Gold's answers: how often each was given, and the numbers and dates themselves."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.form import CANNOT_TELL, Field, Form
from annotator.kinds.marks import Marked
from annotator.kinds.tallies import Holding

MEASURED = ("number", "date")


def as_number(field: Field, answer: Any) -> float:
    """A date counts in days."""
    return datetime.date.fromisoformat(answer).toordinal() if field.spec.type == "date" else answer


def _answers(field: Field) -> dict[Any, tuple[str, str | Promise]]:
    """The name and title of each value that is counted, by its place in a detail."""
    found: dict[Any, tuple[str, str | Promise]] = {pk: (o.name, o.title) for pk, o in field.options.items()}
    if field.spec.type == "yes_no":
        found = {True: ("yes", gettext_lazy("Yes")), False: ("no", gettext_lazy("No"))}
    found[None] = "?", gettext_lazy("Cannot tell")
    return {value: (f"{field.spec.name}={name}", title) for value, (name, title) in found.items()}


def holdings(layer: LayerDefinition) -> list[Holding]:
    found = []
    for pk, field in Form(layer).fields.items():
        amount = field.spec.type if field.spec.type in MEASURED else "presence"
        found.append(Holding(field.title, field.spec.name, gettext_lazy("Answered"), pk, amount))
        found += [Holding(field.title, *named, pk, "presence") for named in _answers(field).values()]
    return found


def held(layer: LayerDefinition, golds: Iterable[Sequence[Marked]]) -> Iterator[dict[str, float]]:
    form = Form(layer)
    answers = {pk: _answers(field) for pk, field in form.fields.items()}
    for marks in golds:
        found: dict[str, float] = {}
        for pk, mark in form.counted(marks).items():
            field = form.fields[pk]
            if mark.detail != CANNOT_TELL:
                found[field.spec.name] = as_number(field, *mark.detail) if field.spec.type in MEASURED else 1
            found.update((answers[pk][value][0], 1) for value in mark.detail if value in answers[pk])
        yield found
