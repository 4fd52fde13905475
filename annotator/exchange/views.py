from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotator.annotation.queries import hidden_documents
from annotator.curation.worklist import visible_golds
from annotator.exchange import exporting
from annotator.exchange.files import import_files
from annotator.formats.reading import MAX_BYTES
from annotator.formats.writing import FORMATS
from annotator.pages import download
from annotator.projects.access import project_view
from annotator.projects.models import OVERSEERS, Member, Role


@project_view(Role.MANAGER)
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    files = ((file.name or "", file.read(MAX_BYTES + 1)) for file in request.FILES.getlist("files"))
    outcomes = sorted(import_files(member, files), key=lambda outcome: not outcome.error)
    failed = sum(bool(outcome.error) for outcome in outcomes)
    return render(request, "exchange/upload.html", {"outcomes": outcomes, "failed": failed})


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS])
    annotators = forms.BooleanField(required=False)
    real_names = forms.BooleanField(required=False)


@project_view(*OVERSEERS)
def export(request: HttpRequest, member: Member) -> HttpResponseBase:
    if (form := ExportForm(request.GET)).is_valid():
        chosen = FORMATS[form.cleaned_data.pop("format")]
        chunks = exporting.export(member, chosen.name, **form.cleaned_data)
        return download(chunks, member.project.name, chosen.suffix, chosen.media_type)
    context = {
        "formats": FORMATS.values(),
        "with_gold": exporting.exportable(member, annotators=False).count(),
        "with_sheets": exporting.exportable(member, annotators=True).count(),
        "not_final": visible_golds(member).filter(final=False).count(),
        "hidden_count": len(hidden_documents(member)),
    }
    return render(request, "exchange/export.html", context)
