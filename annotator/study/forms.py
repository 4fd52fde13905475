import json
from collections import Counter
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import Sight, glance
from annotator.annotation.rounds import annotators_of
from annotator.learning.catalogue.entries import favourite, suggesters
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Member
from annotator.study.opening import Plan

MAX_META_CHOICES = 200


def _meta_choices(sight: Sight) -> dict[str, str]:
    counts = Counter(
        (key, value)
        for meta in sight.documents.values_list("meta", flat=True)
        for key, value in meta.items()
        if isinstance(value, str | int) and len(str(value)) <= 80
    )
    common = sorted(counts.most_common(MAX_META_CHOICES), key=lambda item: (item[0][0], str(item[0][1])))
    return {json.dumps({key: value}): f"{key}: {value} ({count})" for (key, value), count in common}


class RoundForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    layers = forms.TypedMultipleChoiceField(
        label=gettext_lazy("What to annotate"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    guidelines_version = forms.TypedChoiceField(label=gettext_lazy("Guidelines"), coerce=int)

    documents = forms.TypedMultipleChoiceField(coerce=int, required=False, widget=forms.MultipleHiddenInput)
    name_contains = forms.CharField(label=gettext_lazy("Name contains"), max_length=200, required=False)
    meta = forms.ChoiceField(label=gettext_lazy("Metadata"), required=False)
    only_new = forms.BooleanField(
        label=gettext_lazy("Only documents that no round has had in these layers"), required=False
    )
    sample_size = forms.IntegerField(
        label=gettext_lazy("Random sample of"),
        min_value=1,
        required=False,
        help_text=gettext_lazy("Leave it empty to take all that fit."),
    )
    seed = forms.IntegerField(
        label=gettext_lazy("Seed"),
        min_value=0,
        max_value=10**9,
        help_text=gettext_lazy("The same seed draws the same sample."),
    )

    annotators = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Annotators"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    annotators_each = forms.IntegerField(
        label=gettext_lazy("Annotators for each document"),
        min_value=1,
        max_value=50,
        help_text=gettext_lazy("Agreement needs at least two."),
    )

    percent_without_suggestions = forms.IntegerField(
        label=gettext_lazy("Percent of documents without suggestions"),
        min_value=0,
        max_value=100,
        initial=0,
        help_text=gettext_lazy(
            "Shared suggestions inflate agreement. The report sets this random share apart."
        ),
    )
    segmenter = forms.ChoiceField(
        label=gettext_lazy("Sentences for labelling"),
        required=False,
        help_text=gettext_lazy("Used where a document has no gold sentences."),
    )

    def __init__(self, manager: Member, **options: Any) -> None:
        super().__init__(**options)
        project = manager.project
        self.project_layers = list(project.layers.all())
        people = list(annotators_of(project))
        students = [person for person in people if not person.is_manager] or people
        versions = project.guidelines.reverse().values_list("version", flat=True)
        choices: dict[str, Any] = {
            "layers": {layer.pk: str(layer) for layer in self.project_layers},
            "guidelines_version": {
                version: _("Version {version}").format(version=version) for version in versions
            },
            "documents": {pk: pk for pk in project.documents.values_list("pk", flat=True)},
            "meta": {"": _("Any"), **_meta_choices(glance(manager))},
            "annotators": {person.pk: person.name for person in people},
            "segmenter": suggesters(sentence_layer(project)),
        }
        for name, offered in choices.items():
            self.fields[name].choices = offered  # type: ignore[attr-defined]
        self.initial = {
            "name": _("Round {number}").format(number=project.rounds.count() + 1),
            "layers": [self.project_layers[0].pk],
            "annotators": [person.pk for person in students],
            "only_new": project.rounds.exists() and "documents" not in self.initial,
            "seed": project.rounds.count() + 1,
            "annotators_each": min(2, len(students)),
            **self.initial,
        }
        for layer in self.project_layers:
            if models := suggesters(layer):
                self.fields[f"suggester_{layer.pk}"] = forms.ChoiceField(
                    label=_("Suggestions for {layer}").format(layer=layer),
                    choices={**models, "": _("None")},
                    required=False,
                    initial=favourite(layer),
                )

    def suggester_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("suggester_")]

    def plan(self) -> Plan:
        data = dict(self.cleaned_data)
        models = {
            field.name.removeprefix("suggester_"): data.pop(field.name) for field in self.suggester_fields()
        }
        data["suggesters"] = {layer: model for layer, model in models.items() if model}
        data["share_without_suggestions"] = data.pop("percent_without_suggestions") / 100
        data["meta"] = json.loads(data["meta"] or "{}")
        data["documents"] = data["documents"] or None
        return Plan(**data)


class ReassignForm(forms.Form):
    def __init__(self, leaver: Member, **options: Any) -> None:
        super().__init__(**options)
        others = annotators_of(leaver.project).exclude(pk=leaver.pk)
        self.fields["people"] = forms.ModelMultipleChoiceField(
            others, label=_("Share them among"), widget=forms.CheckboxSelectMultiple
        )


class VisibleMetaForm(forms.Form):
    def __init__(self, sight: Sight, **options: Any) -> None:
        project = sight.member.project
        super().__init__(initial={"keys": project.visible_meta}, **options)
        keys = {key for meta in sight.documents.values_list("meta", flat=True).iterator() for key in meta}
        self.fields["keys"] = forms.MultipleChoiceField(
            label=_("Annotators see"),
            choices=[(key, key) for key in sorted(keys.union(project.visible_meta))],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
