from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.kinds import KINDS, stored_names
from annotator.projects.models import Label, Layer, Project, Role, User

NAME_IN_FILES = gettext_lazy("As it stands in exported files. Changing it keeps every mark.")


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {
            "username": gettext_lazy("The project's managers and experts see this name. No spaces.")
        }


class ProjectForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Project name"), max_length=200)


class InvitationForm(forms.Form):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=Role.choices)
    places = forms.IntegerField(
        label=gettext_lazy("For how many people"), min_value=1, max_value=1000, initial=30
    )
    days = forms.IntegerField(label=gettext_lazy("Valid for days"), min_value=1, max_value=90, initial=7)


class GuidelinesForm(forms.Form):
    text = forms.CharField(
        label=gettext_lazy("Guidelines"),
        help_text=gettext_lazy(
            "Markdown: # starts a heading, - a list item, and **two stars** make text bold."
        ),
        max_length=200_000,
        widget=forms.Textarea({"rows": 24}),
    )
    based_on = forms.IntegerField(widget=forms.HiddenInput)


class ScopeField(forms.ModelChoiceField):
    def label_from_instance(self, label: Any) -> str:
        return f"{label.layer}: {label}"


class NamedForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200, help_text=NAME_IN_FILES)
    title = forms.CharField(
        label=gettext_lazy("Title"),
        max_length=200,
        required=False,
        help_text=gettext_lazy("What annotators see, if not the name."),
    )


_OFFERED_KINDS = {
    name: title for kind in KINDS if not kind.built_in for name, title in kind.stored_as.items()
}


class LayerForm(NamedForm):
    kind = forms.ChoiceField(
        label=gettext_lazy("Kind"),
        choices=_OFFERED_KINDS,
        widget=forms.RadioSelect,
        initial=next(iter(_OFFERED_KINDS)),
    )

    def __init__(self, project: Project, layer: Layer | None, **options: Any) -> None:
        super().__init__(**options)
        on_sentences = project.layers.filter(kind__in=stored_names(needs_sentences=True))
        labels = Label.objects.filter(layer__in=on_sentences).exclude(layer=layer)
        self.fields["scope"] = ScopeField(
            labels.select_related("layer").order_by("layer", "id"),
            label=_("Limited to sentences with"),
            empty_label=_("No limit"),
            required=False,
            help_text=_("A round takes these sentences from gold when it opens."),
        )


class LabelForm(NamedForm):
    colour = forms.RegexField("^#[0-9a-fA-F]{6}$", label=gettext_lazy("Colour"), widget=forms.ColorInput)
    key = forms.CharField(
        label=gettext_lazy("Key"),
        max_length=1,
        required=False,
        help_text=gettext_lazy("The digit or letter that sets the label."),
    )
    definition = forms.CharField(
        label=gettext_lazy("Definition"),
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    examples = forms.CharField(
        label=gettext_lazy("Examples"), max_length=10_000, required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(self, label: Label, **options: Any) -> None:
        super().__init__(**options)
        if label.derived:
            del self.fields["key"], self.fields["examples"]
            self.fields["any_of"] = forms.ModelMultipleChoiceField(
                label.layer.labels.filter(derived=False),
                label=_("Any of these labels"),
                widget=forms.CheckboxSelectMultiple,
            )
