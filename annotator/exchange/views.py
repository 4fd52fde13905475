from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotator.annotation.blindness import glance
from annotator.core.web.pages import form_for, number, page_of, submit
from annotator.curation.filter_bar import filter_bar
from annotator.curation.filtering import matching
from annotator.curation.worklist import visible_golds
from annotator.exchange.exports import downloads
from annotator.exchange.exports import records as exporting
from annotator.exchange.forms import ExportForm, ReadingForm, ReleaseForm
from annotator.exchange.imports import uploads
from annotator.exchange.models import Upload
from annotator.exchange.releases import changes as release_changes
from annotator.exchange.releases import services as releasing
from annotator.formats.writing import FORMATS, ExportFormat
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Project, Role


@project_view(Role.MANAGER)
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        received = uploads.receive(member, request.FILES.getlist("files"))
        uploads.examine(member, received, {})
        return redirect("upload_report", member.project_id, received.pk)
    uploads.remove_expired()
    context = {
        "waiting": member.uploads.exclude(state=Upload.State.IMPORTED).defer("report", "tables"),
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "exchange/upload.html", context)


@project_view(Role.MANAGER)
def upload_report(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    found = get_object_or_404(member.uploads, pk=upload_id)
    form = form_for(request, ReadingForm, upload=found)
    if "discard" in request.POST:
        uploads.discard(member, found)
        return redirect("upload", member.project_id)

    def proceed(**_: object) -> bool:
        seen = found.state == Upload.State.READ and not form.has_changed()
        if found.state == Upload.State.CONFIRMED or (seen and "confirm" in request.POST):
            uploads.confirm(member, found)
        else:  # nothing is imported with settings whose outcome the manager has not seen
            uploads.examine(member, found, form.options(), form.columns())
        return True

    if submit(form, proceed):
        return redirect(request.path)
    if found.job and found.job.active:
        return redirect("job", member.project_id, found.job.pk)
    report = sorted(found.report, key=lambda line: (not line["error"], not line["warnings"]))
    sound = [line for line in report if not line["error"]]
    context = {
        "upload": found,
        "form": form,
        "page": page_of(request, report),
        "failed": len(report) - len(sound),
        "documents": sum(line.get("documents", 0) for line in sound),
    }
    template = "imported" if found.state == Upload.State.IMPORTED else "understood"
    return render(request, f"exchange/{template}.html", context)


def _by_purpose(project: Project) -> list[tuple[str, list[ExportFormat]]]:
    """Without the formats that would hold nothing of this project."""
    kinds = [layer.plugin for layer in project.layers.all()]
    tables = ["documents", "documents-xlsx", "documents-codebook"] * any(not kind.built_in for kind in kinds)
    stretches = ["iob", "brat"] * any(kind.passages for kind in kinds)
    purposes = {
        _("To archive"): ["jsonl"],
        _("For statistics"): [*tables, "csv", "xlsx"],
        _("For training a model, or another tool"): ["text", "conllu", *stretches, "xmi", "thesis"],
    }
    return [(purpose, [FORMATS[name] for name in names]) for purpose, names in purposes.items()]


@project_view(*OVERSEERS)
def export(request: HttpRequest, member: Member) -> HttpResponseBase:
    sight = glance(member)
    bar = filter_bar(request, sight)
    if (form := ExportForm(request.GET)).is_valid():
        warn = partial(messages.warning, request)
        return downloads.export(member, **form.cleaned_data, warn=warn, wanted=bar.filter)
    chosen = matching(sight, bar.filter).values("pk")
    context = {
        "bar": bar,
        "purposes": _by_purpose(member.project),
        "documents": sight.of(chosen, "pk").count(),
        "with_gold": exporting.exportable(sight, annotators=False).filter(pk__in=chosen).count(),
        "with_sheets": exporting.exportable(sight, annotators=True).filter(pk__in=chosen).count(),
        "not_final": visible_golds(sight).filter(final=False, document__in=chosen).count(),
        "hidden_count": len(sight.hidden),
    }
    return render(request, "exchange/export.html", context)


@project_view(*OVERSEERS)
def releases(request: HttpRequest, member: Member) -> HttpResponse:
    form = form_for(request, ReleaseForm)
    if job := submit(form, partial(releasing.request_release, member)):
        return redirect("job", member.project_id, job.pk)
    sight = glance(member)
    context = {
        "form": form,
        "releases": list(member.project.releases.all()),
        "with_gold": exporting.exportable(sight, annotators=False).count(),
        "not_final": visible_golds(sight).filter(final=False).count(),
    }
    return render(request, "exchange/releases.html", context)


@project_view(*OVERSEERS)
def release(request: HttpRequest, member: Member, release_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.releases, pk=release_id)
    return render(
        request, "exchange/release.html", {"release": found, "card": releasing.card_of(member, found)}
    )


@project_view(*OVERSEERS)
def download_release(request: HttpRequest, member: Member, release_id: int) -> HttpResponseBase:
    return downloads.release(member, get_object_or_404(member.project.releases, pk=release_id))


@project_view(*OVERSEERS)
def compare_releases(request: HttpRequest, member: Member) -> HttpResponse:
    old, new = (
        get_object_or_404(member.project.releases, pk=number(request.GET.get(key))) for key in ("old", "new")
    )
    changes = release_changes.compare(member, old, new)
    context = {"old": old, "new": new, "changes": changes, "page": page_of(request, changes.gold)}
    return render(request, "exchange/release_changes.html", context)
