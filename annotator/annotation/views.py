from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotator.annotation import pool
from annotator.annotation.access import own_sheet
from annotator.annotation.answers import answered_notes
from annotator.annotation.blindness import Sight, held_back, reveal_all, reveal_pin
from annotator.annotation.models import Sheet
from annotator.annotation.notices import mark_read, notices_for
from annotator.annotation.queries import awaiting_pass, queue_of
from annotator.annotation.state import pinned_sentences, sheet_state
from annotator.core.web.pages import number, page_of
from annotator.documents.texts import excerpt, for_browser, words_of
from annotator.kinds.marks import Marked
from annotator.projects.access import member_of, project_view
from annotator.projects.changes import changed_paragraphs
from annotator.projects.layers import describe_labels
from annotator.projects.models import Member, Role
from annotator.projects.services import confirm_guidelines


@project_view(Role.ANNOTATOR)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    done = member.sheets.filter(state=Sheet.State.FINISHED).select_related("document", "layer", "round")
    context = {
        "open_sheets": queue_of(member)[:50],
        "open_count": queue_of(member).count(),
        "page": page_of(
            request, done.exclude(held_back(member)).order_by("-round", "document__name", "layer")
        ),
        "pools": pool.pools_for(member),
        "to_pass": list(dict.fromkeys(awaiting_pass(member).values())),
        "feedback_rounds": member.project.rounds.filter(feedback_open=True, sheets__member=member).distinct(),
    }
    return render(request, "annotation/queue.html", context)


@project_view(Role.ANNOTATOR)
def next_sheet(request: HttpRequest, member: Member) -> HttpResponse:
    sheet = queue_of(member).first()
    return redirect("editor", sheet.pk) if sheet else redirect("queue", member.project_id)


@require_POST
@project_view(Role.ANNOTATOR)
def take(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    taken = pool.take(member, get_object_or_404(member.project.rounds, pk=round_id))
    if sheet := queue_of(member).filter(pk__in=[one.pk for one in taken]).first():
        return redirect("editor", sheet.pk)
    if not taken:
        messages.info(request, _("No document is left for you in this pool."))
    return redirect("queue", member.project_id)


@require_POST
def give_back(request: HttpRequest, sheet_id: int) -> HttpResponse:
    sheet = own_sheet(request, sheet_id, saving=True)
    pool.give_back(sheet.member, sheet)
    return redirect("queue", sheet.member.project_id)


@ensure_csrf_cookie
def editor(request: HttpRequest, sheet_id: int) -> HttpResponse:
    sheet = own_sheet(request, sheet_id)
    member = member_of(request, sheet.member.project_id)
    versions = member.project.guidelines
    guidelines = versions.filter(version=sheet.guidelines_version or 0).first() or versions.latest()
    last_read = versions.filter(version=member.guidelines_read, version__lt=guidelines.version).first()
    state = sheet_state(member, sheet)
    data = {
        **for_browser(sheet.document),
        "kind": sheet.layer.kind,
        "labels": describe_labels(sheet.layer),
        "sentences": sheet.pin and pinned_sentences(sheet.pin, (Marked(*mark) for mark in state["marks"])),
        "sheet": state,
        "next": reverse("next_sheet", args=[member.project_id]),
    }
    if sheet.round.is_practice:
        data["next"] = reverse("after_practice", args=[sheet.pk])
    if not member.guidelines_read:  # there is nothing to compare with yet, and they are open beside the text
        confirm_guidelines(member, guidelines.version)
    context = {
        "sheet": sheet,
        "document": sheet.document,
        "layer": sheet.layer,
        "about": Sight(member, frozenset([sheet.document_id])).meta(sheet.document).items(),
        "guidelines": guidelines,
        "changes": last_read and changed_paragraphs(last_read.text, guidelines.text),
        "data": data,
    }
    return render(request, "annotation/editor.html", context)


@require_POST
@project_view()
def guidelines_read(request: HttpRequest, member: Member) -> HttpResponse:
    confirm_guidelines(member, number(request.POST.get("version")))
    return HttpResponse()


def history(request: HttpRequest, sheet_id: int) -> HttpResponse:
    sheet = get_object_or_404(
        Sheet.objects.select_related("member", "document", "layer", "round"), pk=sheet_id
    )
    member = member_of(request, sheet.member.project_id)
    if sheet.member != member:
        if not member.oversees or not reveal_all(member, [sheet.document_id]):
            raise Http404
    elif sheet.pin_id:
        reveal_pin(member, sheet.document_id, sheet.layer)
    text = words_of(sheet.document).text
    page = page_of(request, sheet.changes.select_related("member"), 100)
    lines = [
        (
            change,
            change.start is not None and excerpt(text, change.start, min(change.end, change.start + 80), 40),
        )
        for change in page
    ]
    return render(request, "annotation/history.html", {"sheet": sheet, "page": page, "lines": lines})


@project_view()
def notices(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_of(request, notices_for(member))
    mark_read(member, list(page))
    return render(request, "annotation/notices.html", {"page": page})


def answers(request: HttpRequest, sheet_id: int) -> HttpResponse:
    sheet = own_sheet(request, sheet_id)
    member_of(request, sheet.member.project_id)
    text = words_of(sheet.document).text
    notes = [
        (note, excerpt(text, note.start, min(note.end, note.start + 400))) for note in answered_notes(sheet)
    ]
    return render(request, "annotation/answers.html", {"sheet": sheet, "notes": notes})
