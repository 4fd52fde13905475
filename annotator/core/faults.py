"""Failures of the machine, not of a request, and what to tell people about them."""

import errno
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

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
READ_ONLY = Fault(
    "read_only",
    503,
    77,
    _(
        "The server may not write to its disk, so this was not saved. What was saved before is safe. "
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
    if isinstance(error, OSError) and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return READ_ONLY if error.filename else None  # without a file, it is a socket or a signal
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    sqlite_code = getattr(error.__cause__, "sqlite_errorname", "")
    if sqlite_code == "SQLITE_FULL" or getattr(error.__cause__, "sqlstate", "") == "53100":
        return DISK_FULL
    if sqlite_code == "SQLITE_ERROR":  # a mistake in a query, which waiting does not mend
        return None
    if sqlite_code.startswith("SQLITE_READONLY"):
        return READ_ONLY
    # Where SQLite cannot even set up its side files, it does not say why.
    if sqlite_code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
        return fault_of(settings.DATA_DIR) or NO_DATABASE
    return NO_DATABASE


def fault_of(path: Path) -> Fault | None:
    """What keeps the server from writing there, if anything does."""
    existing = next(one for one in (path, *path.parents) if os.access(one, os.F_OK))
    if not os.access(existing, os.W_OK):
        return READ_ONLY
    return DISK_FULL if shutil.disk_usage(existing).free < 2**20 else None
