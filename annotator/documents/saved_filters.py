"""Filters that a project keeps under a name."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.core.database import locked
from annotator.core.errors import Conflict, Refused
from annotator.core.phrases import phrase
from annotator.documents.filters import Filter
from annotator.documents.models import SavedFilter
from annotator.formats.checks import clean_name
from annotator.projects.models import OVERSEERS, Member
from annotator.projects.services import log, require_still


@transaction.atomic
def save_filter(member: Member, name: str, wanted: Filter) -> SavedFilter:
    project = locked(member.project)
    require_still(member, *OVERSEERS)
    if not wanted:
        raise Refused(_("Set a condition first. This filter takes all documents."))
    name = clean_name(name, _("A filter's name"))
    saved, is_new = project.saved_filters.get_or_create(name=name, defaults={"filter": wanted})
    if saved.filter != wanted:
        raise Conflict(_("Another filter is saved as “{name}”. Choose another name.").format(name=name))
    if is_new:
        log(member, phrase("saved the filter {name}", name=name))
    return saved


@transaction.atomic
def forget_filter(member: Member, filter_id: int) -> None:
    project = locked(member.project)
    require_still(member, *OVERSEERS)
    if saved := project.saved_filters.filter(pk=filter_id).first():
        log(member, phrase("removed the saved filter {name}", name=saved))
        saved.delete()
