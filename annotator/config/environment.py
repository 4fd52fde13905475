"""Reading settings from environment variables, with a plain message for a wrong one."""

import logging
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.core.management.utils import get_random_secret_key
from filelock import FileLock

Value = TypeVar("Value")


def parsed(variable: str, parse: Callable[[str], Value], default: str = "") -> Value:
    try:
        return parse(os.environ.get(variable) or default)
    except ValueError as error:
        raise ImproperlyConfigured(f"${variable} cannot be used: {error}") from None


def require(*variables: str, because: str) -> None:
    for variable in variables:
        if not os.environ.get(variable):
            raise ImproperlyConfigured(f"${because} also needs ${variable}.")


def origin_and_path(url: str) -> tuple[str, str]:
    """Neither ends in a slash."""
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment):
        raise ValueError(
            "give an address such as https://satzwerk.example.org or https://example.org/satzwerk"
        )
    if not re.fullmatch(r"(/[A-Za-z0-9_.~-]+)*/?", parts.path):
        raise ValueError("its path may have only plain letters, digits and the signs / - _ . ~")
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")  # as browsers do
    return url and f"{parts.scheme}://{host}", parts.path.rstrip("/")


def networks(text: str) -> list[str]:
    return [str(ip_network(part, strict=False)) for part in text.replace(",", " ").split()]


def log_level(name: str) -> str:
    if name.upper() not in logging.getLevelNamesMapping():
        raise ValueError("give DEBUG, INFO, WARNING or ERROR")
    return name.upper()


def at_least_one(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ValueError("give a whole number from 1")
    return int(text)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def job_engine(name: str, database: dict[str, Any]) -> str:
    if name not in ("embedded", "procrastinate"):
        raise ValueError("give embedded or procrastinate")
    if name == "procrastinate" and not database["ENGINE"].endswith("postgresql"):
        raise ValueError("Procrastinate needs PostgreSQL in $DATABASE_URL")
    if name == "procrastinate" and not find_spec("procrastinate"):
        raise ValueError("install the extra with: pip install 'satzwerk[procrastinate]'")
    return name


def stored_secret_key(folder: Path) -> str:
    """Made on first use. Processes that start at once get the same key, and never half of one."""
    path = folder / "secret-key"
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "secret-key.lock"):
            if not path.exists():
                draft = folder / "secret-key.new"
                draft.touch(mode=0o600)
                with draft.open("w") as file:
                    file.write(get_random_secret_key())
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
    return path.read_text().strip()
