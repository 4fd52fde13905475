"""The `satzwerk` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
