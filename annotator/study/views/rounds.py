from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotator.annotation import handover
from annotator.annotation import rounds as services
from annotator.annotation.blindness import glance
from annotator.annotation.models import OPEN, Round
from annotator.core.web.pages import form_for, number, page_of, submit
from annotator.curation.filter_bar import filter_bar
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role
from annotator.study.opening import open_round
from annotator.study.rounds import ending, forms, progress
from annotator.study.rounds.preview import preview


def _round(member: Member, round_id: int) -> Round:
    return get_object_or_404(progress.rounds_with_progress(member.project), pk=round_id)


def _to(member: Member, result: Round | Job) -> HttpResponse:
    return redirect("job" if isinstance(result, Job) else "round", member.project_id, result.pk)


@project_view(Role.MANAGER)
def rounds(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "study/rounds.html", {"rounds": progress.rounds_with_progress(member.project)})


def _deal(request: HttpRequest, member: Member, template: str, shape: Any, **options: Any) -> HttpResponse:
    """The page's script asks for the preview whenever a field changes."""
    sight = glance(member)
    bar = filter_bar(request, sight)
    form = form_for(request, shape, sight=sight, wanted=bar.filter, **options)
    context = {"form": form, "bar": bar, "round": options.get("round_")}
    if "preview" in request.POST:
        context["preview"] = submit(form, lambda **_: preview(member, form.plan()))
        return render(request, "study/rounds/preview.html", context)
    if opened := submit(form, lambda **_: open_round(member, form.plan())):
        return _to(member, opened)
    return render(request, template, context)


@project_view(Role.MANAGER)
def new_round(request: HttpRequest, member: Member) -> HttpResponse:
    given: dict[str, Any] = {
        name: [*map(number, request.GET.getlist(name))]
        for name in ("layers", "documents")
        if name in request.GET
    }
    if name := request.GET.get("name"):
        given["name"] = name
    return _deal(request, member, "study/new_round.html", forms.RoundForm, initial=given)


@project_view(Role.MANAGER)
def add_documents(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    services.require_running(round_ := _round(member, round_id))
    return _deal(request, member, "study/rounds/add_documents.html", forms.MoreDocumentsForm, round_=round_)


@project_view(Role.MANAGER)
def dashboard(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_, sight = _round(member, round_id), glance(member)
    people, page = progress.by_person(sight, round_), page_of(request, progress.documents_of(sight, round_))
    jobs = member.project.jobs.filter(arguments__round_id=round_.pk).reverse()
    context = {
        "round": round_,
        "people": people,
        "behind": [one.member for one in people if one.words_behind],
        "page": page,
        "hidden_count": len(sight.hidden),
        "rows": progress.grid(sight, round_, list(page), people),
        "jobs": [job for job in {job.title: job for job in jobs}.values() if job.state != Job.State.DONE],
        "suggesters": round_.suggestions.order_by("model").values_list("model", flat=True).distinct(),
    }
    return render(request, "study/round.html", context)


@project_view(Role.MANAGER)
def settings(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = _round(member, round_id)
    form = form_for(request, forms.SettingsForm, initial={"name": round_.name, "deadline": round_.deadline})
    if submit(form, partial(services.change_round, member, round_)):
        return _to(member, round_)
    context = {
        "round": round_,
        "form": form,
        "unfinished": round_.sheets.filter(state__in=OPEN).count(),
    }
    return render(request, "study/rounds/settings.html", context)


@project_view(Role.MANAGER)
def add_person(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    services.require_running(round_ := _round(member, round_id))
    form = form_for(request, forms.NewcomerForm, round_=round_)
    if (count := submit(form, partial(handover.add_person, member, round_))) is None:
        return render(request, "study/rounds/add_person.html", {"round": round_, "form": form})
    text = ngettext(
        "{member} takes over {count} document from the others.",
        "{member} takes over {count} documents from the others.",
        count,
    )
    if round_.is_pool:
        text = _("{member} can now take documents from the pool.")
    messages.success(request, text.format(member=form.cleaned_data["newcomer"], count=count))
    return _to(member, round_)


@require_POST
@project_view(Role.MANAGER)
def close(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = _round(member, round_id)
    return _to(member, ending.close_round(member, round_) or round_)


@project_view(Role.MANAGER)
def delete(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_, form = _round(member, round_id), form_for(request, forms.DeletionForm)
    job = submit(form, partial(ending.delete_round, member, round_))
    if job:
        return _to(member, job)
    if form.is_valid():
        messages.success(request, _("The round “{name}” is deleted.").format(name=round_))
        return redirect("rounds", member.project_id)
    sight = glance(member)
    context = {"round": round_, "form": form, "losses": ending.losses(sight, round_)}
    return render(request, "study/rounds/delete.html", {**context, "hidden_count": len(sight.hidden)})


@project_view(Role.MANAGER)
def reassign(request: HttpRequest, member: Member, round_id: int, member_id: int) -> HttpResponse:
    round_ = get_object_or_404(member.project.rounds, pk=round_id)
    leaver = get_object_or_404(member.project.members, pk=member_id)
    if "withdraw" in request.POST:
        ending.withdraw(member, round_, leaver)
        return _to(member, round_)
    form = form_for(
        request, forms.ReassignForm, leaver=leaver, initial={"people": [*services.shares_of(round_)]}
    )
    if outcome := submit(form, partial(handover.reassign, member, round_, leaver)):
        if outcome["moved"]:
            messages.success(request, _("Sheets reassigned: {count}.").format(count=len(outcome["moved"])))
        if outcome["left"]:
            messages.error(
                request,
                _(
                    "Sheets that stay with {leaver}: {count}. Everyone you chose has those documents "
                    "already. Invite someone else, or adjudicate them without waiting."
                ).format(leaver=leaver, count=len(outcome["left"])),
            )
        return _to(member, round_)
    unfinished = round_.sheets.filter(member=leaver, state__in=OPEN).count()
    return render(
        request, "study/reassign.html", {"form": form, "round": round_, "leaver": leaver, "count": unfinished}
    )


@require_POST
@project_view(Role.MANAGER)
def set_feedback(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    services.set_feedback(
        member, get_object_or_404(member.project.rounds, pk=round_id), "open" in request.POST
    )
    return redirect("round", member.project_id, round_id)
