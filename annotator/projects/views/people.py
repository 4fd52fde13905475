from functools import partial

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from annotator.core.web.pages import form_for, page_of, submit
from annotator.projects import services
from annotator.projects.access import project_view
from annotator.projects.forms import InvitationForm
from annotator.projects.models import Member, Role
from segmenters.errors import SatzwerkError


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
        "people": member.project.members.annotate(
            finished=Count("sheets", filter=Q(sheets__state="finished")),
            total=Count("sheets", filter=~Q(sheets__state="withdrawn")),
        ).order_by("name"),
        "roles": Role.values,
    }
    return render(request, "projects/people.html", context)


@require_POST
@project_view(Role.MANAGER)
def set_roles(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.members, pk=member_id)
    roles = [role for role in Role if role in request.POST.getlist("roles")]
    by_script = "HX-Request" in request.headers
    try:
        withdrawn = services.set_roles(member, person, roles)
    except SatzwerkError as error:
        if not by_script:
            raise
        messages.error(request, str(error))
        return HttpResponseClientRefresh()
    if by_script and not withdrawn and person != member:
        return HttpResponse(status=204)
    messages.success(request, _("The roles of {person} are saved.").format(person=person))
    if withdrawn:
        text = ngettext(
            "{count} invitation link is withdrawn, as it would give the lost role back.",
            "{count} invitation links are withdrawn, as they would give the lost role back.",
            withdrawn,
        )
        messages.warning(request, text.format(count=withdrawn))
    address = reverse("people", args=[member.project_id])
    if person == member and Role.MANAGER not in roles:
        address = reverse("home")
    return HttpResponseClientRedirect(address) if by_script else redirect(address)


@require_POST
@project_view(Role.MANAGER)
def revoke_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    services.revoke_invitation(member, get_object_or_404(member.project.invitations, pk=invitation_id))
    return redirect("people", member.project_id)


@project_view(Role.MANAGER)
def activity(request: HttpRequest, member: Member) -> HttpResponse:
    events = page_of(request, member.project.events.select_related("member"))
    return render(request, "projects/activity.html", {"page": events})
