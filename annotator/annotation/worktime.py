"""Active time: the editor reports it, leaving out pauses and hidden tabs."""

from datetime import timedelta

from django.db.models import Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.annotation.models import Sheet, WorkTime
from annotator.annotation.queries import counted_sheets
from annotator.core.database import atomic_in_turn, locked
from annotator.projects.models import Layer, Role

MAX_REPORT = 4 * 3600  # seconds; a browser that was offline reports them all at once
IN_TRANSIT = timedelta(seconds=10)  # one report may take this much longer to arrive than the next
SHEETS_FOR_PACE = 3


def add_time(sheet: Sheet, seconds: float) -> float:
    """Never more than has passed since the person's last report, so that two tabs do not count twice."""
    sheet.member.require(Role.ANNOTATOR)
    with atomic_in_turn():
        member, now = locked(sheet.member), timezone.now()
        until = now
        if last := member.work_times.order_by("until").values_list("until", flat=True).last():
            seconds = max(0, min(seconds, (now - last).total_seconds()))
            until = max(last + timedelta(seconds=seconds), now - IN_TRANSIT)
        row, _is_new = WorkTime.objects.get_or_create(
            {"member": member, "until": until}, sheet=sheet, day=timezone.localdate(now)
        )
        row.seconds, row.until = row.seconds + seconds, until
        row.save()
    return seconds


def words_a_minute(layer: Layer) -> float | None:
    """The class's pace: the median over its timed sheets, which a few careless ones cannot move far."""
    timed = counted_sheets().filter(layer=layer).annotate(seconds=Sum("work_times__seconds"))
    rows = timed.filter(seconds__gt=0).values_list(
        Coalesce("pin__words_in_scope", "document__word_count"), "seconds"
    )
    paces = sorted(60 * words / seconds for words, seconds in rows if words)
    return paces[len(paces) // 2] if len(paces) >= SHEETS_FOR_PACE else None
