"""A layer's fields, and the way between marks and answers.

Fields and their options are labels, so that renaming one changes no mark. A mark's label is its field. Its
detail is the ids of the chosen options, or else the one value, which is None for "cannot tell". Without
supporting words it lies at 0, 0.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from annotator.core.errors import Refused
from annotator.kinds.definition import LabelDefinition, LayerDefinition
from annotator.kinds.marks import AnyMark, Detail, Marked
from segmenters.text.record import Answers, Evidence
from segmenters.text.scheme import WITH_OPTIONS, FieldSpec, LabelSpec
from segmenters.text.typed import BadValue
from segmenters.text.values import check_answer
from segmenters.text.words import Span

FIELD, OPTION = "field", "option"  # the roles of labels
CANNOT_TELL: Detail = (None,)
NO_WORDS: Span = (0, 0)

SomeMark = TypeVar("SomeMark", bound=AnyMark)


@dataclass
class Field:
    label: LabelDefinition
    options: dict[int, LabelDefinition]  # in their order
    spec: FieldSpec

    @property
    def id(self) -> int:
        return self.label.id

    @property
    def title(self) -> str:
        return self.label.title

    @property
    def when(self) -> tuple[int, int | bool] | None:
        return self.label.question.when

    @cached_property
    def option_ids(self) -> dict[str, int]:
        """By name, former ones too."""
        former = {name: pk for pk, option in self.options.items() for name in option.former_names}
        return former | {option.name: pk for pk, option in self.options.items()}

    def is_asked(self, details: Mapping[int, Detail]) -> bool:
        """Given the answers that count to the fields above it."""
        return self.when is None or self.when[1] in details.get(self.when[0], ())

    def answer(self, detail: Detail) -> Any:
        """As files have it."""
        if self.spec.type not in WITH_OPTIONS or detail == CANNOT_TELL:
            return detail[0]
        names = [option.name for pk, option in self.options.items() if pk in detail]
        return names if self.spec.type == "choices" else names[0]

    def detail(self, answer: Any) -> Detail:
        """Of an answer as files have it. Refuses what does not fit the field."""
        if self.options and answer is not None:
            answer = [*map(self._today, answer)] if isinstance(answer, list) else self._today(answer)
        try:
            answer = check_answer(self.spec, answer)
        except BadValue as error:
            raise Refused(_('field "{field}": {error}').format(field=self.spec.name, error=error)) from None
        if self.spec.type not in WITH_OPTIONS or answer is None:
            return (answer,)
        names = answer if isinstance(answer, list) else [answer]
        return tuple(sorted(self.option_ids[name] for name in names))

    def _today(self, name: Any) -> Any:
        known = isinstance(name, str) and name in self.option_ids
        return self.options[self.option_ids[name]].name if known else name

    def checked(self, detail: Detail) -> Detail:
        """A detail from a page or a script, as it is stored."""
        if self.spec.type != "choices" and len(detail) != 1:
            raise Refused(_('"{field}" takes one answer.').format(field=self.title))
        if self.spec.type not in WITH_OPTIONS or detail == CANNOT_TELL:
            return self.detail(detail[0])
        if any(type(pk) is not int or pk not in self.options for pk in detail):
            message = _('"{field}" has no such option. The manager may have removed it.')
            raise Refused(message.format(field=self.title))
        return self.detail(self.answer(detail))


class Form:
    def __init__(self, layer: LayerDefinition) -> None:
        self._layer = layer
        labels = sorted(layer.labels.values(), key=lambda label: (label.position, label.id))
        options: dict[int | None, dict[int, LabelDefinition]] = defaultdict(dict)
        for label in labels:
            options[label.parent][label.id] = label
        self.fields = {  # by id, in their order
            label.id: Field(label, options[label.id], self._spec(label, options[label.id].values()))
            for label in labels
            if label.role == FIELD
        }

    def _spec(self, label: LabelDefinition, options: Iterable[LabelDefinition]) -> FieldSpec:
        type_, required, when = label.question
        named: tuple[str, str | bool] | None = None
        if when:
            labels, (above, answer) = self._layer.labels, when
            named = labels[above].name, answer if isinstance(answer, bool) else labels[answer].name
        specs = [LabelSpec(one.name, _own_title(one), definition=one.definition) for one in options]
        return FieldSpec(label.name, type_, _own_title(label), label.definition, required, specs, named)

    @property
    def specs(self) -> list[FieldSpec]:
        return [field.spec for field in self.fields.values()]

    @cached_property
    def by_name(self) -> dict[str, Field]:
        """Former names too."""
        return {name: self.fields[label.id] for name, label in self._layer.by_name(FIELD).items()}

    def field(self, pk: Any) -> Field:
        if type(pk) is not int or pk not in self.fields:
            raise Refused(_("This form has no such field. The manager may have removed it."))
        return self.fields[pk]

    def counted(self, marks: Iterable[SomeMark]) -> dict[int, SomeMark]:
        """By field, in their order. A sheet keeps an answer that is asked no more, but it does not count."""
        given = {mark.label: mark for mark in marks}
        details: dict[int, Detail] = {}
        for pk, field in self.fields.items():
            if pk in given and field.is_asked(details):
                details[pk] = given[pk].detail
        return {pk: given[pk] for pk in details}

    def asked(self, marks: Iterable[AnyMark]) -> list[Field]:
        details = {pk: mark.detail for pk, mark in self.counted(marks).items()}
        return [field for field in self.fields.values() if field.is_asked(details)]

    def answers(self, marks: Iterable[AnyMark]) -> Answers:
        found = ((self.fields[pk], mark) for pk, mark in self.counted(marks).items())
        return {field.spec.name: field.answer(mark.detail) for field, mark in found}

    def evidence(self, marks: Iterable[AnyMark]) -> Evidence:
        found = self.counted(marks).items()
        return {self.fields[pk].spec.name: mark[:2] for pk, mark in found if mark.start < mark.end}

    def mark(self, name: str, answer: Any, words: Span | None = None) -> Marked:
        """Of an answer as files and models give it."""
        if (field := self.by_name.get(name)) is None:
            raise Refused(_('the form has no field "{field}"').format(field=name))
        return Marked(*supporting(words or NO_WORDS), field.id, field.detail(answer))


def supporting(span: Span) -> Span:
    return span if span[0] < span[1] else NO_WORDS


def _own_title(label: LabelDefinition) -> str:
    return "" if label.title == label.name else label.title
