"""Deleting a project with everything in it."""

import logging

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.annotation.models import Change, Mark, Sheet
from annotator.core.errors import Refused
from annotator.core.storage import delete_folder
from annotator.documents.fulltext import index
from annotator.exchange.models import Upload
from annotator.learning.models import StoredModel
from annotator.learning.prompting.endpoints import forget_answers
from annotator.projects.models import Member, Project
from annotator.projects.services import manage

logger = logging.getLogger(__name__)


def _delete_files_on_commit(project: Project) -> None:
    files = list(project.releases.values_list("path", flat=True))
    files += StoredModel.objects.filter(layer__project=project).values_list("file", flat=True)
    folders = [f"uploads/{upload.key}" for upload in Upload.objects.filter(member__project=project)]

    project_id = project.pk

    def delete() -> None:
        for name in files:
            default_storage.delete(name)
        for folder in folders:
            delete_folder(folder)
        forget_answers(project_id)

    transaction.on_commit(delete, robust=True)  # a failure is logged: the project is gone by then


@transaction.atomic
def delete_project(manager: Member, typed_name: str) -> str:
    """Its running jobs stop when their workers find the rows gone. Returns the name."""
    project = manage(manager, even_archived=True)
    if typed_name.split() != project.name.split():
        raise Refused(_("That is not the project's name. Nothing was deleted."))
    # Wait for the saves that are under way, and keep out new ones.
    list(project.documents.order_by("pk").select_for_update().values_list("pk"))
    list(Sheet.objects.filter(round__in=project.rounds.all()).select_for_update().values_list("pk"))
    _delete_files_on_commit(project)
    logger.info("Account %s deleted project %s", manager.user_id, project.pk)
    # These can be millions, which Django would otherwise load before deleting them.
    for model in (Mark, Change):
        model.objects.filter(sheet__round__project=project).delete()
    index.remove_project(project.pk)
    project.delete()
    return project.name
