from typing import Any

from django import forms
from django.db.models import Max
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import Sight
from annotator.curation.filtering import keys_of
from annotator.findings.estimates.outcomes import outcomes_of
from annotator.findings.samples.design import Design
from annotator.findings.samples.services import MAX_SEED
from annotator.learning.models import Run

MAX_SIZE = 10**7
MAX_WIDTH = 10**9


class SampleForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    size = forms.IntegerField(label=gettext_lazy("Documents to draw"), min_value=1, max_value=MAX_SIZE)
    seed = forms.IntegerField(label=gettext_lazy("Seed"), min_value=0, max_value=MAX_SEED)
    method = forms.ChoiceField(label=gettext_lazy("How to draw"), widget=forms.RadioSelect)
    key = forms.ChoiceField(label=gettext_lazy("Strata by"), required=False)
    width = forms.IntegerField(
        label=gettext_lazy("Years in a period"), min_value=1, max_value=MAX_WIDTH, required=False
    )
    equal = forms.BooleanField(
        label=gettext_lazy("Equally many from each stratum, which is best for comparing them"), required=False
    )
    run = forms.TypedChoiceField(label=gettext_lazy("Run"), coerce=int, required=False, empty_value=None)
    rare = forms.ChoiceField(label=gettext_lazy("The rare label or answer"), required=False)

    def __init__(self, sight: Sight, available: int, **options: Any) -> None:
        super().__init__(**options)
        project, keys = sight.member.project, keys_of(sight)
        runs = list(Run.objects.filter(layer__project=project).select_related("layer"))
        methods = {"simple": _("Simple: every document has the same chance")}
        if keys:
            methods["stratified"] = _("Stratified: each court, period or the like gets its share")
        if runs:
            methods["unsure"] = _("With higher chances where a model is unsure")
            methods["rare"] = _("With higher chances where a model finds a rare label")
        choices: dict[str, Any] = {
            "method": methods,
            "key": [(key, key) for key in keys],
            "run": {run.pk: f"{run.layer}: {run}" for run in runs},
            "rare": {
                f"{run.layer}: {run}": {
                    f"{run.pk} {one.key}": one.title for one in outcomes_of(run.layer) if one.type == "any"
                }
                for run in runs
            },
        }
        for name, offered in choices.items():
            self.fields[name].choices = offered  # type: ignore[attr-defined]
        self.initial = {
            "name": _("Sample {number}").format(number=project.samples.count() + 1),
            "size": min(100, available) or None,
            "seed": ((project.samples.aggregate(last=Max("seed"))["last"] or 0) + 1) % MAX_SEED,
            "method": "simple",
        }

    def design(self) -> Design:
        data = self.cleaned_data
        if data["method"] == "stratified":
            return Design("stratified", data["key"], data["width"], data["equal"])
        if data["method"] == "rare" and data["rare"]:
            run, outcome = data["rare"].split(" ")
            return Design("rare", run=int(run), outcome=outcome)
        return Design(data["method"], run=data["run"] if data["method"] == "unsure" else None)


class ExtensionForm(forms.Form):
    more = forms.IntegerField(label=gettext_lazy("Further documents"), min_value=1, max_value=MAX_SIZE)
    size_before = forms.IntegerField(widget=forms.HiddenInput)
    take_in = forms.BooleanField(
        label=gettext_lazy("Also draw from documents that have come since"), required=False
    )
