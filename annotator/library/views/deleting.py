from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.annotation.models import Sheet
from annotator.core.web.pages import number, page_of
from annotator.curation.models import Gold
from annotator.library import duplicates as copies
from annotator.library.actions import links_for
from annotator.library.bin import services as binning
from annotator.library.views.selection import NAMES_SHOWN, Selection
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role


@project_view(Role.MANAGER)
def delete(request: HttpRequest, member: Member) -> HttpResponse:
    selection = Selection(request, member)
    if request.method == "POST":
        if job := binning.delete_documents(member, selection.confirmed()):
            return redirect("job", member.project_id, job.pk)
        messages.success(request, _("The documents are in the bin, from which you can restore them."))
        return redirect("bin", member.project_id)
    context = {"selection": selection, "loss": binning.loss_of(selection.sight, selection.ids)}
    return render(request, "library/delete.html", context)


@project_view(Role.MANAGER)
def the_bin(request: HttpRequest, member: Member) -> HttpResponse:
    if "restore" in request.POST:
        if job := binning.restore_documents(member, number(request.POST["restore"])):
            return redirect("job", member.project_id, job.pk)
        messages.success(request, _("The documents are back, with all the work on them."))
        return redirect("documents", member.project_id)
    if "for_good" in request.POST:
        binning.delete_for_good(member, number(request.POST["for_good"]))
        return redirect("bin", member.project_id)
    deletions = member.project.deletions.select_related("member").annotate(
        size=Sum("batches__count", default=0)
    )
    page = page_of(request, deletions.order_by("-id"), 20)
    names = [one.batches.values_list("names", flat=True).first() or [] for one in page]
    rows = [(one, some[:NAMES_SHOWN]) for one, some in zip(page, names, strict=True)]
    return render(request, "library/bin.html", {"page": page, "rows": rows})


@project_view(Role.MANAGER)
def duplicates(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        return redirect("job", member.project_id, copies.request_search(member).pk)
    search = copies.last_search(member.project)
    page = page_of(request, copies.all_copies(member.project, search))
    documents = member.project.documents.defer("meta").in_bulk({pk for copy in page for pk in copy[:2]})
    golds = Gold.objects.filter(document__in=documents).values_list("document", flat=True)
    sheets = Sheet.objects.filter(document__in=documents).values_list("document", flat=True)
    context = {
        "page": page,
        "search": search,
        "rows": [
            ([documents[copy.document], documents[copy.original]], copy.share)
            for copy in page
            if documents.keys() >= set(copy[:2])
        ],
        "worked_on": {*golds, *sheets} | glance(member).hidden,
        "links": [link for link in links_for(member) if link.route in ("tag_documents", "delete_documents")],
    }
    return render(request, "library/duplicates.html", context)
