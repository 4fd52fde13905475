"""Building a coding form: its fields, their options and their order."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.formats.checks import clean_name
from annotator.kinds.definition import Question
from annotator.kinds.fields.form import FIELD, OPTION, Form
from annotator.kinds.fields.summaries import answered
from annotator.projects.models import Label, Layer, Member
from annotator.projects.services import log, manage
from segmenters.text.scheme import FIELD_TYPES, WITH_OPTIONS, FieldSpec, LabelSpec

MAX_FIELDS, MAX_OPTIONS = 200, 200
COLOUR = "#4477aa"


@dataclass
class OptionDraft:
    name: str
    title: str = ""
    definition: str = ""
    id: int | None = None  # of the option that it changes


def fields_of(layer: Layer) -> QuerySet[Label]:
    return layer.labels.filter(role=FIELD).order_by("position", "id")


def options_of(field: Label) -> QuerySet[Label]:
    return field.options.order_by("position", "id")


def hanging_on(label: Label) -> list[Label]:
    """The fields that are asked only with an answer to this field, or only with this option."""
    return [
        field
        for field in fields_of(label.layer)
        if any(type(part) is int and part == label.pk for part in field.question.when or ())
    ]


def hand_over_conditions(label: Label, into: Label | None) -> bool:
    """Before a label is merged or removed. Returns whether a field is then asked where it was not."""
    if into and (label.role == FIELD or into.parent_id != label.parent_id):
        raise Refused(_("Only options of one field can be merged."))
    if label.parent and label.parent.options.count() == 1:
        raise Conflict(_("This is the field's only option. Remove the field instead."))
    for field in (hanging := hanging_on(label)):
        if into is None:
            raise Conflict(_('The field "{field}" hangs on this. Change that first.').format(field=field))
        field.question = field.question._replace(when=(into.parent_id or 0, into.pk))
        field.save(update_fields=["question"])
    return bool(hanging or (into and hanging_on(into)))


def _is_answered(field: Label) -> bool:
    """On a sheet, in gold, in a decision, in a model's suggestions or in a run."""
    layer = field.layer
    if field.marks.exists() or layer.runs.filter(summaries__numbers__has_key=answered(field.pk)).exists():
        return True
    stored = [
        *layer.golds.values_list("marks", flat=True),
        *layer.golds.values_list("standing", flat=True),
        *layer.suggestions.values_list("marks", flat=True),
    ]
    decided = layer.golds.values_list("decisions__places", flat=True)
    return any(mark.label == field.pk for marks in stored for mark in marks or ()) or any(
        field.pk in place.labels for places in decided for place in places or ()
    )


def _fits(old: str, new: str) -> bool:
    """Whether every answer of the one type is an answer of the other."""
    return old == new or (old in ("choice", "scale") and new in WITH_OPTIONS)


def _current(layer: Layer, field: Label) -> Label:
    if (found := fields_of(layer).filter(pk=field.pk).first()) is None:
        raise Conflict(_("This form has no such field. The manager may have removed it."))
    return found


def _rename(label: Label, name: str) -> None:
    label.former_names = sorted({*label.former_names, label.name} - {name, ""})
    label.name = name


@transaction.atomic
def save_field(
    manager: Member,
    layer: Layer,
    field: Label | None,
    name: str,
    question: Question,
    title: str = "",
    help_text: str = "",
    options: Sequence[OptionDraft] = (),
) -> Label:
    """Options that are not among those given stay, after them. A new field comes last."""
    manage(manager)
    others = fields_of(layer).exclude(pk=(field.pk or 0) if field else 0)
    if field:
        field = _current(layer, field)
        if not _fits(field.question.type, question.type) and _is_answered(field):
            raise Conflict(_("This field has answers that would not fit that type. Add a new field instead."))
    else:
        last = others.aggregate(last=Max("position"))["last"] or 0
        field = Label(layer=layer, role=FIELD, colour=COLOUR, position=last + 1)
    if not layer.plugin.has_form:
        raise Refused(_("Only a coding form has fields."))
    if question.type not in FIELD_TYPES or others.count() >= MAX_FIELDS:
        raise Refused(_("A form has at most {limit} fields, each of a known type.").format(limit=MAX_FIELDS))
    _rename(field, clean_name(name, _("A field's name")))
    if others.filter(name=field.name).exists():
        raise Conflict(_('The form has a field "{field}" already.').format(field=field.name))
    field.title, field.definition, field.question = title[:200], help_text, question
    field.save()
    if question.type in WITH_OPTIONS:
        _save_options(field, options)
    else:
        field.options.all().delete()
    _check_conditions(layer)
    log(manager, phrase("saved the field {field} in {layer}", field=field, layer=layer))
    return field


def _save_options(field: Label, drafts: Sequence[OptionDraft]) -> None:
    stored = {option.pk: option for option in options_of(field)}
    options = []
    for draft in drafts:
        if draft.id is not None and draft.id not in stored:
            raise Conflict(_("An option was removed meanwhile. Reload the page."))
        new = Label(layer=field.layer, role=OPTION, parent=field, colour=COLOUR)
        options.append(option := new if draft.id is None else stored.pop(draft.id))
        _rename(option, clean_name(draft.name, _("An option's name")))
        option.title, option.definition = draft.title[:200], draft.definition
    options += stored.values()
    names = [option.name for option in options]
    if not 0 < len(options) <= MAX_OPTIONS:
        raise Refused(_("A field of this type needs 1 to {limit} options.").format(limit=MAX_OPTIONS))
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Refused(_('Two options are called "{name}". To make them one, merge them.').format(name=twice))
    for option in field.options.all():  # so that two can swap their names
        field.options.filter(pk=option.pk).update(name=f"\t{option.pk}")
    for position, option in enumerate(options):
        option.position = position
        option.save()


def _check_conditions(layer: Layer) -> None:
    answers: dict[int, list[tuple[type, int]]] = {}  # of the fields above
    for field in fields_of(layer).prefetch_related("options"):
        if (when := field.question.when) and (type(when[1]), when[1]) not in answers.get(when[0], ()):
            message = _('"{field}" can only hang on an answer to a field above it.')
            raise Refused(message.format(field=field))
        given = [True, False] if field.question.type == "yes_no" else [one.pk for one in field.options.all()]
        answers[field.pk] = [(type(answer), answer) for answer in given]


@transaction.atomic
def move_field(manager: Member, field: Label, position: int) -> None:
    """To this place in the form, counted from 0."""
    manage(manager)
    field = _current(field.layer, field)
    fields = list(fields_of(field.layer).exclude(pk=field.pk))
    fields.insert(max(position, 0), field)
    for at, one in enumerate(fields):
        one.position = at
    Label.objects.bulk_update(fields, ["position"])
    _check_conditions(field.layer)
    log(manager, phrase("moved the field {field} in {layer}", field=field, layer=field.layer))


def _drafts(options: Sequence[LabelSpec]) -> list[OptionDraft]:
    return [OptionDraft(option.name, option.title, option.definition) for option in options]


def add_fields(manager: Member, layer: Layer, specs: Sequence[FieldSpec]) -> None:
    """Add the fields and options that the form lacks, also under a former name."""
    form = Form(layer.definition())
    for spec in specs:
        if (known := form.by_name.get(spec.name)) is None:
            question = Question(spec.type, spec.required, _condition(form, spec))
            save_field(
                manager, layer, None, spec.name, question, spec.title, spec.help, _drafts(spec.options)
            )
        elif not _fits(spec.type, known.spec.type) and not _fits(known.spec.type, spec.type):
            message = _('The form has a field "{field}" of another type already. Rename one of the two.')
            raise Conflict(message.format(field=spec.name))
        elif new := [option for option in spec.options if option.name not in known.option_ids]:
            field = layer.labels.get(pk=known.id)
            kept = [OptionDraft(one.name, one.title, one.definition, one.pk) for one in options_of(field)]
            texts = field.title, field.definition
            save_field(manager, layer, field, field.name, field.question, *texts, [*kept, *_drafts(new)])
        else:
            continue
        form = Form(layer.definition())


def _condition(form: Form, spec: FieldSpec) -> tuple[int, int | bool] | None:
    if spec.when is None:
        return None
    above, answer = form.by_name[spec.when[0]], spec.when[1]
    return above.id, answer if isinstance(answer, bool) else above.option_ids[answer]


def lacking(layer: Layer, inferred: Sequence[FieldSpec], add_options: bool) -> list[FieldSpec]:
    """Of the fields that data suggest, what may be added. A field that is there keeps its type."""
    known = Form(layer.definition()).by_name
    return [
        spec
        for spec in inferred
        if spec.name not in known
        or (add_options and not known[spec.name].spec.title and known[spec.name].spec.type == spec.type)
    ]
