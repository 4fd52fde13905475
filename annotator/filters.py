"""Template filters that every page can use."""

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotator import languages

register = template.Library()
register.filter(languages.script_catalogue)

# No raw HTML, and no images: an image would make each reader's browser call another host.
_MARKDOWN = MarkdownIt("js-default").disable("image")


@register.filter
def markdown(source: str) -> SafeString:
    return mark_safe(_MARKDOWN.render(source))


@register.filter
def score(value: float | None) -> str:
    if value is None:
        return "–"
    # Rounding must not make imperfect agreement look perfect.
    return ">0.999" if 0.9995 <= value < 1 - 1e-12 else f"{value:.3f}"


@register.filter
def thousands(value: int) -> str:
    return f"{value:,}"


@register.filter
def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


@register.filter
def split(words: str) -> list[str]:
    return words.split()
