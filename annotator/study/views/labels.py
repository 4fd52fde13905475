from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotator.core.web.pages import number
from annotator.projects.access import project_view
from annotator.projects.models import Label, Member, Role
from annotator.projects.views.layers import page_of_labels
from annotator.study import labels


@project_view(Role.MANAGER)
def remove_label(request: HttpRequest, member: Member, label_id: int) -> HttpResponse:
    label = get_object_or_404(Label, pk=label_id, layer__project=member.project)
    others = label.layer.labels.filter(derived=False, role=label.role, parent=label.parent).exclude(
        pk=label.pk
    )
    has_form = label.layer.plugin.has_form
    if request.method == "POST":
        chosen = request.POST.get("into")
        labels.remove_label(
            member, label, None if chosen == "none" else get_object_or_404(others, pk=number(chosen))
        )
        done = _("The label {label} is removed.") if chosen == "none" else _("The label {label} is merged.")
        if has_form:
            done = _("“{label}” is removed.") if chosen == "none" else _("“{label}” is merged.")
        messages.success(request, done.format(label=label))
        return redirect(page_of_labels(label.layer))
    return render(
        request,
        [f"kinds/{label.layer.plugin.name}/remove_label.html", "study/remove_label.html"],
        {"label": label, "others": others, "impact": labels.impact_of(label)},
    )
