"""What the pages about models share."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.annotation.blindness import glance
from annotator.core.web.pages import number
from annotator.learning.catalogue import entries as catalogue
from annotator.learning.catalogue.entries import Entry
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer, Member


def layer_in(request: HttpRequest, member: Member, labels_only: bool = False) -> Layer:
    """The layer that the address names, else that of the sentences."""
    layer = sentence_layer(member.project)
    if "layer" in request.GET:
        layer = get_object_or_404(member.project.layers, pk=number(request.GET["layer"]))
    if labels_only and not layer.has_labels:
        raise Http404
    return layer


def entry_or_404(layer: Layer, reference: str) -> Entry:
    if entry := catalogue.all_entries(layer).get(reference):
        return entry
    raise Http404


def to_leaderboard(layer: Layer) -> HttpResponse:
    return redirect(reverse("models", args=[layer.project_id], query={"layer": layer.pk}))


def show(request: HttpRequest, member: Member, layer: Layer, name: str, **context: Any) -> HttpResponse:
    shared = {
        "layer": layer,
        "layers": member.project.layers.all(),
        "hidden_count": len(glance(member).hidden),
    }
    return render(request, f"learning/{name}.html", shared | context)
