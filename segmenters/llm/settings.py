"""The method's description. It stands in no table of methods, since it needs an endpoint to be of use."""

from urllib.parse import urlsplit

from segmenters.errors import SatzwerkError
from segmenters.method import Method, Setting
from segmenters.translation import gettext as _
from segmenters.translation import gettext_lazy

LLM = "llm"
KEY_VARIABLE = "SATZWERK_LLM_KEY"
MAX_PROMPT = 100_000
# Where texts go and answers are kept is said by whoever runs a model, and never by its folder.
LOCAL_SETTINGS = ("url", "cache")


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if url and (not fits or parts.username is not None or parts.query or parts.fragment):
        raise SatzwerkError(
            _("Write the endpoint like http://127.0.0.1:8080/v1, with no key or password in the address.")
        )


def _check_prompt(prompt: str) -> None:
    if len(prompt) > MAX_PROMPT:
        raise SatzwerkError(_("A prompt may have {limit} characters at most.").format(limit=MAX_PROMPT))


SETTINGS = {
    "url": Setting(
        "", gettext_lazy("The endpoint, which usually ends in /v1."), checked_by=f"{__name__}:check_url"
    ),
    "model": Setting("", gettext_lazy("The model's name on that server.")),
    "prompt": Setting(
        "",
        gettext_lazy("Replaces the prompt that is built from the scheme."),
        checked_by=f"{__name__}:_check_prompt",
    ),
    "guidelines": Setting("", gettext_lazy("Added to the prompt that is built from the scheme.")),
    "examples": Setting(2, gettext_lazy("Examples from gold for each label or answer."), low=0, high=20),
    "window": Setting(
        5000, gettext_lazy("Characters of a document in one request."), low=200, high=2_000_000
    ),
    "max_tokens": Setting(
        2000, gettext_lazy("Tokens of one answer, at most. 0 leaves it to the server."), low=0
    ),
    "temperature": Setting(0.0, gettext_lazy("At 0, it takes the likeliest answer."), low=0, high=2),
    "cache": Setting("", gettext_lazy("A folder that keeps the answers."), is_path=True),
    "parallel": Setting(4, gettext_lazy("Requests at one time."), low=1, high=64),
    "timeout": Setting(300.0, gettext_lazy("Seconds to wait for one answer."), low=0.1, high=3600),
    "budget": Setting(0, gettext_lazy("Tokens at which it stops. 0 is no limit."), low=0),
}


def method_for(kind: str) -> Method:
    title, description = (
        gettext_lazy("Language model"),
        gettext_lazy("Follows a prompt, with examples from gold."),
    )
    return Method(LLM, title, description, "segmenters.llm.coders", kind, settings=SETTINGS)
