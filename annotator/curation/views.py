from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotator.annotation.answers import answer_note
from annotator.annotation.blindness import reveal
from annotator.core.web.pages import number, page_of
from annotator.curation import services, worklist
from annotator.curation.access import overseen
from annotator.curation.case import load_case
from annotator.curation.queries import gold_of
from annotator.curation.state import case_state
from annotator.documents.texts import for_browser
from annotator.projects.access import project_view
from annotator.projects.layers import describe_labels, sentence_layer
from annotator.projects.models import OVERSEERS, Member, Role


@project_view(*OVERSEERS)
def disputes(request: HttpRequest, member: Member) -> HttpResponse:
    sight = reveal(member)
    golds = worklist.visible_golds(sight)
    lone = dict(worklist.lone_sheets(sight).order_by().values_list("layer").annotate(Count("pk")))
    urgency = worklist.Urgency(member)
    page = page_of(request, sorted(worklist.disputed(sight).defer("document__meta"), key=urgency))
    context = {
        "page": page,
        "lines": [(gold, urgency.sureness(gold)) for gold in page],
        "is_weighed": any(map(urgency.sureness, page)),
        "lone_sheets": [(layer, lone[layer.pk]) for layer in member.project.layers.filter(pk__in=lone)],
        "final_count": golds.filter(final=True, open_disputes=0).count(),
        "waiting_count": golds.filter(ready=False).count(),
        "hidden_count": len(sight.hidden),
        "note_count": worklist.notes_for(sight).count(),
    }
    return render(request, "curation/disputes.html", context)


@require_POST
@project_view(Role.EXPERT)
def confirm_lone_sheets(request: HttpRequest, member: Member) -> HttpResponse:
    layer = get_object_or_404(member.project.layers, pk=number(request.POST.get("layer")))
    services.confirm_lone_sheets(member, layer, number(request.POST.get("count")))
    return redirect("disputes", member.project_id)


@project_view(*OVERSEERS)
def notes(request: HttpRequest, member: Member) -> HttpResponse:
    sight = reveal(member)
    if "note" in request.POST:
        note = get_object_or_404(worklist.notes_for(sight), pk=number(request.POST["note"]))
        answer_note(member, note, request.POST.get("answer", ""), request.POST.get("replaces", ""))
        return redirect(f"{request.get_full_path()}#note-{note.pk}")
    context = {
        "page": page_of(request, worklist.notes_for(sight)),
        "sentences": sentence_layer(member.project),
        "hidden_count": len(sight.hidden),
    }
    return render(request, "curation/notes.html", context)


@project_view(*OVERSEERS)
def next_case(request: HttpRequest, member: Member) -> HttpResponse:
    """From the list, its first. After a document, the next that is not just waiting for a discussion."""
    sight = reveal(member)
    disputed, urgency = worklist.disputed(sight).defer("document__meta"), worklist.Urgency(member)
    golds = disputed.filter(Q(open_disputes__gt=F("discussions")) | Q(awaits_confirmation=True))
    if left := worklist.visible_golds(sight).filter(pk=number(request.GET.get("after"))).first():
        # Past the last comes the list, or two documents that were skipped would lead to each other for ever.
        gold = min((one for one in golds if urgency(one) > urgency(left)), key=urgency, default=None)
    else:
        gold = min(golds or disputed, key=urgency, default=None)
    return (
        redirect("adjudicate", gold.document_id, gold.layer_id)
        if gold
        else redirect("disputes", member.project_id)
    )


@ensure_csrf_cookie
def adjudicate(request: HttpRequest, document_id: int, layer_id: int) -> HttpResponse:
    member, document, layer = overseen(request, document_id, layer_id)
    if request.method == "POST":
        services.adopt_pinned(member, document, layer)
        return redirect(f"{request.path}#at={number(request.POST.get('at'))}")
    case = load_case(gold_of(document, layer))
    data = {
        **for_browser(document),
        "kind": layer.kind,
        "labels": describe_labels(layer),
        "case": case_state(member, case),
        "api": reverse("api_case", args=[document.pk, layer.pk]),
    }
    context = {
        "document": document,
        "layer": layer,
        "guidelines": member.project.guidelines.latest(),
        "gold": case.gold,
        "can_adopt": member.is_expert and services.pinned_boundaries(document, layer) is not None,
        "data": data,
    }
    return render(request, "curation/adjudicate.html", context)


def history(request: HttpRequest, document_id: int, layer_id: int) -> HttpResponse:
    _, document, layer = overseen(request, document_id, layer_id)
    gold = get_object_or_404(document.golds.defer("marks", "standing"), layer=layer)
    page = page_of(request, gold.decisions.select_related("member").reverse())
    return render(request, "curation/history.html", {"document": document, "layer": layer, "page": page})


@require_POST
@project_view(Role.MANAGER)
def declare_ready(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document = get_object_or_404(member.project.documents, pk=document_id)
    layer = get_object_or_404(member.project.layers, pk=number(request.POST.get("layer")))
    services.declare_ready(member, document, layer)
    return redirect("disputes", member.project_id)
