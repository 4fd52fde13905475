"""What the bar's controls ask for. Each leads back to the page that holds the bar."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotator.annotation.blindness import glance
from annotator.core.errors import Refused
from annotator.core.web.pages import number
from annotator.curation.filter_bar.bar import address_with
from annotator.curation.filter_bar.forms import MetadataForm, StateForm, WordsForm
from annotator.documents import saved_filters
from annotator.documents.filters import Filter
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member


def _page(member: Member, sent: QueryDict) -> str:
    page = sent.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return page if is_ours and page.startswith("/") else reverse("documents", args=[member.project_id])


@require_GET
@project_view(*OVERSEERS)
def condition(request: HttpRequest, member: Member) -> HttpResponse:
    """The form for the condition `on` a key or a layer. Sent with `set`, the page under the new filter."""
    wanted, page = Filter.from_json(request.GET.get("filter", "")), _page(member, request.GET)
    subject, _colon, name = request.GET.get("on", "").replace("\0", "").partition(":")
    options = {"data": request.GET if "set" in request.GET else None, "auto_id": "filter_%s"}
    options["label_suffix"] = ""
    form: WordsForm | StateForm | MetadataForm
    if subject == "layer":
        form = StateForm(get_object_or_404(member.project.layers, pk=number(name)), wanted, **options)
    elif subject == "meta":
        form = MetadataForm(glance(member), name, wanted, **options)
    elif subject == "words":
        form = WordsForm(wanted, data=request.GET)
        return redirect(address_with(page, form.filter() if form.is_valid() else wanted))
    else:
        return HttpResponse()
    if form.is_valid():
        try:
            address = address_with(page, form.filter())
        except Refused as error:
            form.add_error(None, str(error))
        else:
            return (
                HttpResponseClientRedirect(address) if "HX-Request" in request.headers else redirect(address)
            )
    return render(request, "filter/condition.html", {"form": form, "filter": wanted, "next": page})


@require_POST
@project_view(*OVERSEERS)
def save(request: HttpRequest, member: Member) -> HttpResponse:
    wanted = Filter.from_json(request.POST.get("filter", ""))
    address = address_with(_page(member, request.POST), wanted)
    if "forget" in request.POST:
        saved_filters.forget_filter(member, number(request.POST["forget"]))
    else:
        saved_filters.save_filter(member, request.POST.get("name", ""), wanted)
    return redirect(address)
