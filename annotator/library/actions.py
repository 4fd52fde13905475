"""What can be done with a selection of documents. Each action is a page that takes `?filter=`."""

from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from annotator.projects.models import Member


class Link(NamedTuple):
    title: str | Promise
    route: str  # its name; it takes the project's id
    for_experts: bool = False  # else for managers only


LINKS = [
    Link(gettext_lazy("Deal into a round"), "new_round"),
    Link(gettext_lazy("Draw a sample"), "new_sample"),
    Link(gettext_lazy("Tag"), "tag_documents"),
    Link(gettext_lazy("Edit metadata"), "edit_metadata"),
    Link(gettext_lazy("Rename"), "rename_documents"),
    Link(gettext_lazy("Export"), "export", for_experts=True),
    Link(gettext_lazy("Delete"), "delete_documents"),
]


def links_for(member: Member) -> list[Link]:
    may_change = member.is_manager and not member.project.archived
    return [link for link in LINKS if link.for_experts or may_change]
