"""Where texts may be sent. A key lies in a file of its own, which no backup and no page reads."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.accounts.services import administer, log
from annotator.core.errors import Conflict
from annotator.core.whole_files import whole_file
from annotator.learning.models import Endpoint
from annotator.projects.models import User
from segmenters.llm import transport
from segmenters.llm.settings import check_url


def _key_file(endpoint: Endpoint) -> Path:
    return settings.DATA_DIR / "keys" / endpoint.key_name.hex


def answers_folder(project_id: int) -> Path:
    return settings.DATA_DIR / "answers" / str(project_id)


def forget_answers(project_id: int) -> None:
    shutil.rmtree(answers_folder(project_id), ignore_errors=True)


def has_key(endpoint: Endpoint) -> bool:
    return _key_file(endpoint).exists()


def connection_to(endpoint: Endpoint) -> transport.Endpoint:
    key = _key_file(endpoint).read_text("utf-8") if has_key(endpoint) else ""
    return transport.Endpoint(endpoint.url, key, endpoint.parallel, endpoint.timeout)


@transaction.atomic
def change_endpoint(
    administrator: User, endpoint: Endpoint, key: str, parallel: int, timeout: int
) -> Endpoint:
    """Its address and its model stay, since projects were told of them. An empty key keeps the old one."""
    administer(administrator)
    endpoint.parallel, endpoint.timeout = parallel, timeout
    endpoint.save()
    if key:
        _key_file(endpoint).parent.mkdir(mode=0o700, exist_ok=True)
        with whole_file(_key_file(endpoint), mode=0o600) as file:
            file.write(key.encode())
    log(administrator, "saved the endpoint %s", endpoint.pk)
    return endpoint


@transaction.atomic
def add_endpoint(
    administrator: User, name: str, url: str, model: str, key: str, parallel: int, timeout: int
) -> Endpoint:
    administer(administrator)
    check_url(url)
    if Endpoint.objects.filter(name=name).exists():
        raise Conflict(_("There is an endpoint of this name already."))
    return change_endpoint(administrator, Endpoint(name=name, url=url, model=model), key, parallel, timeout)


@transaction.atomic
def remove_endpoint(administrator: User, endpoint: Endpoint) -> None:
    """Runs keep their sheets, and read no more."""
    administer(administrator)
    log(administrator, "removed the endpoint %s", endpoint.pk)
    endpoint.delete()
    transaction.on_commit(lambda: _key_file(endpoint).unlink(missing_ok=True))
