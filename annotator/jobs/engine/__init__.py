"""Procrastinate hands out the jobs and their parts, where an installation has chosen it."""

from importlib import import_module
from types import ModuleType

from django.conf import settings


def is_used() -> bool:
    return settings.JOB_ENGINE == "procrastinate"


def deferring() -> ModuleType:
    """Imported late, as Procrastinate is an extra."""
    return import_module("annotator.jobs.engine.tasks")
