"""What the pages about models share."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.annotation.blindness import glance
from annotator.core.web.pages import number
from annotator.kinds.outputs import RULES
from annotator.learning.catalogue.entries import Entry, methods_of, models_of
from annotator.projects.layers import sentence_layer
from annotator.projects.models import Layer, Member


def layer_in(request: HttpRequest, member: Member) -> Layer:
    """The layer that the address names, else that of the sentences."""
    layer = sentence_layer(member.project)
    if "layer" in request.GET:
        layer = get_object_or_404(member.project.layers, pk=number(request.GET["layer"]))
    return layer


def entry_or_404(layer: Layer, reference: str) -> Entry:
    if entry := models_of(layer).get(reference):
        return entry
    raise Http404


def to_leaderboard(layer: Layer) -> HttpResponse:
    return redirect(reverse("models", args=[layer.project_id], query={"layer": layer.pk}))


def show(request: HttpRequest, member: Member, layer: Layer, name: str, **context: Any) -> HttpResponse:
    shared = {
        "layer": layer,
        "layers": member.project.layers.all(),
        "offer": layer.plugin.learning.OFFER,
        "has_rules": RULES in methods_of(layer),
        "labels": layer.labels.filter(role=layer.plugin.learning.OFFER.part_role),
        "hidden_count": len(glance(member).hidden),
    }
    return render(request, f"learning/{name}.html", shared | context)
