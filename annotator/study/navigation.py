"""A project's menu, in the order of a study. It holds only what the role and the layers call for."""

from typing import NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.projects.models import Member

register = template.Library()


class Link(NamedTuple):
    text: str
    address: str
    is_current: bool


@register.simple_tag
def menu(request: HttpRequest, member: Member) -> list[tuple[str, list[Link]]]:
    """Groups by their titles. The first has none."""
    project, manages = member.project, member.is_manager

    def link(text: str, *pages: str, query: str = "") -> Link:
        """To the first of the pages. It is the current one on all of them, and on those below them."""
        addresses = [reverse(page, args=[project.pk]) for page in pages]
        here = request.path in addresses or (pages != ("project",) and request.path.startswith((*addresses,)))
        return Link(text, addresses[0] + query, here)

    queue = [link(_("My queue"), "queue")] * member.is_annotator
    guidelines, search = link(_("Guidelines"), "guidelines"), link(_("Search"), "search")
    if not member.oversees:
        return [("", [*queue, guidelines, search])]
    kinds = [layer.plugin for layer in project.layers.all()]
    has_own_layers = any(not kind.built_in for kind in kinds)
    in_use = project.rounds.order_by("-pk", "layers").values_list("layers", flat=True).first()
    return [
        ("", [link(_("Overview"), "project"), search]),
        (
            _("Prepare"),
            [
                link(_("Documents"), "documents", "upload"),
                *[link(_("Layers"), "layers")] * manages,
                guidelines,
                *[link(_("People"), "people")] * manages,
            ],
        ),
        (
            _("Annotate"),
            [*queue, *[link(_("Rounds"), "rounds"), link(_("Annotators"), "annotators")] * manages],
        ),
        (_("Settle"), [link(_("Agreement"), "agreement"), link(_("Disputes"), "disputes", "notes")]),
        (
            _("Analyse"),
            [
                *[link(_("Statistics"), "statistics")] * has_own_layers,
                *[link(_("Passages"), "passages")] * any(kind.passages for kind in kinds),
                link(_("Models"), "models", query=f"?layer={in_use}" if in_use else ""),
                *[link(_("Samples"), "samples"), link(_("Findings"), "findings")]
                * (has_own_layers or project.samples.exists()),
            ],
        ),
        (_("Publish"), [link(_("Export and releases"), "export", "releases", "methods")]),
    ]
