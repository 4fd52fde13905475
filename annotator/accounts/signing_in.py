"""Signing in with a password, and getting a new one."""

import logging
from functools import partial
from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.generic.edit import FormMixin

from annotator.accounts import reset_tokens, services
from annotator.accounts.forms import EmailForm, ForgottenForm, NewPasswordForm
from annotator.core.web.pages import form_for
from annotator.projects.models import User

logger = logging.getLogger(__name__)


def ways_to_sign_in(request: HttpRequest) -> dict[str, Any]:
    """For every template."""
    return {
        "provider": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "sends_mail": settings.SENDS_MAIL,
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }


class LabelsWithoutColons(FormMixin):
    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "label_suffix": ""}


class Login(LabelsWithoutColons, auth.LoginView):
    template_name = "projects/login.html"

    def form_valid(self, form: Any) -> HttpResponse:
        services.log(form.get_user(), "signed in from %s", self.request.META.get("REMOTE_ADDR"))
        return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        logger.warning("A sign-in from %s failed", self.request.META.get("REMOTE_ADDR"))
        return super().form_invalid(form)


def locked_out(request: HttpRequest, *_ignored: object) -> HttpResponse:
    reason = _("Too many wrong passwords. Wait {minutes} minutes, or ask an administrator for a reset link.")
    context = {"reason": reason.format(minutes=settings.AXES_COOLOFF_TIME.seconds // 60)}
    return render(request, "refused.html", context, status=429)


class ChangePassword(LabelsWithoutColons, auth.PasswordChangeView):
    template_name = "projects/password.html"
    success_url = reverse_lazy("home")
    form_class = NewPasswordForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "request": self.request}

    def form_valid(self, form: Any) -> HttpResponse:
        services.log(form.user, "changed its password")
        messages.success(self.request, _("Your password is changed."))
        return super().form_valid(form)


class Reset(LabelsWithoutColons, auth.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("login")
    token_generator = reset_tokens.Checker()

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.username)
        services.close_other_ways_in(form.user)
        services.log(form.user, "set its password through a reset link")
        messages.success(self.request, _("Your password is set. Sign in as {name}.").format(name=form.user))
        return super().form_valid(form)


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    form = form_for(request, ForgottenForm)
    if settings.SENDS_MAIL and form.is_valid():
        form.save(
            domain_override=settings.PUBLIC_URL,  # never the request's host, which its sender chooses
            subject_template_name="accounts/reset_subject.txt",
            email_template_name="accounts/reset_mail.txt",
        )
        messages.success(request, _("If an account has this address, a link is on its way."))
        return redirect("login")
    return render(request, "accounts/forgotten.html", {"form": form})


def email(request: HttpRequest) -> HttpResponse:
    user = request.user
    assert isinstance(user, User)
    form = form_for(request, partial(EmailForm, request=request), initial={"email": user.email})
    if form.is_valid():
        services.set_email(user, form.cleaned_data["email"])
        messages.success(request, _("Your mail address is saved."))
        return redirect("password")
    return render(request, "accounts/email.html", {"form": form})
