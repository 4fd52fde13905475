"""Template filters that every page can use."""

from collections.abc import Iterable

from django import template
from django.template import TemplateDoesNotExist
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from annotator.core import phrases
from annotator.core.web import languages

register = template.Library()
register.filter(languages.script_catalogue)
register.filter(languages.thousands)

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
    return ">" + languages.decimal(0.999, 3) if 0.9995 <= value < 1 - 1e-12 else languages.decimal(value, 3)


@register.filter
def percent(value: float | None) -> str:
    return "–" if value is None else _("{number}%").format(number=languages.decimal(100 * value, 1))


@register.filter
def role_titles(roles: str | Iterable[str]) -> str:
    return ", ".join(_(role) for role in ([roles] if isinstance(roles, str) else roles))


@register.filter
def translated(text: str | None, wording: phrases.Wording | None = None) -> str:
    """A stored text in the reader's language: by its wording, or else if the catalogue has all of it."""
    if wording:
        return phrases.translate(wording)
    return _(text) if text else ""


@register.filter
def split(words: str) -> list[str]:
    return words.split()


@register.simple_tag(takes_context=True)
def kind_part(context: template.Context, page: str, part: str) -> str:
    """What the kind of `layer` puts at this part of a page: templates/kinds/KIND/PAGE.html, given `part`."""
    assert context.template
    try:
        found = context.template.engine.get_template(f"kinds/{context['layer'].plugin.name}/{page}.html")
    except TemplateDoesNotExist:
        return ""
    with context.push(part=part):
        return found.render(context)
