"""Failures of the machine, not of a request, and what to tell people about them."""

import errno
import shutil
from dataclasses import dataclass

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Fault:
    code: str
    status: int
    exit_code: int  # how a job's process tells its worker, as it cannot write to the database
    message: object


DISK_FULL = Fault(
    "disk_full",
    507,
    74,
    _(
        "The server's disk is full, so this was not saved. What was saved before is safe. "
        "Tell the administrator."
    ),
)
NO_DATABASE = Fault(
    "database_unavailable",
    503,
    75,
    _("The database does not answer just now. What was saved before is safe. Try again in a moment."),
)


def fault_behind(error: BaseException | None) -> Fault | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DISK_FULL
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    sqlite_code = getattr(error.__cause__, "sqlite_errorname", "")
    if sqlite_code == "SQLITE_FULL" or getattr(error.__cause__, "sqlstate", "") == "53100":
        return DISK_FULL
    if sqlite_code == "SQLITE_ERROR":  # a mistake in a query, which waiting does not mend
        return None
    # Where SQLite cannot even set up its side files, it does not say why.
    if sqlite_code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and _disk_is_full():
        return DISK_FULL
    return NO_DATABASE


def _disk_is_full() -> bool:
    return settings.DATA_DIR.is_dir() and shutil.disk_usage(settings.DATA_DIR).free < 2**20
