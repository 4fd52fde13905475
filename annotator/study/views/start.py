"""The pages that answer "what do I do next?"."""

from functools import partial

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.annotation.blindness import glance
from annotator.annotation.queries import queue_of
from annotator.annotation.rounds import annotators_of
from annotator.core.web.pages import form_for, submit
from annotator.curation import worklist
from annotator.projects.access import project_view
from annotator.projects.forms import ProjectForm
from annotator.projects.models import Member, User
from annotator.projects.services import create_project, may_create_projects
from annotator.study import overview
from annotator.study.rounds.progress import rounds_with_progress
from annotator.study.sample import create_sample


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(user := request.user, User):
        return redirect("login") if User.objects.exists() else render(request, "study/first_start.html")
    form = form_for(request, ProjectForm)
    if project := submit(form, partial(create_project, user)):
        return redirect("project", project.pk)
    memberships = user.memberships.filter(Q(is_annotator=True) | Q(is_expert=True) | Q(is_manager=True))
    projects = memberships.select_related("project").order_by("project__archived", "project__name")
    context = {
        "memberships": [(member, queue_of(member).count()) for member in projects],
        "may_create": may_create_projects(user),
        "form": form,
    }
    return render(request, "study/home.html", context)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    return redirect("project", create_sample(request.user).pk)


@project_view()
def project(request: HttpRequest, member: Member) -> HttpResponse:
    if not member.oversees:
        return redirect("queue", member.project_id)
    sight = glance(member)
    context = {
        "hidden_count": len(sight.hidden),
        "next_sheet": queue_of(member).first(),
        "open_count": queue_of(member).count(),
        "disputed_count": worklist.disputed(sight).count(),
        "final_count": worklist.visible_golds(sight).filter(final=True).values("document").distinct().count(),
        "document_count": member.project.documents.count(),
        "annotator_count": annotators_of(member.project).count(),
        "rounds": rounds_with_progress(member.project),
        "layers": overview.layers_in_use(sight),
        "behind": overview.behind(sight) if member.is_manager else [],
    }
    return render(request, "study/project.html", context)
