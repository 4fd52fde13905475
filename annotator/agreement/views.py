from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from annotator.agreement import charts, tables
from annotator.agreement.confusion import NO_LABEL, cells_of
from annotator.agreement.loading import annotated_documents, counted_sheets
from annotator.agreement.presenting import Presentation
from annotator.agreement.report import MAX_TOLERANCE, measures_for
from annotator.agreement.services import report_for, sight_of
from annotator.agreement.statistics import Statistics, statistics_of
from annotator.agreement.tallies import LabelTallies
from annotator.annotation.blindness import reveal
from annotator.annotation.queries import finished_sheets, latest_of_each
from annotator.core.web.pages import download, number, page_of
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Layer, Member
from segmenters.scoring.alignment import DEFAULT_TOLERANCE
from segmenters.text.record import SENTENCES

CSV, SVG = "text/csv; charset=utf-8", "image/svg+xml"
SENTENCES_SHOWN = 20  # a document, behind a cell of the confusion matrix


def _chosen_layer(request: HttpRequest, member: Member, default: Layer | None) -> Layer:
    return get_object_or_404(
        member.project.layers, pk=number(request.GET.get("layer"), default.pk if default else 0)
    )


@project_view(*OVERSEERS)
def report(request: HttpRequest, member: Member) -> HttpResponseBase:
    layers = member.project.layers.all()
    layer = _chosen_layer(
        request, member, layers.filter(pk__in=finished_sheets().values("layer")).first() or layers[0]
    )
    tolerance = DEFAULT_TOLERANCE
    if not layer.has_labels:
        tolerance = min(number(request.GET.get("tolerance"), tolerance), MAX_TOLERANCE)
    content = report_for(member, layer, tolerance)
    if isinstance(content, Job):
        return render(request, "jobs/job.html", {"job": content})

    name, wanted = f"{member.project} agreement {layer.name}", request.GET.get("format")
    if hidden := sight_of(member, layer).hidden:
        name += " incomplete"
    if wanted == "csv":
        return download(tables.as_csv(content["rows"]), name, ".csv", CSV)
    if wanted == "latex":
        return download(tables.as_latex(content["rows"]), name, ".tex", "application/x-tex; charset=utf-8")

    label = layer.labels.filter(pk=number(request.GET.get("label"))).first()
    measure = request.GET.get("measure", "")
    pair_measure = measure if measure in measures_for(layer, for_pair=False) else "cohen_kappa"
    if pair_measure == "cohen_kappa":
        measure = "fleiss_kappa" if layer.has_labels else "strict_f1"
    shown = Presentation(layer, content, label, measure)
    plot = {"plot": shown.plot(), "measure_title": tables.TITLES[measure]}
    if wanted == "svg" and plot["plot"]:
        return download([render_to_string("agreement/rounds.svg", plot)], name, ".svg", SVG)

    page = page_of(request, shown.by_document(), 25)
    golds = layer.golds.defer("marks", "standing").filter(document__name__in=[line["title"] for line in page])
    by_name = {gold.document.name: gold for gold in golds.select_related("document")}
    context = {
        **plot,
        "layers": layers,
        "layer": layer,
        "label": label,
        "tolerance": tolerance,
        "max_tolerance": MAX_TOLERANCE,
        "measure_choices": {name: tables.TITLES[name] for name in shown.measures},
        "shown": shown,
        "overall": shown.overall(tolerance),
        "heat_map": shown.heat_map(pair_measure),
        "pair_title": tables.TITLES[pair_measure],
        "page": page,
        "documents": [(line, by_name[line["title"]]) for line in page],
        "hidden_count": len(hidden),
    }
    return render(request, "agreement/report.html", context)


@project_view(*OVERSEERS)
def confused(request: HttpRequest, member: Member, layer_id: int, one: int, other: int) -> HttpResponse:
    """The sentences behind a cell of the confusion matrix."""
    layer = get_object_or_404(member.project.layers.exclude(kind=SENTENCES), pk=layer_id)
    titles = {NO_LABEL: _("No label"), **{label.pk: str(label) for label in layer.labels.all()}}
    if not {one, other} <= titles.keys():
        raise Http404
    content = report_for(member, layer, DEFAULT_TOLERANCE)
    if isinstance(content, Job):
        return render(request, "jobs/job.html", {"job": content})
    cell = (min(one, other), max(one, other))
    ids: list[int] = next(
        (found["documents"] for found in content["confusion"] if tuple(found["labels"]) == cell), []
    )
    page = page_of(request, ids, 5)
    sheets = (
        counted_sheets(layer, sight_of(member, layer).hidden)
        .filter(document__in=list(page))
        .select_related("member")
    )
    documents = []
    for item in annotated_documents(layer, sheets, DEFAULT_TOLERANCE):
        assert isinstance(item.tallies, LabelTallies)
        latest = latest_of_each(item.readings)
        units, rated = item.tallies.rated([item.readings[sheet] for sheet in latest])
        spans = units.spans() if units else []
        sentences = [
            {
                "start": spans[at][0],
                "text": item.tallies.words.text[slice(*spans[at])],
                "votes": [
                    (s.member, sorted(titles[i] for i in ids)) for s, ids in zip(latest, ratings, strict=True)
                ],
            }
            for at, ratings in rated.items()
            if cell in cells_of(ratings)
        ]
        documents.append(
            {"document": item.document, "sentences": sentences[:SENTENCES_SHOWN], "count": len(sentences)}
        )
    context = {
        "layer": layer,
        "one": titles[one],
        "other": titles[other],
        "page": page,
        "documents": documents,
    }
    return render(request, "agreement/confused.html", context)


def _summary_rows(found: Statistics) -> Iterator[list[Any]]:
    totals = found.totals()
    yield ["layer", "of", "label", "documents", "sentences", "share_of_scope"]
    yield [found.layer.name, "corpus", None, totals["documents"], totals["sentences"], None]
    yield [found.layer.name, "scope", None, totals["documents_in_scope"], totals["in_scope"], None]
    for row in found.by_label():
        yield [found.layer.name, "label", row["label"].name, row["documents"], row["sentences"], row["share"]]


def _document_rows(found: Statistics) -> Iterator[list[Any]]:
    yield ["document", "sentences", "in_scope", *(label.name for label in found.labels)]
    for one in found.documents:
        yield [one.name, one.sentences, one.in_scope, *one.labelled.values()]


@project_view(*OVERSEERS)
def statistics(request: HttpRequest, member: Member) -> HttpResponseBase:
    layers = member.project.layers.exclude(kind=SENTENCES)
    if not layers:
        return render(request, "agreement/statistics.html")
    layer, hidden = _chosen_layer(request, member, layers[0]), reveal(member).hidden
    found = statistics_of(layer, hidden)
    # By default the label that a study collapses its others into.
    labels = sorted(
        found.labels, key=lambda label: (label.pk != number(request.GET.get("label")), not label.derived)
    )
    figure = (
        {"label": labels[0], "panels": charts.box_plots(found.distributions(labels[0]))} if labels else {}
    )
    name, wanted = f"{member.project} {layer.name}", request.GET.get("format")
    if hidden:
        name += " incomplete"
    if wanted == "csv":
        return download(csv_lines(_summary_rows(found)), f"{name} labels", ".csv", CSV)
    if wanted == "documents":
        return download(csv_lines(_document_rows(found)), f"{name} documents", ".csv", CSV)
    if wanted == "svg" and figure:
        return download([render_to_string("agreement/box_plots.svg", figure)], name, ".svg", SVG)
    context = {**figure, "layers": layers, "layer": layer, "found": found, "hidden_count": len(hidden)}
    return render(request, "agreement/statistics.html", context)
