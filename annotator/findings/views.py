import math
from typing import Any

import msgspec
import numpy as np
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import get_language, override
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.core.errors import Refused
from annotator.core.web.pages import download, page_of
from annotator.documents.filters import Filter
from annotator.findings import services
from annotator.findings.estimates.answers import more_to_code, rows_of
from annotator.findings.estimates.evidence import EARLIER, SAMPLED
from annotator.findings.estimates.gathering import Report, report_on
from annotator.findings.estimates.question import Question
from annotator.findings.forms import PlanForm, QuestionForm, fields_of
from annotator.findings.models import Finding
from annotator.findings.output import methods, sentences, tables
from annotator.findings.output.chart import SIZES, chart_of
from annotator.findings.output.figures import shown
from annotator.findings.output.painting import MEDIA_TYPES, painted
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role
from segmenters.errors import SatzwerkError

_TEXT = "text/plain; charset=utf-8"


@project_view(*OVERSEERS)
def findings(request: HttpRequest, member: Member) -> HttpResponse:
    context = {"findings": member.project.findings.all(), "form": QuestionForm(member)}
    return render(
        request, "findings/findings.html", context | {"has_samples": member.project.samples.exists()}
    )


def _file(request: HttpRequest, member: Member, question: Question, name: str) -> HttpResponseBase:
    suffix = request.GET["format"]
    with override("en" if suffix in ("csv", "tex") else get_language()):
        report = report_on(member, question)
        name = name or report.title
        if suffix == "csv":
            return download(list(tables.as_csv(report.answer)), name, ".csv", "text/csv; charset=utf-8")
        if suffix in ("tex", "txt"):
            text = tables.as_latex(report) if suffix == "tex" else methods.as_text(report)
            return download([text], name, f".{suffix}", _TEXT)
        if suffix not in MEDIA_TYPES or (size := SIZES.get(request.GET.get("size", "page"))) is None:
            raise Http404
        return download([painted(chart_of(report, size), suffix)], name, f".{suffix}", MEDIA_TYPES[suffix])


def _plan(request: HttpRequest, report: Report) -> dict[str, Any]:
    answer, is_share = report.answer, report.evidence.is_share
    form = PlanForm(
        request.GET if "margin" in request.GET else {"margin": 5} if is_share else None, label_suffix=""
    )
    if not form.is_valid():
        return {"form": form}
    margin, whole = form.cleaned_data["margin"] / (100 if is_share else 1), answer.whole
    uncoded = int((~report.evidence.coded).sum())
    needs = [(one, more_to_code(one, whole, margin)) for one in (whole, *answer.groups)]
    rows = [(one, more if more is None else min(more, uncoded)) for one, more in needs]
    return {"form": form, "rows": rows, "to_draw": max((rows[0][1] or 0) - whole.waiting, 0)}


def _answer(request: HttpRequest, report: Report) -> dict[str, Any]:
    fields, lines = fields_of(report.question), tables.lines_of(report)
    return {
        "report": report,
        "fields": fields,
        "query": urlencode(fields),
        "chart": chart_of(report, SIZES["screen"]),
        "lines": lines,
        "whole": lines[-1],
        "why": sentences.why_they_differ(report),
        "threats": list(sentences.threats(report)),
        "remarks": list(sentences.remarks(report)),
        "difference": sentences.difference(report),
        "trends": list(sentences.trends(report)),
        "plan": _plan(request, report),
        "methods": methods.methods_of(report),
    }


@project_view(*OVERSEERS)
def ask(request: HttpRequest, member: Member) -> HttpResponseBase:
    """The question is in the address, so that it can be bookmarked and passed on."""
    if request.method == "POST":
        member.require(Role.MANAGER)
    form = QuestionForm(member, data=request.GET if "outcome" in request.GET else None)
    context: dict[str, Any] = {"form": form, "name": request.POST.get("name")}
    if form.is_valid():
        if "format" in request.GET:
            return _file(request, member, form.question(), "")
        try:
            context |= _answer(request, report_on(member, form.question()))
            if request.method == "POST":
                saved = services.save_finding(member, context["name"] or "", form.question())
                return redirect("finding", member.project_id, saved.pk)
        except SatzwerkError as error:
            context["refusal"] = str(error)
    return render(request, "findings/finding.html", context)


def _saved_state(found: Finding, report: Report) -> dict[str, Any]:
    changed = services.has_changed(found, report)
    return {"changed": changed, "was": shown(found.value, report.evidence.is_share)}


@project_view(*OVERSEERS)
def finding(request: HttpRequest, member: Member, finding_id: int) -> HttpResponseBase:
    found = get_object_or_404(member.project.findings, pk=finding_id)
    if request.method == "POST":
        services.save_finding(member, found.name, found.question)
        messages.success(request, _("The finding is saved with today’s data."))
        return redirect("finding", member.project_id, found.pk)
    if "format" in request.GET:
        return _file(request, member, found.question, found.name)
    context = {"finding": found, "form": QuestionForm(member, data=fields_of(found.question))}
    try:
        report = report_on(member, found.question)
    except SatzwerkError as error:
        return render(request, "findings/finding.html", context | {"refusal": str(error)})
    return render(
        request, "findings/finding.html", context | _answer(request, report) | _saved_state(found, report)
    )


@require_POST
@project_view(Role.MANAGER)
def delete_finding(request: HttpRequest, member: Member, finding_id: int) -> HttpResponse:
    services.delete_finding(member, get_object_or_404(member.project.findings, pk=finding_id))
    return redirect("findings", member.project_id)


def _passages(report: Report, wanted: Filter | None, of_run: bool) -> str:
    if wanted is None or not report.layer.plugin.passages or (of_run and not report.run):
        return ""
    query: dict[str, Any] = {"layer": report.layer.pk, "label": report.outcome.label, "filter": str(wanted)}
    query["source"] = report.run.key if of_run and report.run else "gold"
    return f"{reverse('passages', args=[report.layer.project_id])}?{urlencode(query)}"


def _filter_of(report: Report, places: tuple[int, ...]) -> Filter | None:
    """None where no filter can name the group."""
    axes = report.evidence.axes
    conditions = [
        axis.conditions[at] if axis.conditions else None for axis, at in zip(axes, places, strict=False)
    ]
    frame = report.sample.filter if report.sample else Filter()
    return None if None in conditions else msgspec.structs.replace(frame, meta=(*frame.meta, *conditions))


@project_view(*OVERSEERS)
def documents(request: HttpRequest, member: Member) -> HttpResponse:
    """Those behind one point: the coded ones first, and among equals those with the most."""
    form = QuestionForm(member, data=request.GET)
    if not form.is_valid():
        raise Refused(_("This question cannot be read. Ask it again under Findings."))
    report = report_on(member, form.question())
    evidence, lines, name = report.evidence, tables.lines_of(report), request.GET.get("group")
    line = lines[-1] if name is None else next((one for one in lines[:-1] if one.group.name == name), None)
    if line is None:
        raise Http404
    rows, belongs, _guess = rows_of(evidence, line.group.places)
    at = np.flatnonzero(rows if belongs is None else rows & belongs & evidence.coded)
    amounts = np.nan_to_num(np.where(evidence.coded, evidence.gold, evidence.predicted), nan=-math.inf)
    page = page_of(
        request, at[np.lexsort((-amounts[at], ~evidence.waiting[at], ~evidence.coded[at]))].tolist()
    )
    by_id = member.project.documents.only("name", "project").in_bulk(evidence.documents[list(page)].tolist())

    def cell(value: float, known: bool) -> str:
        if not known or math.isnan(value):
            return _("No value") if known else "–"
        if report.outcome.type == "any":
            return _("Yes") if value else _("No")
        return f"{value:.0f}" if report.outcome.type == "count" else shown(value, evidence.is_share)

    def row(at: int) -> dict[str, Any]:
        pk, coded, role = int(evidence.documents[at]), evidence.coded[at], evidence.roles[at]
        counts = _("Sampled") if role == SAMPLED else _("Coded outside the sample") if coded else ""
        return {
            "document": by_id.get(pk),
            "role": _("Counts for itself") if role == EARLIER else counts,
            "waiting": role == SAMPLED and not coded,
            "gold": cell(evidence.gold[at], coded),
            "model": cell(evidence.predicted[at], evidence.in_run[at]),
            "passages": _passages(report, Filter(documents=(pk,)), not coded) if amounts[at] > 0 else "",
        }

    wanted = _filter_of(report, line.group.places)
    context = {"report": report, "line": line, "page": page, "query": urlencode(fields_of(report.question))}
    context |= {
        "rows": [one for one in map(row, page) if one["document"]],
        "hidden_count": report.left_out.hidden,
    }
    context |= {
        "gold_passages": _passages(report, wanted, False),
        "run_passages": _passages(report, wanted, True),
    }
    return render(request, "findings/documents.html", context)
