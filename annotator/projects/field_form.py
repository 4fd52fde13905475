"""The page's form for one field of a coding form."""

from itertools import takewhile
from typing import Any

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.core.web.pages import number
from annotator.kinds.definition import NO_QUESTION, Question
from annotator.kinds.fields.form import Field, Form
from annotator.projects.coding_forms import OptionDraft, options_of
from annotator.projects.models import Label, Layer

TYPES = {
    "choice": gettext_lazy("One of several options"),
    "choices": gettext_lazy("Any number of options"),
    "yes_no": gettext_lazy("Yes or no"),
    "scale": gettext_lazy("A scale of ordered options"),
    "number": gettext_lazy("A number"),
    "date": gettext_lazy("A date"),
    "text": gettext_lazy("Free text"),
}
MAX_HELP = 10_000
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})

Condition = tuple[int, int | bool]


def conditions_on(field: Field) -> dict[Condition, str]:
    """The answers on which a later field can hang, in words."""
    answers: dict[int | bool, str] = {pk: option.title for pk, option in field.options.items()}
    if field.spec.type == "yes_no":
        answers = {True: _("Yes"), False: _("No")}
    return {(field.id, answer): f"{field.title}: {title}" for answer, title in answers.items()}


def _key(when: Condition | None) -> str:
    return f"{when[0]}-{when[1]}" if when else ""


def _name_from(title: str) -> str:
    """One that statistics programs take for a variable or a value."""
    return slugify(title.lower().translate(_UMLAUTS)).replace("-", "_")[:60].strip("_") or title


class FieldForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("Question"), max_length=200)
    help_text = forms.CharField(
        label=gettext_lazy("Help text"),
        max_length=MAX_HELP,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    type = forms.ChoiceField(
        label=gettext_lazy("Answer"),
        choices=TYPES,
        widget=forms.RadioSelect,
        help_text=gettext_lazy("“Cannot tell” is always offered as well."),
    )
    required = forms.BooleanField(
        label=gettext_lazy("A sheet cannot be finished without an answer"), required=False
    )
    when = forms.ChoiceField(
        label=gettext_lazy("Ask it"),
        required=False,
        help_text=gettext_lazy("A field can hang on an answer to a field above it."),
    )
    name = forms.CharField(
        label=gettext_lazy("Name in files"),
        max_length=200,
        required=False,
        help_text=gettext_lazy("The column in tables. If you leave it empty, it is made from the question."),
    )

    def __init__(self, layer: Layer, field: Label | None, **options: Any) -> None:
        question = field.question if field else NO_QUESTION._replace(type="choice")
        initial = {"type": question.type, "required": question.required, "when": _key(question.when)}
        if field:
            initial |= {"title": str(field), "help_text": field.definition, "name": field.name}
        super().__init__(initial=initial, **options)
        above = takewhile(
            lambda one: not field or one.id != field.pk, Form(layer.definition()).fields.values()
        )
        offered = {when: words for one in above for when, words in conditions_on(one).items()}
        self.conditions = {_key(when): when for when in offered}
        self.fields["when"].choices = [  # type: ignore[attr-defined]
            ("", _("Always")),
            *(
                (_key(when), _("Only with “{answer}”").format(answer=words))
                for when, words in offered.items()
            ),
        ]
        stored = options_of(field) if field else []
        self.options = (
            self._typed_options()
            if self.is_bound
            else [OptionDraft(one.name, str(one), one.definition, one.pk) for one in stored]
        )

    def _typed_options(self) -> list[OptionDraft]:
        columns = (self.data.getlist(f"option-{part}") for part in ("name", "title", "definition", "id"))  # type: ignore[attr-defined]
        return [
            OptionDraft(name.strip(), title.strip(), definition.strip(), number(pk) or None)
            for name, title, definition, pk in zip(*columns, strict=False)
            if pk or (name + title + definition).strip()
        ]

    def clean(self) -> dict[str, Any]:
        """As the service takes it."""
        given = self.cleaned_data
        if any("\0" in one.title + one.definition or len(one.definition) > MAX_HELP for one in self.options):
            raise forms.ValidationError(_("An option's description is too long, or is not text."))
        if self.errors:
            return given
        return {
            "name": given["name"] or _name_from(given["title"]),
            "question": Question(given["type"], given["required"], self.conditions.get(given["when"])),
            "title": given["title"],
            "help_text": given["help_text"],
            "options": [
                OptionDraft(one.name or _name_from(one.title), one.title, one.definition, one.id)
                for one in self.options
            ],
        }
