"""One condition of a filter, as a form."""

import re
from typing import Any

from django import forms
from django.db.models import Count, Max, Min
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec.structs import replace

from annotator.annotation.blindness import Sight
from annotator.core.phrases import translate
from annotator.core.web.languages import thousands
from annotator.curation.filtering import matching, values_of
from annotator.documents.filters import STATES, Condition, Filter, LayerState
from annotator.documents.metadata import DATE, NUMBER, YES_NO, untyped
from annotator.projects.models import Layer
from segmenters.text.typed import BadValue, parse_date, parse_number, unambiguous

CHOICES_SHOWN, NUMBERS_AS_CHOICES = 40, 12


class WordsForm(forms.Form):
    words = forms.CharField(required=False, max_length=200)
    name = forms.CharField(required=False, max_length=200)

    def __init__(self, wanted: Filter, **options: Any) -> None:
        super().__init__(**options)
        self.rest = wanted

    def filter(self) -> Filter:
        return replace(self.rest, **self.cleaned_data)


class StateForm(forms.Form):
    def __init__(self, layer: Layer, wanted: Filter, **options: Any) -> None:
        super().__init__(**options)
        self.layer = layer
        self.rest = replace(wanted, states=tuple(one for one in wanted.states if one.layer != layer.pk))
        self.fields["any_of"] = forms.MultipleChoiceField(
            required=False,
            choices=[(state, translate(words.wording)) for state, words in STATES.items()],
            initial=[state for one in wanted.states if one.layer == layer.pk for state in one.any_of],
            widget=forms.CheckboxSelectMultiple,
        )

    def filter(self) -> Filter:
        if not (states := tuple(self.cleaned_data["any_of"])):
            return self.rest
        return replace(self.rest, states=(*self.rest.states, LayerState(self.layer.pk, states)))


class _AnyTexts(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return "\0" not in value  # the documents may have changed since the choices were shown


class MetadataForm(forms.Form):
    """It offers what suits the key's values, and counts them among the documents that fit the rest."""

    any_of = _AnyTexts(required=False, widget=forms.CheckboxSelectMultiple)
    low = forms.CharField(label=gettext_lazy("From"), required=False, max_length=50)
    high = forms.CharField(label=gettext_lazy("Up to"), required=False, max_length=50)
    contains = forms.CharField(label=gettext_lazy("Contains"), required=False, max_length=200)
    missing = forms.BooleanField(label=gettext_lazy("Documents without a value"), required=False)

    def __init__(self, sight: Sight, key: str, wanted: Filter, **options: Any) -> None:
        now = next((one for one in wanted.meta if one.key == key), Condition(key))
        initial = {name: getattr(now, name) for name in self.base_fields}
        initial |= {end: _as_typed(initial[end]) for end in ("low", "high")}
        super().__init__(initial=initial, **options)
        self.key, self.rest = key, replace(wanted, meta=tuple(one for one in wanted.meta if one.key != key))
        values = values_of(sight, key)
        kinds = values.values_list("type").annotate(n=Count("*"), low=Min("number"), high=Max("number"))
        ranged = max((one for one in kinds if one[0] in (NUMBER, DATE)), key=lambda one: one[1], default=None)
        self.type = ranged[0] if ranged else None
        if ranged:
            for end, number in zip(("low", "high"), ranged[2:], strict=True):
                self.fields[end].widget.attrs["placeholder"] = _as_typed(untyped(ranged[0], number))
        else:
            del self.fields["low"], self.fields["high"]
        if self.rest:
            values = values.filter(document__in=matching(sight, self.rest).values("pk"))
        counted = values.values_list("type", "number", "folded", "text").annotate(n=Count("*"))
        if ranged and values.values("number").distinct()[NUMBERS_AS_CHOICES:].exists():
            counted = counted.exclude(type=self.type or "")
        found = list(counted.order_by("-n", "folded", "text")[: CHOICES_SHOWN + 1])
        self._offer(found, now)

    def _offer(self, found: list[tuple[int, float, str, str, int]], now: Condition) -> None:
        titles = {"true": _("yes"), "false": _("no")}
        choices = {
            text: f"{titles[text] if kind == YES_NO else text} ({thousands(count)})"
            for kind, _number, _folded, text, count in sorted(found[:CHOICES_SHOWN])
        }
        choices |= {text: text for text in now.any_of if text not in choices}
        self.fields["any_of"].choices = list(choices.items())  # type: ignore[attr-defined]
        if len(found) > CHOICES_SHOWN:
            self.fields["any_of"].help_text = _("These are the most frequent values.")
        elif len(found) <= NUMBERS_AS_CHOICES and not now.contains:
            del self.fields["contains"]

    def _end(self, name: str, of_year: str) -> int | float | str | None:
        if not (typed := self.cleaned_data[name]):
            return None
        try:
            if self.type == NUMBER:
                return parse_number(typed)
            return parse_date(f"{typed}-{of_year}" if re.fullmatch("[0-9]{4}", typed) else typed)
        except BadValue as error:
            raise forms.ValidationError(str(error)) from None

    def clean_low(self) -> int | float | str | None:
        return self._end("low", "01-01")

    def clean_high(self) -> int | float | str | None:
        low, high = self.cleaned_data.get("low"), self._end("high", "12-31")
        if low is not None and high is not None and high < low:
            raise forms.ValidationError(_("The range ends before it begins."))
        return high

    def filter(self) -> Filter:
        given: dict[str, Any] = self.cleaned_data | {"any_of": tuple(self.cleaned_data["any_of"])}
        condition = Condition(self.key, **given)
        if condition == Condition(self.key):
            return self.rest
        return replace(self.rest, meta=(*self.rest.meta, condition))


def _as_typed(end: float | str | None) -> str:
    return unambiguous(end) if isinstance(end, float) else "" if end is None else str(end)
