from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.agreement.coverage import hidden_phrases
from annotator.agreement.measuring.loading import annotated_documents, pooled_sheets
from annotator.agreement.output import charts, tables
from annotator.agreement.output.presenting import Presentation
from annotator.agreement.report import MAX_TOLERANCE
from annotator.agreement.services import choose_rounds, report_for, sight_of
from annotator.agreement.statistics import inventory_of, statistics_of
from annotator.annotation.blindness import reveal
from annotator.annotation.queries import counted_sheets, latest_of_each
from annotator.core.phrases import phrase
from annotator.core.web.pages import download, number, page_of
from annotator.documents.texts import excerpt
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.jobs.models import Job
from annotator.kinds import stored_names
from annotator.kinds.tallies import Cell
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Layer, Member, Role
from segmenters.scoring.alignment import DEFAULT_TOLERANCE

CSV, SVG = "text/csv; charset=utf-8", "image/svg+xml"
PLACES_SHOWN = 20  # a document, behind a cell of a confusion table
TABS = {
    "measures": gettext_lazy("All measures"),
    "rounds": gettext_lazy("By round"),
    "pairs": gettext_lazy("By pair"),
    "confusion": gettext_lazy("Differences"),
    "documents": gettext_lazy("By document"),
    "gold": gettext_lazy("Against gold"),
}


def _chosen_layer(request: HttpRequest, layers: Any, default: Layer) -> Layer:
    return get_object_or_404(layers, pk=number(request.GET.get("layer"), default.pk))


def _tab(request: HttpRequest, tab: str, shown: Presentation) -> dict[str, Any]:
    """What a tab needs from the database."""
    layer = shown.report.layer
    if tab == "rounds":
        rounds = layer.project.rounds.filter(pk__in=layer.sheets.values("round"))
        return {"rounds": rounds.values_list("pk", "name", "set_aside")}
    if tab != "documents":
        return {}
    table = shown.by_document()
    page = page_of(request, table["lines"], 25)
    golds = layer.golds.defer("marks", "standing").filter(document__name__in=[line["title"] for line in page])
    by_name = {gold.document.name: gold for gold in golds.select_related("document")}
    return {"table": table, "page": page, "documents": [(line, by_name[line["title"]]) for line in page]}


def _rounds_file(shown: Presentation) -> str:
    assert shown.plot
    coverage = shown.report.coverage
    sizes = [
        phrase("{name}: {count}", name=name, count=point.documents)
        for name, point in zip(shown.rounds, shown.across_rounds(shown.subject), strict=True)
    ]
    covers = phrase(
        "The finished sheets of each round in {layer}, with 95% intervals. Documents compared: {sizes}.",
        layer=shown.report.layer,
        sizes=sizes,
    )
    lacking = coverage.excluded + hidden_phrases(coverage.hidden)
    foot = charts.caption([covers, *coverage.setting, *lacking], shown.plot["height"])
    return render_to_string("agreement/rounds.svg", {"shown": shown, "plot": shown.plot, "foot": foot})


@project_view(*OVERSEERS)
def report(request: HttpRequest, member: Member) -> HttpResponseBase:
    layers = member.project.layers.all()
    layer = _chosen_layer(
        request, layers, layers.filter(pk__in=counted_sheets().values("layer")).first() or layers[0]
    )
    tolerance = DEFAULT_TOLERANCE
    if layer.plugin.agreement.TAKES_TOLERANCE:
        tolerance = min(number(request.GET.get("tolerance"), tolerance), MAX_TOLERANCE)
    found = report_for(member, layer, tolerance)
    if isinstance(found, Job):
        return render(request, "jobs/job.html", {"job": found})

    name, wanted = f"{member.project} agreement {layer.name}", request.GET.get("format")
    if hidden := sight_of(member, layer).hidden:
        name += " incomplete"
    if wanted == "csv":
        return download(tables.as_csv([found]), name, ".csv", CSV)
    if wanted == "latex":
        return download(tables.as_latex([found]), name, ".tex", "application/x-tex; charset=utf-8")
    shown = Presentation(found, number(request.GET.get("label")), request.GET.get("measure", ""))
    if wanted == "svg" and shown.plot:
        return download([_rounds_file(shown)], name, ".svg", SVG)

    absent = {"confusion": not shown.confusion_tables, "gold": not found.summary.against_gold}
    tabs = {tab: title for tab, title in TABS.items() if not absent.get(tab)}
    tab = asked if (asked := request.GET.get("tab", "")) in tabs else "measures"
    context = {
        "layers": layers,
        "layer": layer,
        "coverage": found.coverage,
        "max_tolerance": MAX_TOLERANCE,
        "shown": shown,
        "tabs": tabs,
        "tab": tab,
        "tab_template": f"agreement/tabs/{tab}.html",
        "hidden_count": len(hidden),
    }
    return render(request, "agreement/report.html", context | _tab(request, tab, shown))


@require_POST
@project_view(Role.MANAGER)
def counted_rounds(request: HttpRequest, member: Member) -> HttpResponse:
    ticked = request.POST.getlist("counts")
    choose_rounds(member, {number(pk): pk in ticked for pk in request.POST.getlist("round")})
    page, layer = reverse("agreement", args=[member.project_id]), number(request.POST.get("layer"))
    return redirect(f"{page}?tab=rounds" + (f"&layer={layer}" if layer else ""))


@project_view(*OVERSEERS)
def confused(request: HttpRequest, member: Member, layer_id: int, one: int, other: int) -> HttpResponse:
    """The places behind a cell of a confusion table."""
    layer = get_object_or_404(member.project.layers, pk=layer_id)
    cell = Cell(number(request.GET.get("label")), *sorted([one, other]))
    titles = {
        category: title
        for table in layer.plugin.agreement.confusion_tables(layer.definition())
        if table.id == cell.table
        for category, title in {**table.categories, **table.besides}.items()
    }
    if not {one, other} <= titles.keys():
        raise Http404
    found = report_for(member, layer, DEFAULT_TOLERANCE)
    if isinstance(found, Job):
        return render(request, "jobs/job.html", {"job": found})
    ids: list[int] = next((known.documents for known in found.summary.confusion if known.cell == cell), [])
    page = page_of(request, ids, 20 if cell.table else 5)
    sheets = pooled_sheets(layer, sight_of(member, layer).hidden).filter(document__in=list(page))
    documents = []
    for item in annotated_documents(layer, sheets.select_related("member"), DEFAULT_TOLERANCE):
        latest = sorted(latest_of_each(item.sheets), key=lambda sheet: sheet.member_id)
        places = item.counting.behind([item.sheets[sheet] for sheet in latest], cell)
        shown = [
            {
                **excerpt(item.words.text, start, end, 60),
                "votes": [(sheet.member, version) for sheet, version in zip(latest, versions, strict=True)],
            }
            for start, end, versions in places[:PLACES_SHOWN]
        ]
        documents.append({"document": item.document, "places": shown, "count": len(places)})
    context = {
        "layer": layer,
        "subject": found.subjects[cell.table],
        "one": titles[cell.other],
        "other": titles[cell.one],
        "page": page,
        "documents": documents,
    }
    return render(request, "agreement/confused.html", context)


@project_view(*OVERSEERS)
def statistics(request: HttpRequest, member: Member) -> HttpResponseBase:
    layers = member.project.layers.filter(kind__in=stored_names(built_in=False))
    if not layers:
        return render(request, "agreement/statistics.html")
    layer, hidden = _chosen_layer(request, member.project.layers, layers[0]), reveal(member).hidden
    found = inventory_of(layer, hidden) if layer.plugin.contents else statistics_of(layer, hidden)
    name, wanted = f"{member.project} {layer.name}", request.GET.get("format")
    if hidden:
        name += " incomplete"
    if wanted == "csv":
        return download(csv_lines(found.summary_rows()), f"{name} labels", ".csv", CSV)
    if wanted == "documents":
        return download(csv_lines(found.document_rows()), f"{name} documents", ".csv", CSV)

    figure: dict[str, Any] = {}
    if labels := sorted(found.plottable, key=lambda label: label.pk != number(request.GET.get("label"))):
        figure = {"label": labels[0], "panels": charts.box_plots(found.distributions(labels[0]))}
    if wanted == "svg" and figure:
        figure["foot"] = charts.caption(found.extent.phrases, 320)
        return download([render_to_string("agreement/box_plots.svg", figure)], name, ".svg", SVG)
    context = {**figure, "layers": layers, "layer": layer, "found": found, "hidden_count": len(hidden)}
    return render(request, "agreement/statistics.html", context)
