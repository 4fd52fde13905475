"""Ranking documents by a rare label."""

from functools import partial

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.core.web.pages import form_for, submit
from annotator.learning.applying import ranking
from annotator.learning.catalogue.entries import models_of
from annotator.learning.forms import RankingForm
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role


@project_view(Role.MANAGER)
def rank(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    if not layer.plugin.learning.OFFER.finds_passages:
        raise Http404
    form = form_for(request, RankingForm, layer=layer)
    if job := submit(form, partial(ranking.request_ranking, member)):
        return redirect("job", member.project_id, job.pk)
    count = ranking.unannotated(member, layer).count()
    return show(request, member, layer, "rank", form=form, count=count, has_models=bool(models_of(layer)))


@project_view(Role.MANAGER)
def ranked(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=job_id, result__has_key="ranking")
    layer = get_object_or_404(member.project.layers, pk=job.result["layer"])
    if request.GET.get("layers"):
        if request.GET.getlist("documents"):
            return redirect(f"{reverse('new_round', args=[member.project_id])}?{request.GET.urlencode()}")
        messages.error(request, _("Tick at least one document."))
    left = ranking.unannotated(member, layer).in_bulk([row["document"] for row in job.result["ranking"]])
    rows = [(left[row["document"]], row) for row in job.result["ranking"] if row["document"] in left]
    return show(request, member, layer, "ranking", job=job, rows=rows)
