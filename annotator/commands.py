"""What all of Satzwerk's commands share."""

import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from segmenters.errors import SatzwerkError


class Command(BaseCommand):
    """Ends with a message, not a traceback, on the failures that a user can mend."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (SatzwerkError, OSError) as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def warn(self, message: str) -> None:
        self.stderr.write(message, style_func=self.style.WARNING)
