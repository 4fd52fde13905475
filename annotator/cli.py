"""The `satzwerk` command."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    try:
        import_module("annotator.settings")  # Django would hide the reason behind a later failure
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Satzwerk is not set up properly: {error}")


if __name__ == "__main__":
    main()
