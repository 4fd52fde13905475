from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.annotation.blindness import Sight, glance
from annotator.core.id_sets import among
from annotator.core.web.pages import download, form_for, number, page_of, submit
from annotator.curation.filter_bar import filter_bar
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.findings.estimates.coding import settled
from annotator.findings.models import Sample
from annotator.findings.samples import services
from annotator.findings.samples.describing import description_of, frame_rows, method_of, stratum_title
from annotator.findings.samples.design import size_for
from annotator.findings.samples.forms import ExtensionForm, SampleForm
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role


@project_view(*OVERSEERS)
def samples(request: HttpRequest, member: Member) -> HttpResponse:
    rows = [(one, method_of(one)) for one in member.project.samples.defer("strata", "earlier")]
    return render(request, "findings/samples.html", {"samples": rows})


@project_view(Role.MANAGER)
def new_sample(request: HttpRequest, member: Member) -> HttpResponse:
    sight = glance(member)
    bar = filter_bar(request, sight)
    available = sight.of(matching(sight, bar.filter), "pk").count()
    form = form_for(request, SampleForm, sight=sight, available=available)

    def draw(name: str, size: int, seed: int, **_others: object) -> Sample:
        return services.draw_sample(member, name, size, seed, bar.filter, form.design())

    if drawn := submit(form, draw):
        return redirect("one_sample", member.project_id, drawn.pk)
    context = {"form": form, "bar": bar, "available": available, "hidden_count": len(sight.hidden)}
    context |= {"for_five": size_for(0.05, available), "for_ten": size_for(0.1, available)}
    return render(request, "findings/new_sample.html", context)


def _round_address(sample: Sample, **query: object) -> str:
    name = sample.name if len(sample.draws) == 1 else f"{sample.name[:190]} ({len(sample.draws)})"
    query |= {"filter": str(Filter(sample=sample.pk)), "name": name}
    return f"{reverse('new_round', args=[sample.project_id])}?{urlencode(query)}"  # type: ignore[arg-type]


def _progress(sight: Sight, sample: Sample, drawn: set[int]) -> list[dict[str, object]]:
    rows = []
    for layer in sample.project.layers.select_related("scope__layer"):
        coded = len(drawn & settled(sight, layer))
        address = _round_address(sample, layers=layer.pk)
        rows.append({"layer": layer, "coded": coded, "waiting": len(drawn) - coded, "deal": address})
    return rows


@project_view(*OVERSEERS)
def sample(request: HttpRequest, member: Member, sample_id: int) -> HttpResponseBase:
    found, sight = get_object_or_404(member.project.samples, pk=sample_id), glance(member)
    if request.method == "POST":
        member.require(Role.MANAGER)
    elif request.GET.get("format") == "csv":
        rows = [("document", "stratum", "chance", "drawn"), *(row[1:] for row in frame_rows(sight, found))]
        return download(csv_lines(rows), found.name, ".csv", "text/csv; charset=utf-8")
    initial = {"size_before": len(found.documents), "more": number(request.GET.get("more")) or None}
    form = form_for(request, ExtensionForm, initial=initial)
    if submit(form, partial(services.extend_sample, member, found)):
        messages.success(request, _("The sample is extended. Deal its new documents in a further round."))
        return redirect("one_sample", member.project_id, found.pk)
    documents = sight.documents.filter(pk__in=among(found.documents))
    drawn, page = set(documents.values_list("pk", flat=True)), page_of(request, documents.only("name"))
    stratum_of = {pk: one for one in found.strata for pk in one.documents[: one.drawn]}
    hidden = len(sight.hidden.intersection(found.documents))
    context = {
        "sample": found,
        "description": description_of(found),
        "strata": [(stratum_title(found, one), one) for one in found.strata],
        "progress": _progress(sight, found, drawn),
        "page": page,
        "documents": [(one, stratum_title(found, stratum_of[one.pk]), stratum_of[one.pk]) for one in page],
        "hidden_count": hidden,
        "deleted": len(found.documents) - len(drawn) - hidden,
        "newcomers": len(services.newcomers(sight, found)),
        "form": form,
    }
    return render(request, "findings/sample.html", context)


@require_POST
@project_view(Role.MANAGER)
def delete_sample(request: HttpRequest, member: Member, sample_id: int) -> HttpResponse:
    services.delete_sample(member, get_object_or_404(member.project.samples, pk=sample_id))
    return redirect("samples", member.project_id)
