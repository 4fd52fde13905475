"""Ranking documents by a rare label."""

from functools import partial

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.core.web.pages import form_for, page_of, submit
from annotator.learning.applying import ranking
from annotator.learning.applying.showing import runs_of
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


def _to_new_round(request: HttpRequest, member: Member) -> HttpResponse | None:
    if request.GET.get("layers"):
        if request.GET.getlist("documents"):
            return redirect(f"{reverse('new_round', args=[member.project_id])}?{request.GET.urlencode()}")
        messages.error(request, _("Tick at least one document."))
    return None


@project_view(Role.MANAGER)
def by_run(request: HttpRequest, member: Member, run_id: int, label_id: int) -> HttpResponse:
    run = get_object_or_404(runs_of(member), pk=run_id)
    label = get_object_or_404(run.layer.labels, pk=label_id, role="")
    if onward := _to_new_round(request, member):
        return onward
    page = page_of(request, ranking.ranked(member, run, label))
    title = _("Ranking by “{label}” with {model}").format(label=label, model=run)
    rows = ranking.rows_for(run, label, list(page))
    return show(request, member, run.layer, "ranking", title=title, run=run, page=page, rows=rows)


@project_view(Role.MANAGER)
def ranked(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """A ranking that the first release stored in its job. Today's job leads on to its run's."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    if "ranking" not in job.result:
        return redirect("job", member.project_id, job.pk)
    layer = get_object_or_404(member.project.layers, pk=job.result["layer"])
    if onward := _to_new_round(request, member):
        return onward
    left = ranking.unannotated(member, layer).in_bulk([row["document"] for row in job.result["ranking"]])
    rows = [(left[row["document"]], row) for row in job.result["ranking"] if row["document"] in left]
    return show(request, member, layer, "ranking", title=job.title, rows=rows)
