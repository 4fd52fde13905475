"""The pages on which a manager builds a coding form."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.annotation.models import OPEN, Sheet
from annotator.core.web.pages import form_for, number, submit
from annotator.kinds import stored_names
from annotator.kinds.fields.form import Form
from annotator.projects.access import project_view
from annotator.projects.coding_forms import fields_of, move_field
from annotator.projects.field_form import TYPES, FieldForm, conditions_on
from annotator.projects.layers import describe_labels
from annotator.projects.models import Layer, Member, Role
from annotator.study.coding_forms import save_field


def _layer(member: Member, layer_id: int) -> Layer:
    return get_object_or_404(member.project.layers, pk=layer_id, kind__in=stored_names(has_form=True))


@project_view(Role.MANAGER)
def coding_form(request: HttpRequest, member: Member, layer_id: int) -> HttpResponse:
    layer = _layer(member, layer_id)
    if request.method == "POST":
        field = get_object_or_404(fields_of(layer), pk=number(request.POST.get("field")))
        move_field(member, field, number(request.POST.get("position")))
        return redirect(f"{request.path}#field-{field.pk}")
    found = Form(layer.definition()).fields.values()
    conditions = {when: words for field in found for when, words in conditions_on(field).items()}
    rows = [(field, TYPES[field.spec.type], field.when and conditions[field.when]) for field in found]
    context = {"layer": layer, "rows": rows, "labels": describe_labels(layer)}
    return render(request, "kinds/fields/form.html", context)


@project_view(Role.MANAGER)
def edit_field(
    request: HttpRequest, member: Member, layer_id: int, field_id: int | None = None
) -> HttpResponse:
    layer = _layer(member, layer_id)
    field = None if field_id is None else get_object_or_404(fields_of(layer), pk=field_id)
    form = form_for(request, FieldForm, layer=layer, field=field)
    if saved := submit(form, partial(save_field, member, layer, field)):
        return redirect(f"{reverse('coding_form', args=[member.project_id, layer.pk])}#field-{saved.pk}")
    context = {
        "layer": layer,
        "edited": field,
        "form": form,
        "open_sheets": layer.sheets.filter(state__in=OPEN).count(),
        "finished_sheets": layer.sheets.filter(state=Sheet.State.FINISHED).count(),
    }
    return render(request, "kinds/fields/edit_field.html", context)
