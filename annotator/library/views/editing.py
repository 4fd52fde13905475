from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.annotation.blindness import glance
from annotator.core.web.languages import thousands
from annotator.core.web.pages import form_for, submit
from annotator.curation.filtering import keys_of, values_of
from annotator.documents.metadata import Meta
from annotator.library import editing
from annotator.library.forms import DocumentForm, RenameForm, TagForm, ValueForm
from annotator.library.values import TAGS
from annotator.library.views.selection import Selection
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role

EXAMPLES = 20


def _done(selection: Selection, count: int) -> HttpResponse:
    message = ngettext("Saved for {number} document.", "Saved for {number} documents.", count)
    messages.success(selection.request, message.format(number=thousands(count)))
    return selection.back()


@project_view(Role.MANAGER)
def tag(request: HttpRequest, member: Member) -> HttpResponse:
    selection, form = Selection(request, member), form_for(request, TagForm)

    def save(tag: str) -> bool:
        editing.set_tag(member, selection.confirmed(), tag, on="remove" not in request.POST)
        return True

    if submit(form, save):
        return _done(selection, len(selection.ids))
    known = values_of(selection.sight, TAGS).order_by("text").values_list("text", flat=True).distinct()[:200]
    return render(request, "library/tag.html", {"selection": selection, "form": form, "known": known})


@project_view(Role.MANAGER)
def metadata(request: HttpRequest, member: Member) -> HttpResponse:
    selection = Selection(request, member)
    form = form_for(request, ValueForm, sight=selection.sight)

    def save(values: Meta) -> bool:
        editing.set_values(member, selection.confirmed(), values)
        return True

    if submit(form, save):
        return _done(selection, len(selection.ids))
    context = {"selection": selection, "form": form, "known": keys_of(selection.sight)}
    return render(request, "library/metadata.html", context)


@project_view(Role.MANAGER)
def rename(request: HttpRequest, member: Member) -> HttpResponse:
    """Shows the new names first. They are saved once the same form comes back."""
    selection = Selection(request, member)
    form = form_for(request, RenameForm, sight=selection.sight)
    context: dict[str, object] = {"selection": selection, "form": form}

    def proceed(**asked: str) -> int | None:
        names = {document.pk: form.name_for(document) for document in selection.documents.iterator(2000)}
        if "confirm" in request.POST and request.POST.get("previewed") == repr(asked):
            return editing.rename(member, {pk: names[pk] for pk in selection.confirmed() if pk in names})
        changes = list(editing.checked_names(member, names).values())
        context.update(previewed=repr(asked), count=len(changes), examples=changes[:EXAMPLES])
        return None

    if (count := submit(form, proceed)) is not None:
        return _done(selection, count)
    return render(request, "library/rename.html", context)


@project_view(Role.MANAGER)
def document(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    found, sight = get_object_or_404(member.project.documents, pk=document_id), glance(member)
    form = form_for(request, DocumentForm, sight=sight, document=found)
    if submit(form, partial(editing.edit_document, member, found)):
        messages.success(request, _("Saved."))
        return redirect("edit_document", member.project_id, found.pk)
    context = {"document": found, "form": form, "known": keys_of(sight), "blind": found.pk in sight.hidden}
    return render(request, "library/document.html", context)
