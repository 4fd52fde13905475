from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import Sight
from annotator.curation.filtering import keys_of
from annotator.documents.metadata import Meta
from annotator.documents.models import Document
from annotator.formats.sources.encodings import ENCODINGS
from annotator.library import values
from segmenters.text.typed import BadValue

NEW_ROWS = 2
_TYPES = list(values.TYPES.items())
_USUAL = ("", gettext_lazy("As the key's other values"))


def _read(sight: Sight, key: str, kind: str, text: str) -> Any:
    """None for an empty box."""
    try:
        return values.read(kind or values.usual_type(sight, key) or "text", text) if text else None
    except BadValue as error:
        raise forms.ValidationError(f"{key}: {error}") from None


class TagForm(forms.Form):
    tag = forms.CharField(
        label=gettext_lazy("Tag"),
        max_length=200,
        widget=forms.TextInput({"list": "known", "autofocus": True}),
    )


class ValueForm(forms.Form):
    key = forms.CharField(
        label=gettext_lazy("Metadata key"),
        max_length=200,
        widget=forms.TextInput({"list": "known", "autofocus": True}),
        help_text=gettext_lazy("One that the project has, or a new one."),
    )
    value = forms.CharField(label=gettext_lazy("Value"), required=False)
    type = forms.ChoiceField(label=gettext_lazy("Type"), choices=[_USUAL, *_TYPES], required=False)

    def __init__(self, sight: Sight, **options: Any) -> None:
        super().__init__(**options)
        self.sight = sight

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        if "remove" in self.data:
            return {"values": {given["key"]: None}}
        if not given["value"]:
            raise forms.ValidationError(_("Type a value, or remove the key."))
        return {"values": {given["key"]: _read(self.sight, given["key"], given["type"], given["value"])}}


class RenameForm(forms.Form):
    old = forms.CharField(label=gettext_lazy("Replace this part of the name"), required=False, strip=False)
    new = forms.CharField(label=gettext_lazy("By this"), required=False, strip=False, max_length=200)
    key = forms.ChoiceField(label=gettext_lazy("Or take the name from metadata"), required=False)

    def __init__(self, sight: Sight, **options: Any) -> None:
        super().__init__(**options)
        self.sight = sight
        self.fields["key"].choices = [("", "–"), *((key, key) for key in keys_of(sight))]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if bool(self.cleaned_data.get("old")) == bool(self.cleaned_data.get("key")):
            raise forms.ValidationError(_("Give either a part to replace or a key."))

    def name_for(self, document: Document) -> str:
        if key := self.cleaned_data["key"]:
            return values.shown(self.sight.meta(document).get(key)) or document.name
        return document.name.replace(self.cleaned_data["old"], self.cleaned_data["new"])


class DocumentForm(forms.Form):
    """Each box comes back with what it held, so only what this person changed is saved."""

    name = forms.CharField(label=gettext_lazy("Name"), max_length=200, show_hidden_initial=True)

    def __init__(self, sight: Sight, document: Document, **options: Any) -> None:
        super().__init__(initial={"name": document.name}, **options)
        self.sight, meta = sight, sight.meta(document)
        known = [key for key in keys_of(sight) if key in meta]
        self.count = len(self.data.getlist("row")) if self.is_bound else len(known) + NEW_ROWS  # type: ignore[attr-defined]
        for at, key in enumerate((known + [""] * self.count)[: self.count]):
            kind = values.type_of(meta[key]) if key else ""
            self._add(f"key_{at}", forms.CharField(max_length=200), key, _("Metadata key"), list="known")
            self._add(f"value_{at}", forms.CharField(), values.written(meta.get(key)), _("Value"))
            self._add(f"type_{at}", forms.ChoiceField(choices=[_USUAL, *_TYPES]), kind, _("Type"))

    def _add(self, name: str, field: forms.Field, initial: str, title: str, **attributes: str) -> None:
        field.required = field.widget.is_required = False
        field.initial, field.show_hidden_initial = " ".join(initial.splitlines()).strip(), True
        field.widget.attrs |= {"aria-label": title, "autocomplete": "off", **attributes}
        self.fields[name] = field

    @property
    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{at}"] for part in ("key", "value", "type")] for at in range(self.count)]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        removed: Meta = {}
        changed: Meta = {}
        keys = [given[row[0].name] for row in self.rows]
        for row in self.rows:
            if not any(box.name in self.changed_data for box in row):
                continue
            key, text, kind = (given[box.name] for box in row)
            if former := self.data.get(row[0].html_initial_name):
                removed[former] = None
            if text and not key:
                raise forms.ValidationError(_("The value “{value}” needs a key.").format(value=text))
            if text and keys.count(key) > 1:
                raise forms.ValidationError(_("The key “{key}” stands here twice.").format(key=key))
            if text:
                changed[key] = _read(self.sight, key, kind, text)
        return {"name": given["name"] if "name" in self.changed_data else None, "values": removed | changed}


class TableForm(forms.Form):
    table = forms.FileField(
        label=gettext_lazy("Table"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=gettext_lazy("CSV or Excel, with a row for each document and a column of their names."),
    )
    key = forms.CharField(required=False)
    encoding = forms.ChoiceField(label=gettext_lazy("Encoding"), choices=ENCODINGS, required=False)

    def clean_encoding(self) -> str:
        """The first preview is made before the choice is offered, and must count as made with its first."""
        return self.cleaned_data["encoding"].removeprefix("cp1252")
