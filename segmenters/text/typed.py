"""Numbers, dates and yes or no, as people type them in German and English."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from segmenters.errors import SatzwerkError
from segmenters.translation import gettext as _

MAX_DIGITS = 15  # what a spreadsheet and a browser hold exactly

TICKS = frozenset("x✓✔")
YES = TICKS | {"yes", "y", "ja", "j", "true", "wahr", "1"}
NO = frozenset(["no", "n", "nein", "false", "falsch", "0"])

_CURRENCY = r"(?:[€$£]|euros?|eur|usd|gbp|chf|dm)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−–]?)\s*{_CURRENCY}?\s*(?P<digits>[.,]?[0-9][0-9.,'’\s]*?)"
    rf"(?:(?P<no_cents>[.,])[-–—]+)?\s*{_CURRENCY}?",
    re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_EXPONENT = re.compile(r"[-+]?[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{1,3}")  # as spreadsheets shorten a number
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_MONTHS = (
    "januar january jänner jaenner",
    "februar february feber",
    "märz march maerz mrz",
    "april",
    "mai may",
    "juni june",
    "juli july",
    "august",
    "september",
    "oktober october",
    "november",
    "dezember december",
)
_TIME = r"(?:[t ,]+[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?z?)?"
_YEAR, _DAY = r"(?P<year>[0-9]{4}|[0-9]{2})", r"(?P<day>[0-9]{1,2})(?:\.|st|nd|rd|th)?"
_MONTH_NAME = r"(?P<month>[^\W\d_]{3,})\.?"
_DATES = [
    re.compile(pattern + _TIME)
    for pattern in (
        r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})",
        rf"(?P<day>[0-9]{{1,2}})\. ?(?P<month>[0-9]{{1,2}})\. ?{_YEAR}",
        rf"{_DAY}[ -]?(?:of )?{_MONTH_NAME},?[ -]?{_YEAR}",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
    )
]
_EITHER_ORDER = re.compile(rf"(?P<first>[0-9]{{1,2}})[-/](?P<second>[0-9]{{1,2}})[-/]{_YEAR}{_TIME}")


class BadValue(SatzwerkError):
    """A value that is not of the type asked for."""


class Ambiguous(BadValue):
    """A value that can be read in two ways."""


def _shown(typed: str) -> str:
    return typed if len(typed) <= 60 else typed[:59] + "…"


def _read_number(digits: str, decimal: str) -> int | float | None:
    group = "[.'’ ]" if decimal == "," else "[,'’ ]"
    found = re.fullmatch(rf"([1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[0-9]*)(?:[{decimal}]([0-9]+))?", digits)
    if not found:
        return None
    whole, fraction = re.sub(group, "", found[1]) or "0", (found[2] or "").rstrip("0")
    return float(f"{whole}.{fraction}") if fraction else int(whole)


def parse_number(typed: str, decimal: str | None = None) -> int | float:
    """`decimal`, a comma or a point, only settles what could be read both ways, such as "5.000"."""
    typed = " ".join(typed.translate(_FULL_WIDTH).split())
    if _EXPONENT.fullmatch(typed):
        return parse_number(f"{Decimal(typed.replace(',', '.')):f}", ".")
    found = _AMOUNT.fullmatch(typed) if len(typed) < 80 else None
    digits = found["digits"].strip() if found else ""
    decimal = (found and found["no_cents"]) or decimal  # "5.000,-" shows its decimal sign
    if decimal is None and _EITHER_WAY.fullmatch(digits):
        raise Ambiguous(
            _(
                '"{typed}" is ambiguous, as "{sign}" may mark thousands or decimals; write {whole} or {part}'
            ).format(typed=typed, sign=digits[-4], whole=digits[:-4] + digits[-3:], part=digits + "0")
        )
    for sign in (decimal or ".", ",", ".") if found else ():
        if (number := _read_number(digits, sign)) is not None:
            if abs(number) >= 10**MAX_DIGITS:
                raise BadValue(_("a number may have {limit} digits at most").format(limit=MAX_DIGITS))
            return -number if found and found["sign"] not in "+" else number
    raise BadValue(_('"{typed}" is not a number; write it like 5000 or 12.5').format(typed=_shown(typed)))


def unambiguous(number: float) -> str:
    """Written so that `parse_number` reads it back: 1.125 would be in doubt, and 1.1250 is not."""
    written = f"{Decimal(repr(number)):f}"
    return written + "0" if _EITHER_WAY.fullmatch(written.lstrip("-")) else written


def decimal_sign(column: Iterable[str]) -> str | None:
    """The decimal sign that the unambiguous numbers among these show, if they agree."""
    shown = set()
    for typed in column:
        if ("." in typed or "," in typed) and (found := _AMOUNT.fullmatch(" ".join(typed.split())[:80])):
            fitting = [sign for sign in ".," if _read_number(found["digits"].strip(), sign) is not None]
            shown.update(fitting if len(fitting) == 1 else [])
    return shown.pop() if len(shown) == 1 else None


def _month(written: str) -> int:
    if written.isdigit():
        return int(written)
    names = (month.split() for month in _MONTHS)
    return next((at for at, month in enumerate(names, 1) if any(n.startswith(written) for n in month)), 0)


def parse_date(typed: str, day_first: bool | None = None) -> str:
    """As 2019-03-01. `day_first` only settles what could be read both ways, such as "01/03/2019"."""
    typed = " ".join(typed.translate(_FULL_WIDTH).split())
    plain = typed.lower()
    year, month, day = "", 0, 0
    if found := _EITHER_ORDER.fullmatch(plain):
        year, day, month = found["year"], int(found["first"]), int(found["second"])
        if day_first is None and day != month and max(day, month) <= 12:
            raise Ambiguous(
                _(
                    '"{typed}" is ambiguous, as the day or the month may come first; write it like 2019-03-01'
                ).format(typed=typed)
            )
        if month > 12 or (day <= 12 and not day_first):
            day, month = month, day
    elif found := next(filter(None, (pattern.fullmatch(plain) for pattern in _DATES)), None):
        year, month, day = found["year"], _month(found["month"]), int(found["day"])
    if len(year) == 2 and 0 < month <= 12:
        raise Ambiguous(_('"{typed}" names no century; write the year with four digits').format(typed=typed))
    with suppress(ValueError):
        return datetime.date(int(year), month, day).isoformat()
    raise BadValue(
        _('"{typed}" is not a date; write it like 2019-03-01 or 1.3.2019').format(typed=_shown(typed))
    )


def day_comes_first(column: Iterable[str]) -> bool | None:
    """The order that dates such as 25/03/2019 among these show, if they agree."""
    shown: set[bool] = set()
    for typed in column:
        if found := _EITHER_ORDER.fullmatch(typed.strip().lower()):
            shown.update(key == "first" for key in ("first", "second") if int(found[key]) > 12)
    return shown.pop() if len(shown) == 1 else None


def parse_yes_no(typed: str) -> bool:
    word = typed.strip().lower()
    if word not in YES | NO:
        raise BadValue(_('"{typed}" is neither yes nor no').format(typed=_shown(typed.strip())))
    return word in YES
