from functools import partial
from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from annotator.core.web.api import not_found
from annotator.core.web.middleware import CONTENT_SECURITY_POLICY
from annotator.core.web.pages import form_for, submit
from annotator.projects.models import User
from annotator.scripting.tokens import create_token, revoke_token


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("What it is for"), max_length=200)


def tokens(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = form_for(request, TokenForm)
    # No redirect: the secret must not pass through the session or a cookie.
    if secret := submit(form, partial(create_token, user)):
        form = TokenForm(label_suffix="")
    return render(
        request, "scripting/tokens.html", {"form": form, "secret": secret, "tokens": user.tokens.all()}
    )


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    user = cast(User, request.user)
    revoke_token(user, get_object_or_404(user.tokens, pk=token_id).pk)
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


def docs(request: HttpRequest) -> HttpResponse:
    page = render(request, "scripting/docs.html")
    # Swagger UI's stylesheet embeds its icons.
    page["Content-Security-Policy"] = f"{CONTENT_SECURITY_POLICY}; img-src 'self' data:"
    return page


@csrf_exempt
@login_not_required
def unknown_route(request: HttpRequest) -> HttpResponse:
    return JsonResponse(not_found(), status=404)
