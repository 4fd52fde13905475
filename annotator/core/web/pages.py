"""Small helpers for views."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from segmenters.errors import SatzwerkError

Result = TypeVar("Result")
Form = TypeVar("Form", bound=BaseForm)


def form_for(request: HttpRequest, form: Callable[..., Form], **options: Any) -> Form:
    if request.method == "POST":
        options |= {"data": request.POST, "files": request.FILES}
    return form(**options, label_suffix="")


def submit(form: BaseForm, action: Callable[..., Result]) -> Result | None:
    """Call a service with a valid form's fields. A refusal goes on the form, so nothing typed is lost."""
    if not form.is_valid():
        return None
    try:
        return action(**form.cleaned_data)
    except SatzwerkError as error:
        form.add_error(None, str(error))
        return None


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def number(value: str | None, default: int = 0) -> int:
    """A whole number from an address or a button, which anyone can edit."""
    return int(value) if value and value.isdecimal() and len(value) < 10 else default


def download(chunks: Iterable[str | bytes], name: str, suffix: str, media_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, (slugify(name, allow_unicode=True) or "satzwerk") + suffix)
    return StreamingHttpResponse(
        chunks, content_type=media_type, headers={"Content-Disposition": disposition}
    )
