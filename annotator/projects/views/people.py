from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotator.core.web.pages import form_for, page_of, submit
from annotator.projects import services
from annotator.projects.access import project_view
from annotator.projects.forms import InvitationForm
from annotator.projects.models import Member, Role


@project_view(Role.MANAGER)
def people(request: HttpRequest, member: Member) -> HttpResponse:
    form = form_for(request, InvitationForm)
    if submit(form, partial(services.invite, member)):
        return redirect("people", member.project_id)
    invitations = [
        (invitation, request.build_absolute_uri(reverse("join", args=[invitation.token])))
        for invitation in services.valid_invitations().filter(project=member.project)
    ]
    context = {
        "form": form,
        "invitations": invitations,
        "people": member.project.members.all(),
        "roles": Role.values,
    }
    return render(request, "projects/people.html", context)


@require_POST
@project_view(Role.MANAGER)
def set_roles(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=member_id)
    roles = [role for role in Role if role in request.POST.getlist("roles")]
    withdrawn = services.set_roles(member, person, roles)
    messages.success(request, _("The roles of {person} are saved.").format(person=person))
    if withdrawn:
        text = ngettext(
            "{count} invitation link is withdrawn, as it would give the lost role back.",
            "{count} invitation links are withdrawn, as they would give the lost role back.",
            withdrawn,
        )
        messages.warning(request, text.format(count=withdrawn))
    return redirect("home") if person == member else redirect("people", member.project_id)


@require_POST
@project_view(Role.MANAGER)
def revoke_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    services.revoke_invitation(member, get_object_or_404(member.project.invitations, pk=invitation_id))
    return redirect("people", member.project_id)


@project_view(Role.MANAGER)
def activity(request: HttpRequest, member: Member) -> HttpResponse:
    events = page_of(request, member.project.events.select_related("member"))
    return render(request, "projects/activity.html", {"page": events})
