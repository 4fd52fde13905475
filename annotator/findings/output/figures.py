"""Numbers as a finding shows them."""

import math

from django.utils.translation import gettext as _

from annotator.core.web.filters import percent
from annotator.core.web.languages import decimal
from segmenters.scoring.estimates import Estimate


def _rounded(value: float, digits: int) -> str:
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return decimal(value, min(max(places, 0), 6)).replace("-", "−")


def shown(value: float | None, is_share: bool) -> str:
    return percent(value) if is_share or value is None else _rounded(value, 3)


def change(value: float | None, is_share: bool, places: int = 1) -> str:
    """With its sign, and of a share in percentage points."""
    if value is None:
        return "–"
    size = decimal(abs(100 * value), places) if is_share else _rounded(abs(value), 3)
    return ("−" if value < 0 else "+") + size


def between(low: str, high: str) -> str:
    return _("{low} to {high}").format(low=low, high=high)


def interval(found: Estimate, is_share: bool) -> str:
    """Empty where there is none, or the value is exact."""
    return "" if found.low == found.high else between(shown(found.low, is_share), shown(found.high, is_share))
