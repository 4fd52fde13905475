from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.agreement.scores import against_gold
from annotator.annotation.access import own_sheet
from annotator.annotation.blindness import glance, unfinished_documents
from annotator.annotation.models import Sheet
from annotator.documents.texts import for_browser
from annotator.projects.access import member_of, project_view
from annotator.projects.layers import describe_labels
from annotator.projects.models import Member, Role
from annotator.study import feedback, practice


@project_view(Role.ANNOTATOR)
def round_feedback(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(member.project.rounds, pk=round_id, feedback_open=True)
    finished = round_.sheets.filter(member=member, state=Sheet.State.FINISHED).values_list(
        "document", flat=True
    )
    context = {
        "round": round_,
        "layers": feedback.scores(member, round_),
        "hidden_count": len(unfinished_documents(member).intersection(finished)),
    }
    if round_.is_practice:
        context["results"] = practice.results(round_, glance(member), member)
    return render(request, "study/feedback.html", context)


def after_practice(request: HttpRequest, sheet_id: int) -> HttpResponse:
    """To the feedback, unless another open sheet on the document keeps its gold hidden."""
    member = member_of(request, own_sheet(request, sheet_id).member.project_id)
    finished = feedback.sheets_with_feedback(member).filter(pk=sheet_id, round__is_practice=True)
    if glance(member).of(finished).exists():
        return redirect("sheet_feedback", sheet_id)
    return redirect("next_sheet", member.project_id)


def sheet_feedback(request: HttpRequest, sheet_id: int) -> HttpResponse:
    member = member_of(request, own_sheet(request, sheet_id).member.project_id)
    sheet = get_object_or_404(
        feedback.revealed(member, feedback.sheets_with_feedback(member).filter(pk=sheet_id))
    )
    data = {
        **for_browser(sheet.document),
        "kind": sheet.layer.kind,
        "labels": describe_labels(sheet.layer),
        "case": feedback.differences(sheet),
    }
    context = {"sheet": sheet, "document": sheet.document, "layer": sheet.layer, "data": data}
    scores = against_gold(sheet.layer, Sheet.objects.filter(pk=sheet.pk)) or {}
    return render(request, "study/sheet_feedback.html", context | {"hits": scores.get("hits")})
