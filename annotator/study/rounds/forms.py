"""The forms of a round's pages."""

from itertools import count
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.annotation.blindness import Sight
from annotator.annotation.models import Round
from annotator.annotation.rounds import annotators_of, shares_of
from annotator.curation.filtering import keys_of
from annotator.documents.filters import Filter
from annotator.learning.catalogue.entries import favourite, suggesters
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Member
from annotator.study.opening import Plan, extension_of


def _deadline_field() -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=gettext_lazy("Deadline (optional)"), required=False, widget=widget)


def _share_field(label: Any, **options: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0.01, max_value=10_000, initial=1, **options)


class DocumentsForm(forms.Form):
    """Which of the documents that fit a filter are dealt."""

    documents = forms.TypedMultipleChoiceField(coerce=int, required=False, widget=forms.MultipleHiddenInput)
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
    strata = forms.ChoiceField(
        label=gettext_lazy("Evenly over"),
        required=False,
        help_text=gettext_lazy(
            "A sample takes equally many documents of each value, and everyone gets their part of each."
        ),
    )

    def __init__(self, sight: Sight, wanted: Filter, **options: Any) -> None:
        super().__init__(**options)
        self.project, self.wanted = sight.member.project, wanted
        by_hand = "documents" in self.data
        ids = self.project.documents.values_list("pk", flat=True) if by_hand else []
        self.offer(documents={pk: pk for pk in ids}, strata={"": "–", **{key: key for key in keys_of(sight)}})
        earlier = self.project.rounds.count()
        # Who picks documents, or asks for those in some state, may well mean them to be dealt again.
        picked = "documents" in self.initial or wanted.documents is not None or wanted.states
        self.initial = {"only_new": earlier > 0 and not picked, "seed": earlier + 1, **self.initial}

    def offer(self, **choices: Any) -> None:
        for name, offered in choices.items():
            self.fields[name].choices = offered  # type: ignore[attr-defined]

    def differs(self, *names: str) -> bool:
        """Whether one of these fields needs to be seen, as it has an error or is not at its default."""
        sent = [self[name] for name in names if self.is_bound and name in self.data]
        return any(field.errors or field.name in self.changed_data for field in sent)

    def sample_differs(self) -> bool:
        return self.differs("sample_size", "seed", "strata")

    def choice(self) -> dict[str, Any]:
        data = {name: self.cleaned_data[name] for name in DocumentsForm.base_fields}
        return {**data, "documents": data["documents"] or None, "filter": self.wanted.to_json()}


class MoreDocumentsForm(DocumentsForm):
    def __init__(self, sight: Sight, wanted: Filter, round_: Round, **options: Any) -> None:
        super().__init__(sight, wanted, **options)
        self.round = round_

    def plan(self) -> Plan:
        return extension_of(self.round, **self.choice())


class RoundForm(DocumentsForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    deadline = _deadline_field()
    layers = forms.TypedMultipleChoiceField(
        label=gettext_lazy("What to annotate"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    guidelines_version = forms.TypedChoiceField(label=gettext_lazy("Guidelines"), coerce=int)

    annotators = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Annotators"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    annotators_each = forms.IntegerField(
        label=gettext_lazy("Annotators for each document"),
        min_value=1,
        max_value=50,
        help_text=gettext_lazy("Agreement needs at least two."),
    )
    percent_double = forms.IntegerField(
        label=gettext_lazy("Percent of documents that get this many"),
        min_value=1,
        max_value=100,
        initial=100,
        required=False,
        help_text=gettext_lazy("The others get one annotator, whose work becomes gold without an expert."),
    )
    pool = forms.BooleanField(
        label=gettext_lazy("Use a pool: everyone takes the next document when they have time"), required=False
    )
    return_after_days = forms.IntegerField(
        label=gettext_lazy("Days until an abandoned document returns to the pool"),
        min_value=1,
        max_value=365,
        initial=7,
        required=False,
    )
    checks_each = forms.IntegerField(
        label=gettext_lazy("Check documents for each person"),
        min_value=0,
        max_value=100,
        initial=0,
        required=False,
        help_text=gettext_lazy(
            "Documents with final gold, mixed in unnoticed. They show who works carefully, and count towards "
            "neither agreement nor gold."
        ),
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

    def __init__(self, sight: Sight, wanted: Filter, **options: Any) -> None:
        super().__init__(sight, wanted, **options)
        project = self.project
        self.project_layers = list(project.layers.all())
        people = list(annotators_of(project))
        students = [person for person in people if not person.is_manager] or people
        versions = list(project.guidelines.reverse().values_list("version", flat=True))
        self.offer(
            layers={layer.pk: str(layer) for layer in self.project_layers},
            guidelines_version={one: _("Version {version}").format(version=one) for one in versions},
            annotators={person.pk: person.name for person in people},
            segmenter=(segmenters := suggesters(sentence_layer(project))),
        )
        taken = set(project.rounds.values_list("name", flat=True))
        names = (_("Round {number}").format(number=number) for number in count(len(taken) + 1))
        self.initial = {
            "name": next(name for name in names if name not in taken),
            "layers": [self.project_layers[0].pk],
            "guidelines_version": versions[0],
            "annotators": [person.pk for person in students],
            "annotators_each": min(2, len(students)),
            "segmenter": next(iter(segmenters)),
            **self.initial,
        }
        for person in people:
            self.fields[f"share_{person.pk}"] = _share_field(person.name, required=False)
        for layer in self.project_layers:
            if models := suggesters(layer):
                self.fields[f"suggester_{layer.pk}"] = forms.ChoiceField(
                    label=_("Suggestions for {layer}").format(layer=layer),
                    choices={**models, "": _("None")},
                    required=False,
                    initial=favourite(layer),
                )

    def _named(self, prefix: str) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(prefix)]

    def suggester_fields(self) -> list[forms.BoundField]:
        return self._named("suggester_")

    def share_fields(self) -> list[forms.BoundField]:
        return self._named("share_")

    def dealing_differs(self) -> bool:
        return self.differs("percent_double", "pool", "return_after_days")

    def shares_differ(self) -> bool:
        return self.differs(*(field.name for field in self.share_fields()))

    def rest_differs(self) -> bool:
        return self.differs("guidelines_version", "percent_without_suggestions", "segmenter")

    def plan(self) -> Plan:
        data = self.cleaned_data
        plain = ("name", "layers", "annotators", "annotators_each", "guidelines_version", "segmenter", "pool")
        return Plan(
            **{name: data[name] for name in plain},
            **self.choice(),
            deadline=data["deadline"] and data["deadline"].isoformat(),
            suggesters={str(pk): model for pk in data["layers"] if (model := data.get(f"suggester_{pk}"))},
            share_without_suggestions=data["percent_without_suggestions"] / 100,
            shares={str(pk): data[f"share_{pk}"] or 1 for pk in data["annotators"]},
            double_share=(data["percent_double"] or 100) / 100,
            checks_each=data["checks_each"] or 0,
            return_after_days=data["return_after_days"] or Plan.return_after_days,
        )


class SettingsForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    deadline = _deadline_field()


class NewcomerForm(forms.Form):
    def __init__(self, round_: Round, **options: Any) -> None:
        super().__init__(**options)
        self.others = annotators_of(round_.project).exclude(pk__in=shares_of(round_))
        self.fields["newcomer"] = forms.ModelChoiceField(self.others, label=_("Annotator"), empty_label=None)
        self.fields["weight"] = _share_field(
            _("Share"),
            help_text=_("In the same unit as the others' shares, which are 1 unless you set them."),
        )


class ReassignForm(forms.Form):
    def __init__(self, leaver: Member, **options: Any) -> None:
        super().__init__(**options)
        others = annotators_of(leaver.project).exclude(pk=leaver.pk)
        self.fields["people"] = forms.ModelMultipleChoiceField(
            others, label=_("Share them among"), widget=forms.CheckboxSelectMultiple
        )


class DeletionForm(forms.Form):
    typed_name = forms.CharField(
        label=gettext_lazy("To confirm, type the round's name"),
        widget=forms.TextInput({"autocomplete": "off"}),
    )
