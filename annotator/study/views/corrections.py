from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.core.errors import Conflict
from annotator.core.web.pages import form_for, submit
from annotator.documents.texts import checksum, excerpt, words_of
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role
from annotator.study import corrections

MAX_CHARACTERS = 600_000  # what a browser can send within the limit of a request
SHOWN = 200  # differences


class CorrectionForm(forms.Form):
    text = forms.CharField(label=gettext_lazy("Text"), strip=False, widget=forms.Textarea({"rows": 20}))
    version = forms.IntegerField(widget=forms.HiddenInput)
    # From the button that confirms: the checksum of the text that was previewed, and its number of losses.
    confirmed = forms.RegexField(r"^\w+ \d{1,9}$", required=False, widget=forms.HiddenInput)


@project_view(Role.MANAGER)
def correct_text(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document = get_object_or_404(member.project.documents, pk=document_id)
    too_long = document.length > MAX_CHARACTERS
    initial = {} if too_long else {"text": words_of(document).text, "version": document.text_version}
    form = form_for(request, CorrectionForm, initial=initial)
    context = {"document": document, "form": form, "too_long": too_long}

    def preview_or_correct(text: str, version: int, confirmed: str) -> bool:
        if version != document.text_version:
            raise Conflict(_("Someone corrected this text meanwhile. Start again from theirs."), "stale")
        made = corrections.draft(member, document, text)
        lost, found = corrections.losses(made), made.moves.differences
        seal = f"{checksum(made.new.text)} {len(lost)}"
        if confirmed == seal:
            corrections.correct(member, made, len(lost))
            return True
        shown = [
            (excerpt(made.old.text, one.start, one.end, 40), made.new.text[one.new_start : one.new_end])
            for one in found[:SHOWN]
        ]
        context.update(draft=made, losses=lost, differences=shown, seal=seal)
        return False

    if submit(form, preview_or_correct):
        messages.success(request, _("The text is corrected, and all marks have followed their words."))
        return redirect("document", document.pk)
    return render(request, "study/correct_text.html", context)
