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


_TOOLS = {
    "doccano",
    "Label Studio",
    "INCEpTION",
    "UIMA XMI",
    "WebAnno TSV",
    "brat",
    "IOB",
    "Prodigy",
    "spaCy",
}
_SETTINGS = {  # with the formats that each bears on
    "marks_as": _TOOLS,
    "span_layer": {*_TOOLS, "sentence table", "coding table"},
    "blank": {"doccano", "brat", "sentence table", "coding table"},
    "text_key": {"Label Studio"},
    "keep_sentences": {"INCEpTION", "UIMA XMI", "WebAnno TSV", "spaCy"},
    "unfinished": {"INCEpTION"},
    "spans_are_sentence_ends": _TOOLS,
}


def _value(encoding: str) -> str:
    return "" if encoding == "cp1252" else encoding


class ReadingForm(forms.Form):
    whose = forms.ChoiceField(
        label=_("Whose marks are these?"),
        choices={
            "": _("As the files say: marks under a name are that person's, the others are gold"),
            "gold": _("Gold: they are checked and final"),
            "people": _("People's: they count for agreement, and go to adjudication"),
            "model": _("A model's: they become a run, and never count for gold or agreement"),
        },
        widget=forms.RadioSelect,
        required=False,
    )
    author = forms.CharField(
        label=_("Name of the model or person"),
        max_length=200,
        required=False,
        help_text=_(
            "For marks that the files give to nobody. Without it, a person is named after their file."
        ),
    )
    spans_are_sentence_ends = forms.BooleanField(
        label=_("Spans are sentence ends"),
        required=False,
        help_text=_("For a study of sentence boundaries that was done in another tool."),
    )
    marks_as = forms.ChoiceField(
        label=_("The marks are"),
        choices={
            "": _("Labels if they cover whole sentences, else spans"),
            "labels": _("Labels of sentences"),
            "spans": _("Spans, exactly as marked"),
        },
        required=False,
    )
    blank = forms.ChoiceField(
        label=_("A document that someone left without a mark"),
        choices={
            "": _("As is usual for the format"),
            "none": _("Was read, and nothing applies"),
            "missing": _("Was not annotated"),
        },
        required=False,
    )
    keep_sentences = forms.BooleanField(
        label=_("People made the sentences in these files"),
        required=False,
        help_text=_("INCEpTION and spaCy cut sentences by program, so theirs are otherwise left out."),
    )
    unfinished = forms.BooleanField(
        label=_("Also take unfinished work"),
        required=False,
        help_text=_("What INCEpTION lists as in progress then counts as finished, and its curation as gold."),
    )
    text_key = forms.CharField(
        label=_("Key of the text in Label Studio's tasks"),
        max_length=200,
        required=False,
        help_text=_("Needed only where a task has several texts."),
    )
    span_layer = forms.CharField(
        label=_("Layer for these marks"),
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
        super().__init__(**options, initial={"whose": "", **upload.options})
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

    def mark_settings(self) -> list[forms.BoundField]:
        """Those that can change how these files are read, or were set."""
        found = {line.get("reader") for line in self.upload.report}
        if any(line["error"] for line in self.upload.report):  # of unknown format, and a setting may mend it
            found |= {"Label Studio", "sentence table"}
        return [
            self[name]
            for name, readers in _SETTINGS.items()
            if found & readers or self.upload.options.get(name)
        ]

    def asks_whose(self) -> bool:
        return bool(self.upload.options.get("whose")) or any(
            line.get("layers") for line in self.upload.report
        )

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
    everything = forms.BooleanField(required=False)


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
