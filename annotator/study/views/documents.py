from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.annotation.blindness import glance, held_back
from annotator.core.web.pages import form_for, number, submit
from annotator.curation.state import gold_to_read
from annotator.curation.worklist import visible_golds
from annotator.documents.models import Document
from annotator.documents.texts import for_browser
from annotator.learning.applying.showing import run_to_read, runs_of
from annotator.library.values import shown
from annotator.projects.access import member_of, project_view
from annotator.projects.models import OVERSEERS, Member, Role
from annotator.projects.services import set_visible_meta
from annotator.study.forms import VisibleMetaForm


def document(request: HttpRequest, document_id: int) -> HttpResponse:
    """The text, bare or with a layer's gold, and the way to whatever this person may see of it."""
    found = get_object_or_404(Document, pk=document_id)
    member = member_of(request, found.project_id)
    sight = glance(member)
    oversees = member.oversees and found.pk not in sight.hidden
    sheets = found.sheets.all() if oversees else found.sheets.filter(member=member).exclude(held_back(member))
    context = {
        "document": found,
        "meta": [(key, shown(value)) for key, value in sight.meta(found).items()],
        "oversees": oversees,
        "sheets": sheets.select_related("member", "layer", "round"),
        "golds": visible_golds(sight).filter(document=found) if oversees else [],
        "data": for_browser(found),
    }
    if oversees:
        context["runs"] = runs_of(member).filter(sheets__document=found)
    if "run" in request.GET:
        member.require(*OVERSEERS)
        run = get_object_or_404(runs_of(member), pk=number(request.GET["run"]))
        context |= {
            "run": run,
            "layer": run.layer,
            "data": for_browser(found) | run_to_read(member, found, run),
        }
    elif "layer" in request.GET and member.oversees:  # a student who follows such a link gets the bare text
        layer = get_object_or_404(member.project.layers, pk=number(request.GET["layer"]))
        context |= {"layer": layer, "data": for_browser(found) | gold_to_read(member, found, layer)}
    return render(request, "study/document.html", context)


@project_view(Role.MANAGER)
def visible_meta(request: HttpRequest, member: Member) -> HttpResponse:
    sight = glance(member)
    form = form_for(request, VisibleMetaForm, sight=sight)
    if submit(form, partial(set_visible_meta, member)):
        return redirect("documents", member.project_id)
    return render(request, "study/visible_meta.html", {"form": form, "hidden_count": len(sight.hidden)})
