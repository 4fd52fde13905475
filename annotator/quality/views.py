from collections.abc import Iterable
from functools import partial

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.annotation.blindness import reveal, reveal_document
from annotator.annotation.models import Exclusion, Sheet
from annotator.core.web.pages import download, form_for, number, page_of, submit
from annotator.formats.tables.spreadsheet import csv_lines
from annotator.jobs.models import Job
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role
from annotator.quality import excluding
from annotator.quality.forms import ExclusionForm, PracticeForm, SendBackForm
from annotator.quality.hours import Hours, hours_by_month
from annotator.quality.practice_rounds import open_practice
from annotator.quality.report import reports_for
from annotator.quality.sending_back import cannot_go_back, send_back
from annotator.study import practice


@project_view(Role.MANAGER)
def annotators(request: HttpRequest, member: Member) -> HttpResponse:
    hidden = reveal(member).hidden
    reports = list(reports_for(member, hidden))
    exclusions = Exclusion.objects.filter(member__project=member.project).select_related("member")
    context = {
        "reports": reports,
        "warned": [row for one in reports for row in one.rows if row.profile.concerns and not row.exclusion],
        "exclusions": exclusions.annotate(count=Count("sheets")),
        "practice_rounds": member.project.rounds.filter(is_practice=True),
        "hidden_count": len(hidden),
    }
    return render(request, "quality/annotators.html", context)


@project_view(Role.MANAGER)
def hours(request: HttpRequest, member: Member) -> HttpResponseBase:
    lines = csv_lines([Hours._fields, *hours_by_month(member)])
    # The BOM tells a spreadsheet how to read the umlauts in people's names.
    return download(["\ufeff", *lines], f"{member.project} hours", ".csv", "text/csv; charset=utf-8")


def _tell(request: HttpRequest, outcome: excluding.Outcome) -> None:
    counts: Iterable[tuple[int, str]] = [
        (outcome.excluded, _("Finished sheets excluded: {count}.")),
        (outcome.withdrawn, _("Unfinished sheets withdrawn: {count}.")),
        (outcome.dealt, _("Sheets dealt again: {count}.")),
        (outcome.recalled, _("Documents whose gold went back to the experts: {count}.")),
    ]
    said = [text.format(count=count) for count, text in counts if count]
    messages.success(request, " ".join(said) or _("Excluded."))
    if outcome.not_dealt:
        text = _(
            "Sheets that could not be dealt again: {count}. Their round is imported or closed, or all its "
            "annotators have those documents already. Open a new round on them."
        )
        messages.warning(request, text.format(count=outcome.not_dealt))


@project_view(Role.MANAGER)
def annotator(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=member_id)
    form = form_for(request, ExclusionForm)
    if outcome := submit(form, partial(excluding.exclude_person, member, person)):
        _tell(request, outcome)
        return redirect("annotators", member.project_id)
    sight = reveal(member)
    rows = [
        (one, row) for one in reports_for(member, sight.hidden) for row in one.rows if row.person == person
    ]
    standings = {pk: one for _report, row in rows for pk, one in row.profile.by_sheet.items()}
    shown_by = {pk for _report, row in rows for one in row.profile.concerns for pk in one.sheets}
    sheets = sight.of(person.sheets.exclude(state=Sheet.State.WAITING)).select_related(
        "document", "layer", "round"
    )
    page = page_of(request, sheets.annotate(minutes=Sum("work_times__seconds") / 60).order_by("-pk"))
    context = {
        "person": person,
        "rows": rows,
        "page": page,
        "sheets": [(one, standings.get(one.pk), one.pk in shown_by) for one in page],
        "exclusion": person.exclusions.filter(whole_person=True).first(),
        "hours": [one for one in hours_by_month(member) if one.annotator == person.name],
        "form": form,
        "hidden_count": len(sight.hidden),
    }
    return render(request, "quality/annotator.html", context)


@require_POST
@project_view(Role.MANAGER)
def reinstate(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=member_id)
    if exclusion := person.exclusions.filter(pk=number(request.POST.get("exclusion"))).first():
        excluding.take_back(member, exclusion)
        messages.success(request, _("The exclusion is taken back."))
    return redirect("annotator", member.project_id, person.pk)


@project_view(Role.MANAGER)
def sheet(request: HttpRequest, member: Member, sheet_id: int) -> HttpResponse:
    found = get_object_or_404(Sheet, pk=sheet_id, round__project=member.project)
    reveal_document(member, found.document)
    back = redirect("annotator", member.project_id, found.member_id)
    sending = form_for(request, SendBackForm) if "message" in request.POST else SendBackForm(label_suffix="")
    form = form_for(request, ExclusionForm) if "reason" in request.POST else ExclusionForm(label_suffix="")
    if (recalled := submit(sending, partial(send_back, member, found))) is not None:
        gold = [_("Gold rested on it, and will go to an expert.")] if recalled else []
        messages.success(request, " ".join([_("The sheet is sent back."), *gold]))
        return back
    if outcome := submit(form, partial(excluding.exclude_sheet, member, found)):
        _tell(request, outcome)
        return back
    context = {"sheet": found, "sending": sending, "form": form, "cannot_go_back": cannot_go_back(found)}
    return render(request, "quality/sheet.html", context)


@project_view(Role.MANAGER)
def new_practice(request: HttpRequest, member: Member) -> HttpResponse:
    form = form_for(request, PracticeForm, manager=member)
    if opened := submit(form, partial(open_practice, member)):
        return redirect(
            "job" if isinstance(opened, Job) else "practice_results", member.project_id, opened.pk
        )
    return render(request, "quality/new_practice.html", {"form": form})


@project_view(Role.MANAGER)
def practice_results(request: HttpRequest, member: Member, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(member.project.rounds, pk=round_id, is_practice=True)
    if request.method == "POST":
        person = get_object_or_404(member.project.members, pk=number(request.POST.get("admit")))
        practice.admit(member, round_, person)
        return redirect(request.path)
    sight = reveal(member, round_.sheets.values_list("document", flat=True))
    context = {"round": round_, "results": practice.results(round_, sight), "hidden_count": len(sight.hidden)}
    return render(request, "quality/practice.html", context)
