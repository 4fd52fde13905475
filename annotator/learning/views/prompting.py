"""Writing a language model's prompt, and the administrator's list of endpoints."""

from functools import partial
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from annotator.accounts.services import require_administrator
from annotator.core.web.pages import form_for, submit
from annotator.learning.catalogue.services import may_examine
from annotator.learning.forms import setting_field
from annotator.learning.models import MAX_NAME, Endpoint
from annotator.learning.prompting import endpoints, versions
from annotator.learning.views.common import layer_in, show
from annotator.projects.access import project_view
from annotator.projects.models import Member, Role
from segmenters.llm.settings import MAX_PROMPT, SETTINGS

_TECHNICAL = {
    "window": gettext_lazy("Length of a part"),
    "max_tokens": gettext_lazy("Length of an answer"),
    "temperature": gettext_lazy("Temperature"),
}


class ConnectionForm(forms.Form):
    key = forms.CharField(
        label=gettext_lazy("Key, if the server needs one"),
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )
    parallel = forms.IntegerField(
        label=gettext_lazy("Requests at one time"), min_value=1, max_value=64, initial=4
    )
    timeout = forms.IntegerField(
        label=gettext_lazy("Seconds to wait"), min_value=1, max_value=3600, initial=300
    )


class EndpointForm(ConnectionForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=80)
    url = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=500,
        widget=forms.TextInput({"placeholder": "http://127.0.0.1:8080/v1"}),
    )
    model = forms.CharField(label=gettext_lazy("The model's name on that server"), max_length=200)
    field_order = ["name", "url", "model"]


class PromptForm(forms.Form):
    endpoint = forms.ModelChoiceField(
        Endpoint.objects.all(), label=gettext_lazy("Texts go to"), empty_label=None
    )
    name = forms.CharField(label=gettext_lazy("Name of the model"), max_length=MAX_NAME)
    prompt = forms.CharField(
        label=gettext_lazy("Prompt"), max_length=MAX_PROMPT, widget=forms.Textarea({"rows": 22})
    )
    shown = forms.RegexField(r"^\d{1,18}( \d{1,18}){0,99}$", required=False, widget=forms.HiddenInput)
    with_gold = forms.BooleanField(
        label=gettext_lazy("Try it on documents that have gold"),
        required=False,
        help_text=gettext_lazy(
            "You can then compare, but they no longer count for the scores of later versions."
        ),
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, title in _TECHNICAL.items():
            self.fields[name] = setting_field(name, SETTINGS[name])
            self.fields[name].label = title
            self.initial.setdefault(name, SETTINGS[name].default)

    def technical(self) -> list[forms.BoundField]:
        return [self[name] for name in _TECHNICAL]


@project_view(Role.MANAGER)
def write_prompt(request: HttpRequest, member: Member) -> HttpResponse:
    """It starts from the version that `from` names, else from the scheme and the guidelines."""
    layer = layer_in(request, member)
    if not layer.plugin.learning.OFFER.takes_prompts:
        raise Http404
    earlier, with_examples = versions.versions_of(layer), "examples" in request.GET
    initial: dict[str, Any] = {"name": _("Prompt {number}").format(number=len(earlier) + 1)}
    base = next((one for one in earlier if one.reference == request.GET.get("from")), None)
    documents: list[Any] = []
    if base and base.stored and may_examine(member, base):
        initial |= base.card.settings | {"endpoint": base.stored.endpoint_id}
    elif request.method != "POST":
        initial["prompt"], documents = versions.draft(member, layer, with_examples)
        initial["shown"] = " ".join(str(document.pk) for document in documents)
    form = form_for(request, PromptForm, initial=initial)

    def save(name: str, endpoint: Endpoint, shown: str, with_gold: bool, **settings: Any) -> Any:
        settings["prompt"] = settings["prompt"].replace("\r\n", "\n")
        return versions.save_and_try(
            member, layer, name, endpoint, settings, [*map(int, shown.split())], with_gold
        )

    if run := submit(form, save):
        return redirect("run", member.project_id, run.pk)
    context = {
        "form": form,
        "earlier": earlier,
        "base": base,
        "with_examples": with_examples,
        "documents": documents,
    }
    return show(request, member, layer, "prompt", has_endpoints=Endpoint.objects.exists(), **context)


@sensitive_post_parameters("key")
def endpoint_list(request: HttpRequest) -> HttpResponse:
    administrator = require_administrator(request.user)
    form = form_for(request, EndpointForm)
    if submit(form, partial(endpoints.add_endpoint, administrator)):
        return redirect("endpoints")
    rows = [(one, endpoints.has_key(one)) for one in Endpoint.objects.all()]
    return render(request, "learning/endpoints.html", {"form": form, "rows": rows})


@sensitive_post_parameters("key")
def one_endpoint(request: HttpRequest, endpoint_id: int) -> HttpResponse:
    administrator = require_administrator(request.user)
    endpoint = get_object_or_404(Endpoint, pk=endpoint_id)
    if "remove" in request.POST:
        endpoints.remove_endpoint(administrator, endpoint)
        return redirect("endpoints")
    form = form_for(
        request, ConnectionForm, initial={"parallel": endpoint.parallel, "timeout": endpoint.timeout}
    )
    if submit(form, partial(endpoints.change_endpoint, administrator, endpoint)):
        return redirect("endpoints")
    return render(request, "learning/endpoint.html", {"form": form, "endpoint": endpoint})
