"""The pages that ask before a person or a project goes."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.accounts.services import require_administrator
from annotator.annotation.blindness import glance
from annotator.annotation.models import OPEN, Sheet
from annotator.core.web.pages import form_for, submit
from annotator.exchange.exports.records import exportable
from annotator.projects.access import project_view
from annotator.projects.invitations import ways_back_in
from annotator.projects.models import Member, Role, User
from annotator.study import deletion, removal


@project_view(Role.MANAGER)
def remove_member(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=member_id)
    back = reverse("people", args=[member.project_id])
    if request.method == "POST":
        removed = removal.remove_member(member, person)
        messages.success(
            request, _("The person is removed. Their work stays as {name}.").format(name=removed)
        )
        return redirect("home" if person == member else back)
    context = {"person": person, "back": back, "unfinished": person.sheets.filter(state__in=OPEN).count()}
    context["links"] = ways_back_in(person).count()
    return render(request, "study/remove_person.html", context)


def remove_account(request: HttpRequest, user_id: int) -> HttpResponse:
    administrator = require_administrator(request.user)
    person = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        removal.remove_account(administrator, person)
        messages.success(request, _("The account is removed."))
        return redirect("accounts")
    context = {
        "person": person,
        "back": reverse("account", args=[person.pk]),
        "unfinished": Sheet.objects.filter(member__user=person, state__in=OPEN).count(),
        "links": sum(ways_back_in(member).count() for member in person.memberships.all()),
        "orphaned": removal.managed_only_by(person),
    }
    return render(request, "study/remove_person.html", context)


class DeletionForm(forms.Form):
    typed_name = forms.CharField(
        label=gettext_lazy("To confirm, type the project's name"),
        widget=forms.TextInput({"autocomplete": "off"}),
    )


@project_view(Role.MANAGER)
def delete_project(request: HttpRequest, member: Member) -> HttpResponse:
    form = form_for(request, DeletionForm)
    if name := submit(form, partial(deletion.delete_project, member)):
        messages.success(request, _("The project “{name}” is deleted.").format(name=name))
        return redirect("home")
    sight = glance(member)
    sheets = Sheet.objects.filter(round__project=member.project)
    context = {
        "form": form,
        "document_count": member.project.documents.count(),
        "finished_count": sheets.filter(state=Sheet.State.FINISHED).count(),
        "begun_count": sheets.filter(state=Sheet.State.BEGUN).count(),
        "exportable": exportable(sight, annotators=True).exists(),
        "hidden_count": len(sight.hidden),
    }
    return render(request, "study/delete_project.html", context)
