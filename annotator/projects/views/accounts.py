"""The two ways to get an account: the first start's link, and an invitation."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from annotator.core.web.pages import form_for, submit
from annotator.projects import services
from annotator.projects.forms import AccountForm
from annotator.projects.models import User

PASSWORD_BACKEND = "annotator.accounts.sessions.Backend"


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if User.objects.exists() or not constant_time_compare(token, services.setup_token()):
        raise Http404
    form = form_for(request, AccountForm)
    if user := submit(form, lambda **_: services.create_first_account(form.save(commit=False))):
        login(request, user, PASSWORD_BACKEND)
        return redirect("home")
    return render(request, "projects/setup.html", {"form": form})


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = services.valid_invitations().filter(token=token.replace("\0", "")).first()
    if invitation is None:
        reason = _("This invitation has expired or is used up. Ask the manager for a new link.")
        return render(request, "refused.html", {"reason": reason}, status=404)
    form = form_for(request, AccountForm)
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect("project", services.accept_invitation(invitation, request.user).project_id)
    elif member := submit(form, lambda **_: services.accept_invitation(invitation, form.save(commit=False))):
        login(request, form.instance, PASSWORD_BACKEND)
        return redirect("project", member.project_id)
    return render(request, "projects/join.html", {"form": form, "invitation": invitation})
