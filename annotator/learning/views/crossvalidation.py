"""Comparing methods by cross-validation."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy

from annotator.core.web.pages import download, form_for, page_of, submit
from annotator.learning.evaluation import label_tables
from annotator.learning.evaluation.crossvalidating import (
    crossvalidating,
    request_crossvalidation,
    results_for,
)
from annotator.learning.forms import CrossvalidationForm
from annotator.learning.models import Crossvalidation
from annotator.learning.training import charts
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member
from segmenters.scoring.curves import calibration, examples, headline_row

_TABLES = {"csv": (label_tables.as_csv, "text/csv"), "tex": (label_tables.as_latex, "application/x-tex")}
# By the words that the library's rows use.
_TOTALS = {
    "any": gettext_lazy("Any label"),
    "macro": gettext_lazy("Mean of the labels"),
    "micro": gettext_lazy("All spans"),
    "links": gettext_lazy("All links"),
    "links_given_spans": gettext_lazy("Links between gold's spans"),
    "all": gettext_lazy("All fields"),
}
_MEASURES = {
    "macro_f1": gettext_lazy("mean F1 of the options"),
    "micro_f1": gettext_lazy("F1 over all options"),
    "mean_error": gettext_lazy("mean error: lower is better"),
}


@project_view(*OVERSEERS)
def crossvalidations(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    form = form_for(request, CrossvalidationForm, layer=layer)
    if job := submit(form, partial(request_crossvalidation, member, layer)):
        return redirect("job", member.project_id, job.pk)
    earlier = layer.crossvalidations.defer("results", "documents")[:20]
    return show(request, member, layer, "crossvalidations", form=form, earlier=earlier)


def _crossvalidation(member: Member, pk: int) -> Crossvalidation:
    return get_object_or_404(Crossvalidation, pk=pk, layer__project=member.project)


def _row(row: dict[str, Any], titles: dict[str, str], columns: Iterable[str]) -> dict[str, Any]:
    total = _TOTALS.get(row["kind"])
    return {
        "title": total or titles.get(row["label"], row["label"]),
        "is_total": bool(total),
        "measure": _MEASURES.get(row.get("measure", "")),
        "figures": [row[key] for key in columns],
    }


def _more_gold(result: dict[str, Any], titles: dict[str, str]) -> dict[str, Any]:
    row = headline_row(result)
    scored = {"row": _row(row, titles, ())["title"], "is_f1": "f1" in row}
    return charts.more_gold(result["curve"], examples(result)) | scored


@project_view(*OVERSEERS)
def crossvalidation(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    found = _crossvalidation(member, run_id)
    results = results_for(member, found)
    method = request.GET.get("method", "") if request.GET.get("method") in results else found.methods[0]
    result = results[method]
    labels = list(found.layer.labels.all())
    # The results keep the names of their day, so one that has passed to another label gets no title.
    passed_on = {name for label in labels for name in label.former_names}
    titles = {label.name: str(label) for label in labels if label.name not in passed_on}
    columns, documents = crossvalidating(found.layer).columns, result["documents"]
    asked = [row["label"] for row in result["scores"] if row["label"] in documents[0].get("labels", ())]
    label = request.GET.get("label", "") if request.GET.get("label") in asked else next(iter(asked), "")
    if label:
        documents = sorted(documents, key=lambda one: -charts.strip_errors(one, label))
    page = page_of(request, documents, 10)
    tables = {name: [_row(row, titles, columns) for row in one["scores"]] for name, one in results.items()}
    return show(
        request,
        member,
        found.layer,
        "crossvalidation",
        run=found,
        result=result,
        tables=tables.items(),
        columns=columns.values(),
        method=method,
        label=label,
        asked=[(name, titles.get(name, name)) for name in asked],
        page=page,
        curves=[(name, _more_gold(one, titles)) for name, one in results.items() if "curve" in one],
        bands=charts.reliability(calibration(result)),
        strips=[(found.documents[one["name"]], charts.strips(one, label) if label else one) for one in page],
    )


@project_view(*OVERSEERS)
def table(request: HttpRequest, member: Member, run_id: int, suffix: str) -> StreamingHttpResponse:
    found = _crossvalidation(member, run_id)
    if suffix not in _TABLES:
        raise Http404
    write, media_type = _TABLES[suffix]
    name = f"crossvalidation-{found.layer.name}"
    return download([write(results_for(member, found))], name, f".{suffix}", f"{media_type}; charset=utf-8")
