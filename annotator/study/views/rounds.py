from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.annotation import rounds as services
from annotator.annotation.blindness import glance
from annotator.annotation.models import OPEN
from annotator.core.web.pages import form_for, number, page_of, submit
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role
from annotator.study import finishing, progress
from annotator.study.forms import ReassignForm, RoundForm
from annotator.study.opening import open_round


@project_view(Role.MANAGER)
def rounds(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "study/rounds.html", {"rounds": progress.rounds_with_progress(member.project)})


@project_view(Role.MANAGER)
def new_round(request: HttpRequest, member: Member) -> HttpResponse:
    given = {
        name: [*map(number, request.GET.getlist(name))]
        for name in ("layers", "documents")
        if name in request.GET
    }
    form = form_for(request, RoundForm, manager=member, initial=given)
    if opened := submit(form, lambda **_: open_round(member, form.plan())):
        return redirect("job" if isinstance(opened, Job) else "round", member.project_id, opened.pk)
    return render(request, "study/new_round.html", {"form": form})


@project_view(Role.MANAGER)
def dashboard(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(progress.rounds_with_progress(member.project), pk=round_id)
    sight = glance(member)
    page = page_of(request, progress.tasks_of(sight, round_))
    jobs = member.project.jobs.filter(arguments__round_id=round_.pk).reverse()
    context = {
        "round": round_,
        "people": progress.by_person(sight, round_),
        "page": page,
        "hidden_count": len(sight.hidden),
        "tasks": progress.by_document(sight, round_, list(page)),
        "jobs": [job for job in {job.title: job for job in jobs}.values() if job.state != Job.State.DONE],
        "suggesters": round_.suggestions.order_by("model").values_list("model", flat=True).distinct(),
    }
    return render(request, "study/round.html", context)


@project_view(Role.MANAGER)
def reassign(request: HttpRequest, member: Member, round_id: int, member_id: int) -> HttpResponse:
    round_ = get_object_or_404(member.project.rounds, pk=round_id)
    leaver = get_object_or_404(member.project.members, pk=member_id)
    if "withdraw" in request.POST:
        finishing.withdraw(member, round_, leaver)
        return redirect("round", member.project_id, round_.pk)
    form = form_for(
        request, ReassignForm, leaver=leaver, initial={"people": progress.still_taking_part(round_)}
    )
    if outcome := submit(form, partial(services.reassign, member, round_, leaver)):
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
        return redirect("round", member.project_id, round_.pk)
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
