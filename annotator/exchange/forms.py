from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.exchange.models import Upload
from annotator.exchange.releases.services import MAX_DESCRIPTION, MAX_SEED
from annotator.formats.sources.encodings import ENCODINGS, doubt, shown
from annotator.formats.writing import FORMATS

ROLE_TITLES = {
    "ignore": _("Leave out"),
    "text": _("The sentence"),
    "document": _("The document's name"),
    "annotator": _("The annotator"),
    "labels": _("Names of labels"),
    "flag": _("Yes or no for the label in its header"),
    "coder": _("The labels of the person in its header"),
    "field": _("The answer to the question in its header"),
}


def _value(encoding: str) -> str:
    return "" if encoding == "cp1252" else encoding


class ReadingForm(forms.Form):
    spans_are_sentence_ends = forms.BooleanField(
        label=_("Spans are sentence ends"),
        required=False,
        help_text=_("For doccano, Label Studio and XMI. Otherwise spans arrive as labels."),
    )
    span_layer = forms.CharField(
        label=_("Layer for spans and yes-or-no columns"),
        max_length=200,
        required=False,
        help_text=_("Leave it empty to go by the file."),
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=[(_value(name), title) for name, title in ENCODINGS.items()],
        required=False,
    )
    keep_everything = forms.BooleanField(
        label=_("Keep page numbers, running heads and footnotes where they are"),
        required=False,
        help_text=_("They may then stand in the middle of a sentence."),
    )

    def __init__(self, upload: Upload, **options: Any) -> None:
        super().__init__(**options, initial=upload.options)
        self.upload = upload
        for number, table in enumerate(upload.tables or []):
            for at, header in enumerate(table["headers"]):
                self.fields[f"column_{number}_{at}"] = forms.ChoiceField(
                    label=header, choices=ROLE_TITLES, initial=table["columns"][header], required=False
                )

    def tables(self) -> list[dict[str, Any]]:
        return [
            {
                "files": [self.upload.names[index] for index in table["files"]],
                "columns": [
                    (self[f"column_{number}_{at}"], [row[at] for row in table["rows"]])
                    for at in range(len(table["headers"]))
                ],
            }
            for number, table in enumerate(self.upload.tables or [])
        ]

    def encodings(self) -> dict[str, Any] | None:
        """For files that leave their encoding open, how the most doubtful one reads in each."""
        if not (lines := [line for line in self.upload.report if line.get("sample")]):
            return None
        line = max(lines, key=lambda line: bool(doubt(bytes.fromhex(line["sample"]))))
        if not doubt(bytes.fromhex(line["sample"])) and not self.upload.options.get("encoding"):
            return None
        choices = [
            (_value(name), title, shown(bytes.fromhex(line["sample"]), name))
            for name, title in ENCODINGS.items()
        ]
        return {"count": len(lines), "file": line["name"], "choices": choices}

    def has_pdf(self) -> bool:
        return any(line.get("format") == "PDF" for line in self.upload.report)

    def options(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.base_fields}

    def columns(self) -> list[dict[str, str]]:
        return [
            {
                header: self.cleaned_data[f"column_{number}_{at}"] or "ignore"
                for at, header in enumerate(table["headers"])
            }
            for number, table in enumerate(self.upload.tables or [])
        ]


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS])
    annotators = forms.BooleanField(required=False)
    real_names = forms.BooleanField(required=False)


class ReleaseForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=200, help_text=_("Such as 1.0. It cannot change later.")
    )
    description = forms.CharField(
        label=_("Description"),
        max_length=MAX_DESCRIPTION,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("It opens the data card. Name the authors, the sources and the licence."),
    )
    seed = forms.IntegerField(
        label=_("Seed"),
        min_value=0,
        max_value=MAX_SEED,
        initial=1,
        help_text=_("The same seed splits the same documents into train, dev and test in the same way."),
    )
