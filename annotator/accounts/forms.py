import hashlib
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordResetForm, UsernameField
from django.core.cache import cache
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import User

SECONDS_BETWEEN_MAILS = 300
MAIL_INPUT = forms.TextInput({"inputmode": "email", "autocomplete": "email"})


class NewAccountForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150, validators=[User.username_validator])


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("Mail address"), max_length=254, required=False, widget=MAIL_INPUT)
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )


class ForgottenForm(PasswordResetForm):
    email = forms.EmailField(label=_("Mail address"), max_length=254, widget=MAIL_INPUT)

    def get_users(self, email: str) -> Iterator[Any]:
        """Nobody, if a mail has just gone out: the form must not serve to flood an inbox."""
        key = hashlib.sha256(email.lower().encode()).hexdigest()
        if cache.add(f"reset-mail:{key}", True, SECONDS_BETWEEN_MAILS):
            yield from super().get_users(email)
