"""What an installation needs now and then, and nobody asks for. The worker sees to it."""

import time

from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator.core.database import refresh_statistics
from annotator.core.web.sent_once import forget_old_forms

SECONDS_BETWEEN = 30


class Upkeep:
    def __init__(self) -> None:
        self.due = 0.0

    def if_due(self) -> None:
        if time.monotonic() < self.due:
            return
        self.due = time.monotonic() + SECONDS_BETWEEN
        refresh_statistics()
        forget_old_forms()
        Session.objects.filter(expire_date__lt=timezone.now()).delete()
