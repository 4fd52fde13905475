from functools import partial

from django.contrib import messages
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.core.errors import Refused
from annotator.core.web.pages import download, form_for, submit
from annotator.formats import scheme_json
from annotator.projects import layers as services
from annotator.projects.access import project_view
from annotator.projects.forms import LabelForm, LayerForm
from annotator.projects.models import Layer, Member, Role
from annotator.projects.presets import PRESETS, add_preset


def label_layer(member: Member, layer_id: int) -> Layer:
    return get_object_or_404(services.own_layers(member.project), pk=layer_id)


def page_of_labels(layer: Layer) -> str:
    if layer.plugin.has_form:
        return reverse("coding_form", args=[layer.project_id, layer.pk])
    return reverse("layers", args=[layer.project_id])


@project_view(Role.MANAGER)
def layers(request: HttpRequest, member: Member) -> HttpResponse:
    found = services.own_layers(member.project).select_related("scope__layer")
    return render(
        request,
        "projects/layers.html",
        {"presets": PRESETS, "layers": found.prefetch_related("labels__any_of")},
    )


@project_view(Role.MANAGER)
def edit_layer(request: HttpRequest, member: Member, layer_id: int | None = None) -> HttpResponse:
    layer = label_layer(member, layer_id) if layer_id is not None else None
    form = form_for(
        request, LayerForm, project=member.project, layer=layer, initial=layer and model_to_dict(layer)
    )
    if saved := submit(form, partial(services.save_layer, member, layer)):
        return redirect(page_of_labels(saved))
    return render(request, "projects/edit_layer.html", {"form": form, "layer": layer})


@require_POST
@project_view(Role.MANAGER)
def delete_layer(request: HttpRequest, member: Member, layer_id: int) -> HttpResponse:
    services.delete_layer(member, label_layer(member, layer_id))
    return redirect("layers", member.project_id)


@project_view(Role.MANAGER)
def edit_label(
    request: HttpRequest, member: Member, layer_id: int, label_id: int | None = None
) -> HttpResponse:
    layer = label_layer(member, layer_id)
    if layer.plugin.has_form:
        return redirect(page_of_labels(layer))
    if label_id is None:
        label = services.new_label(layer, request.GET.get("role", ""))
        label.derived = "derived" in request.GET
    else:
        label = get_object_or_404(layer.labels, pk=label_id)
    form = form_for(request, LabelForm, label=label, initial=model_to_dict(label))
    if submit(form, partial(services.save_label, member, label)):
        return redirect("layers", member.project_id)
    return render(request, "projects/edit_label.html", {"form": form, "label": label})


@require_POST
@project_view(Role.MANAGER)
def import_scheme(request: HttpRequest, member: Member) -> HttpResponse:
    if request.POST.get("preset") in scheme_json.PRESETS:
        if add_preset(member, request.POST["preset"]):
            messages.success(request, _("The guidelines have a new version, with a section on this preset."))
    elif file := request.FILES.get("file"):
        services.add_scheme(member, scheme_json.read(file.read(scheme_json.MAX_BYTES + 1)))
    else:
        raise Refused(_("Choose a file first."))
    messages.success(request, _("The layers and labels that were missing are added."))
    return redirect("layers", member.project_id)


@project_view(Role.MANAGER)
def export_scheme(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    content = scheme_json.write(services.scheme_of(member.project))
    return download([content], f"{member.project} layers", ".json", "application/json")
