from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.core.web.pages import form_for, number, submit
from annotator.projects import services
from annotator.projects.access import project_view
from annotator.projects.changes import changed_paragraphs
from annotator.projects.forms import GuidelinesForm
from annotator.projects.models import Member, Role


def _rounds_at_work(member: Member) -> list[tuple[str, int]]:
    """The name and the guidelines' version of each round in which this person has a sheet to finish."""
    sheets = member.sheets.filter(state__in=("waiting", "begun"), guidelines_version__isnull=False)
    found = sheets.order_by("round").values_list("round__name", "guidelines_version")
    return [(name, version) for name, version in dict.fromkeys(found) if version]


@project_view()
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    versions = member.project.guidelines.select_related("author")
    newest, rounds = versions.latest().version, _rounds_at_work(member)
    usual = rounds[0][1] if rounds and not member.is_manager else newest  # a manager comes here to edit
    shown = get_object_or_404(versions, version=number(request.GET.get("version"), usual))
    previous = versions.filter(version__lt=shown.version).last()
    context = {
        "shown": shown,
        "newest": newest,
        "rounds": [] if {shown.version, *(version for _, version in rounds)} == {newest} else rounds,
        "versions": versions.defer("text").reverse(),
        "changes": previous and changed_paragraphs(previous.text, shown.text),
    }
    return render(request, "projects/guidelines.html", context)


@project_view(Role.MANAGER)
def edit_guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    latest = member.project.guidelines.latest()
    form = form_for(request, GuidelinesForm, initial={"text": latest.text, "based_on": latest.version})
    if submit(form, partial(services.save_guidelines, member)):
        return redirect("guidelines", member.project_id)
    if form.is_bound:  # they have now been told of the newer version
        form.data = {"text": request.POST.get("text", ""), "based_on": latest.version}
    return render(request, "projects/edit_guidelines.html", {"form": form, "latest": latest})
