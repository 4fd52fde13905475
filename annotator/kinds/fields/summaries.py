"""Each field's answer. One that is not asked is missing, as is "cannot tell" where that is no category."""

from django.utils.translation import gettext as _

from annotator.kinds.definition import LayerDefinition
from annotator.kinds.fields.contents import MEASURED, as_number
from annotator.kinds.fields.form import CANNOT_TELL, Field, Form
from annotator.kinds.outputs import Output
from annotator.kinds.summaries import DOUBT, Quantity, Summary
from annotator.kinds.summaries import likeliest as likeliest
from segmenters.text.words import Words

_CANNOT_TELL_COUNTS = ("choice", "yes_no")


def answered(field: int) -> str:
    return f"a{field}"


def _chosen(field: int, answer: object) -> str:
    return f"{field}={answer}".lower()


def _quantities(field: Field) -> list[Quantity]:
    pk, type_ = field.id, field.spec.type
    if type_ in MEASURED:
        unit = "date" if type_ == "date" else "number"
        return [Quantity(f"number:{pk}", unit, field.title, pk, f"v{pk}", answered(pk))]  # type: ignore[arg-type]
    answers: dict[int | bool | None, str] = {one.id: one.title for one in field.options.values()}
    if type_ == "yes_no":
        answers = {True: _("Yes"), False: _("No")}
    if type_ in _CANNOT_TELL_COUNTS:
        answers[None] = _("Cannot tell")
    return [
        Quantity(
            f"any:{_chosen(pk, one)}",
            "any",
            f"{field.title}: {title}",
            pk,
            _chosen(pk, one),
            answered(pk),
            one,
        )
        for one, title in answers.items()
    ]


def quantities(layer: LayerDefinition) -> list[Quantity]:
    return [quantity for field in Form(layer).fields.values() for quantity in _quantities(field)]


def summarise(layer: LayerDefinition, words: Words, output: Output) -> Summary:
    form = Form(layer)
    answers = form.counted(output.marks)
    found: Summary = {}
    for pk, mark in answers.items():
        type_ = form.fields[pk].spec.type
        if mark.detail == CANNOT_TELL and type_ not in _CANNOT_TELL_COUNTS:
            continue
        found[answered(pk)] = 1
        if type_ in MEASURED:
            found[f"v{pk}"] = as_number(form.fields[pk], *mark.detail)
        elif type_ != "text":
            found.update((_chosen(pk, answer), 1) for answer in mark.detail)
    if doubt := sum(1 - mark.confidence for mark in answers.values()):
        found[DOUBT] = round(doubt / len(answers), 3)
    return found
