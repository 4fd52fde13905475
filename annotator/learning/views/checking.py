"""Looking at what models say: live evaluation, the gold audit, and pasted text."""

import json
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.annotation.state import describe_units
from annotator.core.errors import Conflict
from annotator.core.web.pages import form_for, number, page_of, submit
from annotator.curation.access import overseen
from annotator.documents.texts import for_browser, words_of
from annotator.kinds.marks import Ruled
from annotator.kinds.units import Units
from annotator.learning.applying import pasting, predictions
from annotator.learning.catalogue.entries import Entry, models_of
from annotator.learning.evaluation import audit, one_document
from annotator.learning.evaluation.quoting import quoted
from annotator.learning.forms import AuditForm, PasteForm
from annotator.learning.views.common import entry_or_404, layer_in, show
from annotator.projects.access import project_view
from annotator.projects.layers import describe_labels, sentence_layer
from annotator.projects.models import OVERSEERS, Label, Layer, Member

CONFIDENCES = (99, 97, 90, 75, 50)  # percent


def compared(request: HttpRequest, layer: Layer) -> list[Entry]:
    """The one or two models that the address names, else the layer's first."""
    references = [*dict.fromkeys(filter(None, request.GET.getlist("model")))][:2]
    if entries := [entry_or_404(layer, one) for one in references] or [*models_of(layer).values()][:1]:
        return entries
    raise Conflict(_("This layer has no model yet. Train one or write rules first."))


def _describe_derived(label: Label) -> dict[str, Any]:
    return {"id": label.pk, "title": str(label), "colour": label.colour, "derived": True}


@ensure_csrf_cookie
def evaluation(request: HttpRequest, document_id: int, layer_id: int) -> HttpResponse:
    member, document, layer = overseen(request, document_id, layer_id)
    entries = compared(request, layer)
    references = [entry.reference for entry in entries]
    if request.method == "POST":
        job = predictions.request_outputs(member, document, layer, references)
        return redirect("job", member.project_id, job.pk)
    try:
        outputs = one_document.outputs_for(member, document, layer, entries)
    except Conflict as error:
        if error.code != "not_run":
            raise
        return show(request, member, layer, "not_run", document=document, entries=entries)
    pinned = outputs[0].pinned
    data = {
        **for_browser(document),
        "labels": [*describe_labels(layer), *map(_describe_derived, layer.labels.filter(derived=True))],
        "scope": pinned.scope,
        "sentences": layer.plugin.needs_sentences
        and describe_units(Units.of(words_of(document), pinned.boundaries), pinned.scope),
        "evaluation": one_document.against_gold(document, layer, entries, outputs),
        "api": reverse("api_evaluation", args=[document.pk, layer.pk], query={"model": references}),
        "gold_api": reverse("api_case", args=[document.pk, layer.pk]),
    }
    context = {"document": document, "layer": layer, "data": data, "chosen": references}
    return render(request, "learning/evaluation.html", context | {"entries": models_of(layer).values()})


def _settle(request: HttpRequest, member: Member, layer: Layer) -> None:
    document = get_object_or_404(member.project.documents, pk=number(request.POST.get("document")))
    form = AuditForm(request.POST)

    def decide(revision: int, keep: list[Ruled], correct: list[Ruled]) -> None:
        audit.settle(member, document, layer, keep or correct, revision, bool(keep))
        messages.success(request, _("Gold is confirmed.") if keep else _("Gold is corrected."))

    submit(form, decide)
    for errors in form.errors.values():
        messages.error(request, " ".join(map(str, errors)))


@project_view(*OVERSEERS)
def gold_audit(request: HttpRequest, member: Member) -> HttpResponse:
    layer = layer_in(request, member)
    if request.method == "POST":
        _settle(request, member, layer)
        return redirect(request.get_full_path())
    entries = [entry for entry in models_of(layer).values() if entry.suggests]
    if not entries:
        return show(request, member, layer, "audit")
    entry = entry_or_404(layer, request.GET.get("model", entries[0].reference))
    least = number(request.GET.get("least"), layer.plugin.learning.OFFER.audit_from)
    found = audit.audit(member, entry, least / 100)
    page = page_of(request, found.suspects, 20)
    rows = [
        {
            "suspect": one,
            "excerpt": quoted(words_of(one.document), one.objection.verdict),
            "keep": json.dumps(one.objection.keep),
            "correct": json.dumps(one.objection.correct),
        }
        for one in page
    ]
    context = {"entries": entries, "entry": entry, "least": least, "confidences": CONFIDENCES}
    return show(request, member, layer, "audit", audit=found, page=page, rows=rows, **context)


@project_view(*OVERSEERS)
def paste(request: HttpRequest, member: Member) -> HttpResponse:
    form = form_for(request, PasteForm, member=member)
    sentences = submit(form, partial(pasting.segment_pasted, member))
    layer = sentence_layer(member.project)
    return show(request, member, layer, "paste", form=form, sentences=sentences, limit=pasting.MAX_CHARACTERS)
