from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.agreement.output.tables import TITLES
from annotator.agreement.scores import personal_measure
from annotator.annotation.blindness import glance
from annotator.annotation.rounds import annotators_of
from annotator.curation.models import Gold
from annotator.projects.models import Member


class SendBackForm(forms.Form):
    message = forms.CharField(
        label=gettext_lazy("Message"),
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy("Say what to look at again, but not what others marked."),
    )


class ExclusionForm(forms.Form):
    reason = forms.CharField(
        label=gettext_lazy("Reason for the exclusion"),
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text=gettext_lazy("Only managers read it. Reports and releases give only the numbers."),
    )
    deal_again = forms.BooleanField(
        label=gettext_lazy("Deal the documents again, to the round's other annotators"),
        initial=True,
        required=False,
    )


class PracticeForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    layer = forms.TypedChoiceField(label=gettext_lazy("What to annotate"), coerce=int)
    count = forms.IntegerField(
        label=gettext_lazy("Number of documents"),
        min_value=1,
        help_text=gettext_lazy("Drawn from those with final gold. Leave some of them for checks."),
    )
    annotators = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Annotators"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    pass_mark = forms.FloatField(
        label=gettext_lazy("Pass mark"),
        min_value=0,
        max_value=1,
        required=False,
        widget=forms.NumberInput({"step": "0.01"}),
        help_text=gettext_lazy(
            "The agreement with gold, from 0 to 1, that a person needs before real work in this layer. "
            "Leave it empty to let everyone go on."
        ),
    )

    def __init__(self, manager: Member, **options: Any) -> None:
        super().__init__(**options)
        project = manager.project
        people = list(annotators_of(project))
        final = glance(manager).of(Gold.objects.filter(final=True))
        counts = {layer: final.filter(layer=layer).count() for layer in project.layers.all()}
        self.layers = {
            layer.pk: _("{layer} (with gold: {count}; measure: {measure})").format(
                layer=layer, count=count, measure=TITLES[personal_measure(layer)]
            )
            for layer, count in counts.items()
            if count
        }
        self.fields["layer"].choices = self.layers  # type: ignore[attr-defined]
        self.fields["annotators"].choices = {one.pk: one.name for one in people}  # type: ignore[attr-defined]
        self.initial = {
            "name": _("Practice {number}").format(number=project.rounds.filter(is_practice=True).count() + 1),
            "count": min([3, *filter(None, counts.values())]),
            "annotators": [one.pk for one in people if not one.is_manager],
        }
