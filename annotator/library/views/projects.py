from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.core.web.pages import submit
from annotator.library import projects
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role


class NameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)


class CopyForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name of the copy"), max_length=200)
    with_documents = forms.BooleanField(
        label=gettext_lazy("With the documents and their metadata"), required=False
    )


@project_view(Role.MANAGER)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    sent = {action: request.POST if action in request.POST else None for action in ("rename", "copy")}
    naming = NameForm(sent["rename"], initial={"name": member.project.name}, label_suffix="")
    copying = CopyForm(sent["copy"], prefix="copy", label_suffix="")
    if "archived" in request.POST:
        projects.set_archived(member, request.POST["archived"] == "yes")
        return redirect(request.path)
    if submit(naming, partial(projects.rename_project, member)):
        messages.success(request, _("Saved."))
        return redirect(request.path)
    if made := submit(copying, partial(projects.copy_project, member)):
        copy, job = made
        return redirect("job", copy.pk, job.pk) if job else redirect("project", copy.pk)
    return render(request, "library/settings.html", {"naming": naming, "copying": copying})
