from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.kinds.marks import Ruled
from annotator.learning.applying import pasting
from annotator.learning.catalogue.entries import best_method, methods_of, models_of
from annotator.learning.evaluation.crossvalidating import PAPER, crossvalidating
from annotator.learning.models import MAX_NAME
from annotator.learning.training.distilling import teachers_of
from annotator.learning.training.services import Order, offered_settings
from annotator.learning.training.setting_titles import TITLES
from annotator.projects.models import Layer, Member
from segmenters.errors import SatzwerkError
from segmenters.method import Method, Setting, Settings

_PREFIX = "setting_"
_MAX_LINES_TEXT = 200_000


class LinesField(forms.CharField):
    """A list as one entry a line. Empty lines stay, so that an error can name a line by its number."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        text = (super().to_python(value) or "").rstrip()
        if len(text) > _MAX_LINES_TEXT:
            raise forms.ValidationError(_("This text is too long. Shorten it."))
        return [line.strip() for line in text.split("\n")] if text else []


class PlacesField(forms.Field):
    def to_python(self, value: Any) -> list[Ruled]:
        try:
            return msgspec.json.decode(value or "[]", type=list[Ruled])
        except msgspec.DecodeError:
            raise forms.ValidationError(_("This decision cannot be read. Reload the page.")) from None


def _target_field(layer: Layer) -> forms.Field:
    return forms.ChoiceField(
        label=_("Labels to learn"),
        choices={"": _("All labels"), **{label.name: str(label) for label in layer.labels.all()}},
        required=False,
        help_text=_("A single label is learned as yes or no."),
    )


def _seed_field() -> forms.Field:
    return forms.IntegerField(
        label=_("Seed"), min_value=0, max_value=10**9, initial=0, help_text=_("The same seed repeats a run.")
    )


def setting_field(name: str, setting: Setting) -> forms.Field:
    """A technical setting goes by its name, under which the card and the manual list it."""
    kind: Any = type(setting.default)
    options: dict[str, Any] = {
        "label": TITLES.get(name) or name.replace("_", " ").capitalize(),
        "help_text": str(setting.help),
    }
    limits: dict[str, Any] = {"min_value": setting.low, "max_value": setting.high}
    if kind is bool:
        return forms.BooleanField(required=False, **options)
    if setting.choices:
        return forms.TypedChoiceField(choices={one: one for one in setting.choices}, coerce=kind, **options)
    if kind is list:
        widget = forms.Textarea({"rows": 5, "spellcheck": "false", "wrap": "off"})
        return LinesField(required=False, strip=False, widget=widget, **options)
    if kind in (int, float):
        return (forms.IntegerField if kind is int else forms.FloatField)(**limits, **options)
    return forms.CharField(required=False, max_length=200, **options)


def _validate(check: Callable[[Any], object], value: Any) -> None:
    try:
        check(value)
    except SatzwerkError as error:
        raise forms.ValidationError(str(error)) from None


class SettingsForm(forms.Form):
    """A field for each setting that a method offers."""

    def __init__(self, layer: Layer, method: Method, values: Settings, **options: Any) -> None:
        super().__init__(**options)
        for name, setting in offered_settings(method).items():
            field = _target_field(layer) if name == "target" else setting_field(name, setting)
            if setting.checked_by:
                field.validators.append(partial(_validate, setting.check))
            self.fields[_PREFIX + name] = field
            self.initial[_PREFIX + name] = values[name]

    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(_PREFIX)]

    def settings(self) -> Settings:
        return {one.name.removeprefix(_PREFIX): self.cleaned_data[one.name] for one in self.setting_fields()}


class RulesForm(SettingsForm):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields.pop(_PREFIX + "target", None)


class TrainingForm(SettingsForm):
    name = forms.CharField(label=gettext_lazy("Name of the model"), max_length=MAX_NAME)
    hold_out = forms.IntegerField(
        label=gettext_lazy("Percent of gold documents to hold out"),
        min_value=0,
        max_value=50,
        initial=20,
        help_text=gettext_lazy("A model is scored only on documents that it was not trained on."),
    )

    def __init__(self, layer: Layer, method: Method, preset: str, **options: Any) -> None:
        self.method, self.preset = method, {"preset": preset} if preset else {}
        super().__init__(layer, method, method.settle(self.preset), **options)
        self.initial["name"] = str(method.title)
        self.fields["seed"] = _seed_field()
        if method.fine_tunes:
            starts = {
                reference: _("Fine-tune {model}").format(model=entry.title)
                for reference, entry in models_of(layer).items()
                if entry.method == method.name
            }
            self.fields["start"] = forms.ChoiceField(
                label=_("Starting point"),
                choices={**starts, "": _("Train from nothing")},
                initial=next(iter(starts), ""),
                required=False,
            )
        if teachers := teachers_of(layer) if method.needs_gold else {}:
            sources = {pk: _("The marks of {model}").format(model=run) for pk, run in teachers.items()}
            self.fields["teacher"] = forms.TypedChoiceField(
                label=_("Learn from"),
                choices={0: _("Final gold"), **sources},
                coerce=int,
                empty_value=0,  # type: ignore[arg-type]
                required=False,
                help_text=_(
                    "A model that learns another's marks also learns its errors. Nothing is held out."
                ),
            )
        self.prefixes = layer.plugin.learning.OFFER.prefixes
        for prefix, title in self.prefixes.items():
            self.fields[prefix.rstrip("+")] = forms.BooleanField(label=str(title), required=False)

    def general_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(_PREFIX)]

    def order(self) -> Order:
        data = self.cleaned_data
        method = "".join(prefix for prefix in self.prefixes if data[prefix.rstrip("+")]) + self.method.name
        settings = self.preset | self.settings()
        return Order(
            data["name"],
            method,
            settings,
            data.get("start", ""),
            data["hold_out"] / 100,
            data["seed"],
            data.get("teacher", 0),
        )


class CrossvalidationForm(forms.Form):
    def __init__(self, layer: Layer, **options: Any) -> None:
        super().__init__(**options)
        ready = {name: one for name, one in methods_of(layer).items() if not one.missing()}
        self.fields["methods"] = forms.MultipleChoiceField(
            label=_("Methods"),
            choices={name: str(one.title) for name, one in ready.items()},
            initial=[best_method(layer).name, *crossvalidating(layer).compared],
            widget=forms.CheckboxSelectMultiple,
        )
        if any("target" in one.settings for one in ready.values()):
            self.fields["target"] = _target_field(layer)
        if any(PAPER in one.presets for one in ready.values()):
            self.fields["paper"] = forms.BooleanField(
                label=_("Use the settings of Lüders and Stohlmann's paper"),
                required=False,
                help_text=_("With these the networks train far longer, and BERT needs a graphics card."),
            )
        self.fields["curve"] = forms.BooleanField(
            label=_("Find out whether more gold would help"),
            required=False,
            initial=True,
            help_text=_(
                "The best method that learns from gold is also trained on half of the documents, on a "
                "quarter, and so on."
            ),
        )
        self.fields["seed"] = _seed_field()


class RankingForm(forms.Form):
    def __init__(self, layer: Layer, **options: Any) -> None:
        super().__init__(**options)
        self.fields["label"] = forms.ModelChoiceField(
            layer.labels.filter(role=""), label=_("Label"), empty_label=None
        )
        models = {reference: entry.title for reference, entry in models_of(layer).items()}
        self.fields["reference"] = forms.ChoiceField(label=_("Model"), choices=models)


class PasteForm(forms.Form):
    text = forms.CharField(label=gettext_lazy("Text"), widget=forms.Textarea({"rows": 9, "lang": "de"}))

    def __init__(self, member: Member, **options: Any) -> None:
        super().__init__(**options)
        self.fields["model"] = forms.ChoiceField(label=_("Model"), choices=pasting.quick_models(member))


class AuditForm(forms.Form):
    """Each of the two buttons sends its own decision."""

    revision = forms.IntegerField()
    keep = PlacesField(required=False)
    correct = PlacesField(required=False)
