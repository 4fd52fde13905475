"""The pages that only label layers have: cross-validation, and ranking documents."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotator.core.web.pages import download, form_for, page_of, submit
from annotator.learning.applying import ranking
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.evaluation import label_tables
from annotator.learning.evaluation.crossvalidating import request_crossvalidation, results_for
from annotator.learning.forms import CrossvalidationForm, RankingForm
from annotator.learning.models import Crossvalidation
from annotator.learning.training import charts
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role
from segmenters.labels import scoring

_TABLES = {"csv": (label_tables.as_csv, "text/csv"), "tex": (label_tables.as_latex, "application/x-tex")}


@project_view(*OVERSEERS)
def crossvalidations(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member, labels_only=True)
    form = form_for(request, CrossvalidationForm, layer=layer)
    if job := submit(form, partial(request_crossvalidation, member, layer)):
        return redirect("job", member.project_id, job.pk)
    earlier = layer.crossvalidations.defer("results", "documents")[:20]
    return show(request, member, layer, "crossvalidations", form=form, earlier=earlier)


def _crossvalidation(member: Member, pk: int) -> Crossvalidation:
    return get_object_or_404(Crossvalidation, pk=pk, layer__project=member.project)


@project_view(*OVERSEERS)
def crossvalidation(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    found = _crossvalidation(member, run_id)
    results = results_for(member, found)
    method = request.GET.get("method", "") if request.GET.get("method") in results else found.methods[0]
    result = results[method]
    titles = {label.name: str(label) for label in found.layer.labels.all()}
    asked = [row["label"] for row in result["scores"] if row["kind"] in (scoring.LABEL, scoring.DERIVED)]
    label = request.GET.get("label", "") if request.GET.get("label") in asked else asked[0]
    page = page_of(request, sorted(result["documents"], key=lambda one: -charts.strip_errors(one, label)), 10)
    summaries = {scoring.ANY: _("Any label"), scoring.MACRO: _("Mean of the labels")}
    tables = {
        name: [
            (summaries.get(row["kind"]) or titles.get(row["label"], row["label"]), row)
            for row in one["scores"]
        ]
        for name, one in results.items()
    }
    return show(
        request,
        member,
        found.layer,
        "crossvalidation",
        run=found,
        result=result,
        tables=tables.items(),
        method=method,
        label=label,
        asked=[(name, titles.get(name, name)) for name in asked],
        page=page,
        strips=[(found.documents[one["name"]], charts.strips(one, label)) for one in page],
    )


@project_view(*OVERSEERS)
def table(request: HttpRequest, member: Member, run_id: int, suffix: str) -> StreamingHttpResponse:
    found = _crossvalidation(member, run_id)
    if suffix not in _TABLES:
        raise Http404
    write, media_type = _TABLES[suffix]
    name = f"crossvalidation-{found.layer.name}"
    return download([write(results_for(member, found))], name, f".{suffix}", f"{media_type}; charset=utf-8")


@project_view(Role.MANAGER)
def rank(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member, labels_only=True)
    form = form_for(request, RankingForm, layer=layer)
    if job := submit(form, partial(ranking.request_ranking, member)):
        return redirect("job", member.project_id, job.pk)
    count = ranking.unannotated(member, layer).count()
    return show(
        request, member, layer, "rank", form=form, count=count, has_models=bool(catalogue.entries(layer))
    )


@project_view(Role.MANAGER)
def ranked(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=job_id, result__has_key="ranking")
    layer = get_object_or_404(member.project.layers, pk=job.result["layer"])
    left = ranking.unannotated(member, layer).in_bulk([row["document"] for row in job.result["ranking"]])
    rows = [(left[row["document"]], row) for row in job.result["ranking"] if row["document"] in left]
    return show(request, member, layer, "ranking", job=job, rows=rows)
