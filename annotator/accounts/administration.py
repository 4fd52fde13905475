"""The administrator's pages."""

from functools import partial

from django.conf import settings
from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.accounts import services
from annotator.accounts.forms import NewAccountForm
from annotator.core.web.pages import form_for, page_of, submit
from annotator.projects.models import User


def accounts(request: HttpRequest) -> HttpResponse:
    administrator = services.require_administrator(request.user)
    form = form_for(request, NewAccountForm)
    if user := submit(form, partial(services.create_account, administrator)):
        return redirect("account", user.pk)
    query = request.GET.get("q", "").replace("\0", "").strip()
    found = User.objects.filter(username__icontains=query).order_by(Lower("username"))
    context = {
        "form": form,
        "query": query,
        "page": page_of(request, found.prefetch_related("memberships__project")),
    }
    return render(request, "accounts/accounts.html", context)


def account(request: HttpRequest, user_id: int) -> HttpResponse:
    administrator = services.require_administrator(request.user)
    person = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        administers = "administers" in request.POST
        services.set_rights(administrator, person, administers, "creates_projects" in request.POST)
        messages.success(request, _("The rights of {name} are saved.").format(name=person))
        return redirect("accounts" if administers or person != administrator else "home")
    return render(request, "accounts/account.html", {"person": person})


@require_POST
def reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    administrator = services.require_administrator(request.user)
    person = get_object_or_404(User, pk=user_id)
    path = services.reset_path(administrator, person)
    link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    return render(request, "accounts/account.html", {"person": person, "link": link})
