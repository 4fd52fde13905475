from typing import Any

from django import forms
from django.utils.translation import gettext as _

from annotator.annotation.blindness import Sight
from annotator.curation.filtering import keys_of


class VisibleMetaForm(forms.Form):
    def __init__(self, sight: Sight, **options: Any) -> None:
        project = sight.member.project
        super().__init__(initial={"keys": project.visible_meta}, **options)
        keys = set(keys_of(sight))
        self.fields["keys"] = forms.MultipleChoiceField(
            label=_("Annotators see"),
            choices=[(key, key) for key in sorted(keys.union(project.visible_meta))],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
