"""Active hours for each person and month."""

from typing import NamedTuple

from django.db.models import Sum
from django.db.models.functions import TruncMonth

from annotator.annotation.models import WorkTime
from annotator.projects.models import Member, Role


class Hours(NamedTuple):
    annotator: str
    month: str
    hours: float
    minutes: int


def hours_by_month(manager: Member) -> list[Hours]:
    """Of all work, be it practice, a check, withdrawn or excluded. Time tells nothing of anyone's marks."""
    manager.require(Role.MANAGER)
    times = WorkTime.objects.filter(member__project=manager.project)
    sums = times.values_list("member__name", TruncMonth("day")).annotate(Sum("seconds"))
    return sorted(
        Hours(name, f"{month:%Y-%m}", round(seconds / 3600, 2), round(seconds / 60))
        for name, month, seconds in sums
    )
