import hashlib
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import PasswordChangeForm, PasswordResetForm, UsernameField
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import User

SECONDS_BETWEEN_MAILS = 300
MAIL_INPUT = forms.TextInput({"inputmode": "email", "autocomplete": "email"})


class NewAccountForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150, validators=[User.username_validator])


class AsksForPassword(forms.Form):
    """A wrong password counts as at the sign-in, or an open browser would allow guesses without end."""

    def __init__(self, *args: Any, request: HttpRequest, **options: Any) -> None:
        super().__init__(*args, **options)
        self.request = request

    def own_password(self, field: str) -> str:
        password = self.cleaned_data[field]
        if not authenticate(self.request, username=self.request.user.get_username(), password=password):
            raise forms.ValidationError(_("That is not your password."))
        return password


class NewPasswordForm(AsksForPassword, PasswordChangeForm):
    def clean_old_password(self) -> str:
        return self.own_password("old_password")


class EmailForm(AsksForPassword):
    """Without the password, a minute at someone's browser would have their reset links sent elsewhere."""

    email = forms.EmailField(label=_("Mail address"), max_length=254, required=False, widget=MAIL_INPUT)
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def clean_password(self) -> str:
        return self.own_password("password")


class ForgottenForm(PasswordResetForm):
    email = forms.EmailField(label=_("Mail address"), max_length=254, widget=MAIL_INPUT)

    def get_users(self, email: str) -> Iterator[Any]:
        """Nobody, if a mail has just gone out: the form must not serve to flood an inbox."""
        key = hashlib.sha256(email.lower().encode()).hexdigest()
        if cache.add(f"reset-mail:{key}", True, SECONDS_BETWEEN_MAILS):
            yield from super().get_users(email)
