import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import glance
from annotator.core.web.pages import number
from annotator.curation.filtering import keys_of
from annotator.findings.estimates.outcomes import grouping_fields, outcomes_of, title_of
from annotator.findings.estimates.question import Grouping, Question
from annotator.findings.samples.forms import MAX_WIDTH
from annotator.learning.applying.summaries import runs_for_findings
from annotator.projects.models import Member

LATEST = "latest"
MAX_STARTS = 100


def fields_of(question: Question) -> dict[str, Any]:
    """As the form has it, and so as it stands in an address."""
    found = {
        "outcome": f"{question.layer} {question.outcome}",
        "sample": question.sample,
        "run": question.run,
    }
    for name, one in zip(("by", "and_by"), question.by, strict=False):
        found[name] = f"key {one.key}" if one.field is None else f"field {one.field}"
    if question.by:
        found |= {"width": question.by[0].width, "starts": ", ".join(map(str, question.by[0].starts))}
    found |= zip(("first", "second"), question.compare or (), strict=False)
    return {name: value for name, value in found.items() if value or name in ("first", "second")}


class QuestionForm(forms.Form):
    outcome = forms.ChoiceField(label=gettext_lazy("What do you want to know?"))
    by = forms.ChoiceField(label=gettext_lazy("By"), required=False)
    width = forms.IntegerField(
        label=gettext_lazy("Years in a period"), min_value=1, max_value=MAX_WIDTH, required=False
    )
    starts = forms.CharField(
        label=gettext_lazy("Or new periods from"),
        max_length=10 * MAX_STARTS,
        required=False,
        widget=forms.TextInput({"placeholder": "2000, 2010", "size": 14}),
    )
    and_by = forms.ChoiceField(label=gettext_lazy("And by"), required=False)
    sample = forms.TypedChoiceField(
        label=gettext_lazy("Sample"), coerce=int, required=False, empty_value=None
    )
    run = forms.CharField(label=gettext_lazy("Model’s run"), required=False, widget=forms.Select)
    first = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    second = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def __init__(self, member: Member, **options: Any) -> None:
        super().__init__(label_suffix="", **options)
        # Sentences come last: hardly anyone asks how many there are.
        self.layers = sorted(member.project.layers.all(), key=lambda layer: layer.plugin.built_in)
        groupings: list[Any] = [("", _("Nothing"))]
        if keys := keys_of(glance(member)):
            groupings.append((_("Metadata"), [(f"key {key}", key) for key in keys]))
        outcomes, runs = [], [(LATEST, _("The latest of that layer")), ("", _("None"))]
        for layer in self.layers:
            asked = sorted(outcomes_of(layer), key=lambda one: one.type)
            outcomes.append((str(layer), [(f"{layer.pk} {one.key}", title_of(one)) for one in asked]))
            groupings.append(
                (str(layer), [(f"field {pk}", title) for pk, title in grouping_fields(layer).items()])
            )
            runs += [(str(run.pk), f"{layer}: {run}") for run in runs_for_findings(layer)]
        samples = list(member.project.samples.values_list("pk", "name"))
        choices = {
            "outcome": outcomes,
            "by": groupings,
            "and_by": groupings,
            "sample": [*samples, ("", _("None"))],
        }
        for name, offered in choices.items():
            self.fields[name].choices = [one for one in offered if one[1]]  # type: ignore[attr-defined]
        self.fields["run"].widget.choices = runs
        self.has_runs = len(runs) > 2
        self.initial = {"sample": samples[0][0] if samples else "", "run": LATEST}

    def clean_starts(self) -> tuple[int, ...]:
        parts = re.findall(r"[^\s,;]+", self.cleaned_data["starts"])
        if len(parts) > MAX_STARTS or not all(re.fullmatch(r"-?[0-9]{1,9}", part) for part in parts):
            raise forms.ValidationError(_("Name the years in which a new period begins, like 2000, 2010."))
        if parts and self.cleaned_data.get("width"):
            raise forms.ValidationError(_("Give either the length of the periods or their first years."))
        return tuple(sorted(set(map(int, parts))))

    def question(self) -> Question:
        data, by = self.cleaned_data, list[Grouping]()
        for kind, name in (data[one].split(" ", 1) for one in ("by", "and_by") if data[one]):
            periods = {} if by else {"width": data["width"], "starts": data["starts"]}
            by.append(Grouping(name, **periods) if kind == "key" else Grouping(field=int(name)))
        layer_id, outcome = data["outcome"].split(" ")
        run = number(data["run"]) or None
        if data["run"] == LATEST:
            layer = next(one for one in self.layers if one.pk == int(layer_id))
            run = runs_for_findings(layer).values_list("pk", flat=True).first()
        compare = (data["first"], data["second"]) if "first" in self.data else None
        return Question(int(layer_id), outcome, data["sample"], run, tuple(by), compare)


class PlanForm(forms.Form):
    margin = forms.FloatField(label=gettext_lazy("For a margin of ±"), min_value=0.001, max_value=10**12)
