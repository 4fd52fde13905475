"""Importing this sets Django up on an empty installation in a temporary folder, as the tests use one."""

import os

import django
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
settings.ALLOWED_HOSTS.append("testserver")

from annotator.core.database import prepare  # noqa: E402

prepare()
